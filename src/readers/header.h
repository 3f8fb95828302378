/* Headers in any kind of delimited file, with those that pandas and R write. */
#pragma once

#include "readers/rows.h"

/* The first column with one of the space-separated names, else the row's count. */
size_t tvbo_column_among(const tvbo_row *names, const char *choices);

/* The first column with this name in any case, else the row's count. `name` may be NULL. */
size_t tvbo_column_called(const tvbo_row *names, const char *name);

/* Whether no cell starts as a number does. */
bool tvbo_has_only_names(const tvbo_row *row);

/* Whether the cells from `first` on are 0, 1, 2 …, the names that pandas gives by default. */
bool tvbo_counts_columns(const tvbo_row *row, size_t first);

/* Whether `first` is a header over a column of row names. R's write.table leaves that column out
 * of the header, and then an empty cell is put in. `second` is at the row after it. */
bool tvbo_heads_an_index(tvbo_row *first, const tvbo_rows *second);
