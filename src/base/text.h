#pragma once

#include "base/error.h"

#include <stddef.h>

/* Adds to the string in a buffer of `size` bytes, dropping what does not fit. */
TVBO_PRINTF(3) void tvbo_append(char *buffer, size_t size, const char *format, ...);

bool tvbo_is_utf8(const char *text);
