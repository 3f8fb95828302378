/* What any rank does with a task. It keeps the space and the cell that it met last. */
#pragma once

#include "job/job.h"
#include "parallel/farm.h"
#include "replication/simulation.h"

typedef enum tvbo_task_kind {
    TVBO_TASK_PLAN,     /* gives the cell's packed plan */
    TVBO_TASK_SET_UP,   /* takes the packed plan, and gives the cell's own row */
    TVBO_TASK_REPLICATE /* takes the packed plan, and gives a row for each replication */
} tvbo_task_kind;

typedef struct tvbo_worker {
    const tvbo_job *job;
    tvbo_arena space_arena, cell_arena;
    const tvbo_settings *space_settings; /* NULL while no space is held */
    tvbo_space space;
    const tvbo_cell *cell; /* NULL while no cell is held */
    tvbo_plan plan;
    tvbo_simulation simulation;
} tvbo_worker;

/* Start from {.job = job}. A result with an error and no payload means that all its rows failed. */
tvbo_performer tvbo_worker_performer(tvbo_worker *worker);
void tvbo_worker_release(tvbo_worker *worker);

/* The rows that a set-up or replication task stands for, in its payload. */
tvbo_rows tvbo_rows_of(const tvbo_message *message, const tvbo_layout *layout);
