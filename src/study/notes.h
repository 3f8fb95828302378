/* The notes under the printed summary, and the tests for the entries that they explain. */
#pragma once

#include "study/summary.h"

/* An error this small beside its value is rounding, in replications that are all the same. */
bool tvbo_is_rounding(tvbo_estimate estimate);

/* Tells whether a reader could take the measured exponent to contradict the limit. */
bool tvbo_is_far_from_limit(const tvbo_summary_row *row);

/* The theory of growth is about draws from the prior, and only those have a kernel class. */
bool tvbo_has_growth(const tvbo_summary_row *row);

bool tvbo_misses_target(const tvbo_summary_row *row);

/* Prints the notes under the tuned policies. `swept` tells whether any had several values. */
void tvbo_print_verdict_notes(FILE *out, size_t cells, const tvbo_summary_row *rows, bool swept);

/* Prints the notes under the table of all cells. */
void tvbo_print_notes(FILE *out, size_t cells, const tvbo_summary_row *rows);
