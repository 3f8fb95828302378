/* The order and size of tasks: the costliest cells first, so that the last tasks are short, and
 * small replications in batches. It changes no result. */
#pragma once

#include "study/worker.h"

typedef struct tvbo_scheduled_cell {
    size_t cell;
    double seconds;    /* of one replication, as planned */
    size_t most_batch; /* that fits a message of moderate size */
} tvbo_scheduled_cell;

typedef struct tvbo_schedule {
    size_t cell_count, replications, ranks;
    tvbo_scheduled_cell *order;
    size_t position, next_replication;
    bool set_up;         /* whether the current cell's set-up has been handed out */
    double seconds_left; /* planned, of what has not been */
} tvbo_schedule;

tvbo_status tvbo_schedule_create(tvbo_arena *arena, const tvbo_job *job, const tvbo_plan *plans,
                                 size_t ranks, tvbo_schedule *schedule, tvbo_error *err);

/* A task without its payload; false when none is left. */
bool tvbo_schedule_next(tvbo_schedule *schedule, tvbo_message *task);
