/* The summary: what each cell is, and its statistics as read back from the result file. */
#pragma once

#include "store/store.h"

#include <stdio.h>

/* A row with its labels, and no results yet. */
tvbo_status tvbo_summary_label(tvbo_arena *arena, const tvbo_job *job, size_t cell,
                               const tvbo_plan *plan, tvbo_summary_row *row, tvbo_error *err);

/* Adds the results of the replications that are done, taken in order of their index. */
tvbo_status tvbo_summary_measure(tvbo_store *store, const tvbo_job *job, size_t cell,
                                 const tvbo_plan *plan, tvbo_summary_row *row, tvbo_error *err);

void tvbo_summary_print(FILE *out, size_t cells, const tvbo_summary_row *rows);
