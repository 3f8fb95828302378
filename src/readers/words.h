/* What a word or a cell may stand for. */
#pragma once

#include "base/error.h"

#include <stddef.h>

#define TVBO_DIGITS "0123456789"

/* Whether all of `text` is a number. NaN and the infinities are numbers here. */
bool tvbo_parse_real(const char *text, double *value);

/* Refuse anything else, saying that `what` was expected. A count is a whole number from 0. */
tvbo_status tvbo_expect_real(const char *text, const char *what, double *value, tvbo_error *err);
tvbo_status tvbo_expect_count(const char *text, const char *what, size_t *count, tvbo_error *err);

/* The refusal that those give. */
tvbo_status tvbo_refuse_word(const char *text, const char *what, tvbo_error *err);

/* Whether `text` is among the space-separated `choices`, in any case. */
bool tvbo_is_one_of(const char *text, const char *choices);
