/* The first phase: all ranks plan the cells, each once, before the result file exists. */
#pragma once

#include "study/worker.h"

typedef struct tvbo_packed_plan {
    void *data;
    size_t bytes;
} tvbo_packed_plan;

typedef struct tvbo_plans {
    tvbo_plan *plans;         /* one for each cell */
    tvbo_packed_plan *packed; /* the same, ready to send */
} tvbo_plans;

/* On rank 0. Refuses the job if any cell is refused, naming the first; all ranks are then idle. */
tvbo_status tvbo_plan_study(tvbo_arena *arena, tvbo_worker *worker, tvbo_plans *plans,
                            tvbo_error *err);
