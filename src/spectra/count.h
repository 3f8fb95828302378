/* How many eigenvalues of each leading block of K lie below a level, with no eigensolver. By
 * Sylvester's law of inertia they are as many as the negative pivots of K − level · I so far.
 * The counts are exact for a matrix within 6e-6 of K. */
#pragma once

#include "base/clock.h"
#include "numerics/propagator.h"
#include "space/space.h"
#include "time/temporal.h"

typedef struct tvbo_count_plan {
    size_t features;
    tvbo_realization realization; /* order 0 to factor a band instead */
    size_t band;                  /* whole blocks */
    double step_seconds;          /* for one level, from a cost formula */
} tvbo_count_plan;

/* The plan may point into `temporal`. */
tvbo_status tvbo_count_plan_create(tvbo_arena *arena, const tvbo_space *space,
                                   const tvbo_temporal *temporal, tvbo_count_plan *plan,
                                   tvbo_error *err);

/* What all replications of a cell share. */
typedef struct tvbo_counter {
    const tvbo_count_plan *plan;
    const tvbo_space *space;
    size_t horizon;
    tvbo_propagator propagator;
    const double *lags;
} tvbo_counter;

/* Borrows the plan and the space. */
tvbo_status tvbo_counter_create(tvbo_arena *arena, const tvbo_count_plan *plan,
                                const tvbo_space *space, const tvbo_settings *time, double delta,
                                size_t n, tvbo_counter *counter, tvbo_error *err);

/* counts[i] is the number of eigenvalues in [low − 1e-6, high + 1e-6] after i + 1 steps. Both
 * arrays run to the horizon; `choice` may be padded with any candidate. */
tvbo_status tvbo_count_eigenvalues(const tvbo_counter *counter, const int32_t *choice, double low,
                                   double high, tvbo_poll poll, int32_t *counts, tvbo_error *err);
