/* Numbers in the cells of delimited text: 0.5, 0,5 or np.float64(0.5). */
#pragma once

#include "base/error.h"

bool tvbo_is_number(const char *cell);

/* `decimal_mark` starts at 0 and remembers the file's, since a second mark may group thousands.
 * NaN and the infinities are numbers here. */
tvbo_status tvbo_cell_number(const char *cell, char *decimal_mark, double *value, tvbo_error *err);
