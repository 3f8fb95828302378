/* The cells of each setting are set side by side: every policy is tuned, the tuned policies are
 * judged, and each cell is compared with the tuned baseline, replication by replication. */
#pragma once

#include "store/store.h"

/* Sets the rows' values, scores and comparisons from the replications that are done. The rows must
 * have their counts of those that are done and failed. */
tvbo_status tvbo_compare_cells(tvbo_store *store, size_t cells, tvbo_summary_row *rows,
                               tvbo_poll poll, tvbo_error *err);
