/* The first phase: all ranks plan the cells, each once, before the result file exists. */
#pragma once

#include "study/worker.h"

#include <stdio.h>

/* One entry for each cell. */
typedef struct tvbo_plans {
    tvbo_plan **plans; /* packed, so ready to send */
    size_t *bytes;
} tvbo_plans;

/* On rank 0. Refuses the job if any cell is refused, naming the first; all ranks are then idle.
 * `progress` may be NULL. */
tvbo_status tvbo_plan_study(tvbo_arena *arena, tvbo_worker *worker, FILE *progress,
                            tvbo_plans *plans, tvbo_error *err);
