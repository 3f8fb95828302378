/* The order and size of tasks: the costliest cells first, so that the last tasks are short, and
 * small ones in batches. It changes no result but the rounding of ScaLAPACK's. */
#pragma once

#include "study/worker.h"

/* Rows of one scope and cell that are still to be handed out. */
typedef struct tvbo_lot {
    tvbo_scope scope;
    size_t cell, first, count;
    double priority, seconds; /* the second is for one row, as planned */
    size_t most_batch;        /* that fits a message of moderate size */
    size_t ranks;             /* that a row needs; 0 for one rank alone */
} tvbo_lot;

typedef struct tvbo_schedule {
    size_t ranks;
    tvbo_lot *lots; /* those for single ranks, then those for groups */
    size_t count, position;
    size_t rows;         /* in all, but for set-ups */
    double seconds_left; /* planned, of what has not been handed out */
} tvbo_schedule;

/* All the work of one scope. That of TVBO_REPLICATION includes the set-ups. */
tvbo_status tvbo_schedule_create(tvbo_arena *arena, const tvbo_job *job, tvbo_plan *const *plans,
                                 tvbo_scope scope, size_t ranks, tvbo_schedule *schedule,
                                 tvbo_error *err);

/* The next task for a single rank, without its payload; of count 0 when none is left. */
tvbo_message tvbo_schedule_next(tvbo_schedule *schedule);

/* Once those are done: splits all ranks into groups, and gives each rank its group's task.
 * False when none is left. */
bool tvbo_schedule_round(tvbo_schedule *schedule, tvbo_message *tasks);
