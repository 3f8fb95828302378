/* A cell is one space, time kernel and policy, with one value for every key. */
#pragma once

#include "base/settings.h"

typedef enum tvbo_trace { TVBO_TRACE_NO, TVBO_TRACE_YES, TVBO_TRACE_FULL } tvbo_trace;

typedef struct tvbo_cell {
    const tvbo_settings *space, *time, *policy;
    const tvbo_option *engine; /* as asked */
    size_t n;
    double delta;
    double noise_variance; /* of the observations; may be 0 */
    uint64_t seed;
    size_t record; /* about how many steps to store; n or more stores them all */
    tvbo_trace trace;
} tvbo_cell;

/* The noise variance that the model assumes: the true one, but at least 1e-8. */
double tvbo_model_noise(const tvbo_cell *cell);

/* The number of recorded steps. Unless `steps` is NULL, lists them, rising and counted from 1.
 * Half are evenly spaced and half geometrically, and they include ⌊n/2⌋ (if positive) and n. */
size_t tvbo_recorded_steps(const tvbo_cell *cell, int64_t *steps);
