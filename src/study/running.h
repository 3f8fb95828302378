/* The second phase: every cell's set-up and replications, written as they arrive. */
#pragma once

#include "store/store.h"
#include "study/planning.h"

#include <stdio.h>

/* On rank 0. A failed replication or set-up is recorded and counted in `failures`, and the first of
 * each cell is told on `messages`. `progress` may be NULL. */
tvbo_status tvbo_run_cells(tvbo_worker *worker, const tvbo_plans *plans, tvbo_store *store,
                           FILE *progress, FILE *messages, size_t *failures, tvbo_error *err);
