/* The names of vertices. */
#pragma once

#include "readers/dictionary.h"
#include "readers/readers.h"

enum { TVBO_INTEGER_BYTES = 24 };

/* `label` if it is an integer. If it is one written as a float, such as 7.0 or 1e+05, its
 * digits in `buffer`. Else NULL. */
const char *tvbo_as_integer(const char *label, char buffer[TVBO_INTEGER_BYTES]);

/* Tells of a few words among numbers, as they may stand for missing values. */
void tvbo_remark_on_odd_labels(const tvbo_dictionary *labels, tvbo_remarks *remarks);

/* The labels in an order that does not depend on the file's: by value if all are integers, which
 * also joins 7.0 with 7, else by their bytes. Key i of `seen` becomes label place_of[i]. */
tvbo_status tvbo_sort_labels(tvbo_arena *arena, const tvbo_dictionary *seen,
                             const char *const **labels, size_t *count, int32_t *place_of,
                             tvbo_error *err);

/* Label i is first + numbers[i], or first + i if `numbers` is NULL. */
tvbo_status tvbo_number_labels(tvbo_arena *arena, size_t count, size_t first,
                               const int32_t *numbers, const char *const **labels, tvbo_error *err);
