/* Each cell is compared with its baseline, replication by replication. A swept baseline is taken at
 * its best value. The even replications pick that for the odd ones and the odd for the even, so no
 * value is judged on the replications that picked it.
 *
 * A policy may fail on just the hard objectives. So if a cell has failures, all the cells of its
 * setting keep only the replications that it has done. A cell that would leave them too few keeps
 * none itself. The analysis package follows the same rule, in failures.py. */
#pragma once

#include "store/store.h"

/* Sets the rows' comparisons from the replications that are done. */
tvbo_status tvbo_compare_cells(tvbo_store *store, tvbo_shard shard, size_t cells,
                               tvbo_summary_row *rows, tvbo_poll poll, tvbo_error *err);
