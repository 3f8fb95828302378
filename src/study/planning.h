/* The first phase: all ranks build the spaces and plan the cells, each once, before the result file
 * exists. */
#pragma once

#include "study/request.h"
#include "study/shelf.h"
#include "study/worker.h"

typedef struct tvbo_plans {
    tvbo_plan **plans; /* for each cell; packed, so ready to send */
    size_t *bytes;
    const tvbo_space **outlines; /* for each cell */
    tvbo_shelf shelf;
} tvbo_plans;

/* On rank 0. Refuses the job if any cell is refused, naming the first; all ranks are then idle.
 * Rank 0 keeps spaces of up to `room` bytes in all. */
tvbo_status tvbo_plan_study(tvbo_arena *arena, tvbo_worker *worker, const tvbo_request *request,
                            double room, tvbo_plans *plans, tvbo_error *err);
