/* A policy may fail on just the hard objectives, and its mean over the rest then flatters it. So if
 * a cell has failures, all the cells of its setting keep only the replications that it has done. A
 * cell that would leave them too few keeps none itself. */
#pragma once

#include "study/figures.h"

/* Blanks the figures of one setting's cells wherever they may not be compared. */
tvbo_status tvbo_leave_out_failures(size_t count, const tvbo_figures *cells, tvbo_error *err);
