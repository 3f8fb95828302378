/* What kernels made of other kernels share. */
#pragma once

#include "time/kernel.h"

enum { TVBO_MOST_TIME_TERMS = 16 };

extern const tvbo_key tvbo_key_terms, tvbo_key_weights, tvbo_key_share;

typedef struct tvbo_time_terms {
    size_t count;
    const tvbo_settings *kernels[TVBO_MOST_TIME_TERMS];
    double weights[TVBO_MOST_TIME_TERMS]; /* they sum to 1 */
} tvbo_time_terms;

/* Without those of weight 0; none for a kernel that has no terms. */
tvbo_time_terms tvbo_terms_of(const tvbo_settings *settings);

/* Checks `weights`, one for each `noun`, or makes them equal. */
tvbo_status tvbo_complete_weights(tvbo_arena *arena, tvbo_settings *settings, size_t count,
                                  const char *noun, tvbo_error *err);

double tvbo_total_weight(const tvbo_value *weights);

/* Whether the kernel or any of its terms ignores Δ. */
bool tvbo_is_per_step(const tvbo_settings *settings);
