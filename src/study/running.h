/* The work itself, written as it arrives: set-ups and replications, then the spectrum of each K_T,
 * then those of K and K_S. */
#pragma once

#include "store/store.h"
#include "study/planning.h"

/* On rank 0. A row that fails is recorded and counted in `failures`, and the first of each cell is
 * told on `messages`. `progress` may be NULL. */
tvbo_status tvbo_run_cells(tvbo_worker *worker, const tvbo_plans *plans, tvbo_store *store,
                           FILE *progress, FILE *messages, size_t *failures, tvbo_error *err);
