#pragma once

#include "readers/readers.h"

/* Adds a clause, whole or not at all. */
TVBO_PRINTF(2) void tvbo_remark(tvbo_remarks *remarks, const char *format, ...);

/* Adds "what: count", unless the count is 0. */
void tvbo_remark_count(tvbo_remarks *remarks, const char *what, size_t count);
