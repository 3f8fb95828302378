/* The Python dictionary that NetworkX writes after an edge: {'weight': 2.0, 'kind': 'road'}. */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct tvbo_attribute {
    bool found;
    char value[128];
    size_t others; /* the number of attributes with other names */
} tvbo_attribute;

bool tvbo_is_attributes(const char *cell);

/* Looks for `name`, in any case. */
tvbo_status tvbo_find_attribute(const char *cell, const char *name, tvbo_attribute *attribute,
                                tvbo_error *err);
