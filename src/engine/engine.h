/* The posterior of f(·, t) at the current step, given every earlier observation. */
#pragma once

#include "space/space.h"
#include "time/temporal.h"

/* What the policy believes. Everything is borrowed. */
typedef struct tvbo_model {
    const tvbo_space *space;
    const tvbo_settings *time;
    double delta;
    size_t n;
    double noise; /* σ₀² > 0 */
    bool blind;   /* no step asks for the posterior at every candidate */
} tvbo_model;

/* How an engine will treat a model. It follows from the model alone, so that results repeat. */
typedef struct tvbo_engine_plan {
    size_t engine;   /* its place in the registry */
    size_t features; /* m; 0 to work on the candidates' exact covariance */
    size_t window;   /* how many past observations the dense engine keeps */
    tvbo_realization realization;
    double kernel_error; /* the largest error in any covariance */
    double bytes;        /* of one replication's state */
    double step_seconds; /* from a cost formula */
} tvbo_engine_plan;

/* The joint posterior at two candidates, which may be the same one. */
typedef struct tvbo_pair {
    size_t candidate[2];
    double mean[2], variance[2], covariance;
} tvbo_pair;

typedef struct tvbo_engine {
    tvbo_option option;
    /* Refuses a model for which it cannot hold the accuracy, or that is past its limits. */
    tvbo_status (*plan)(tvbo_arena *arena, const tvbo_model *model, const tvbo_temporal *temporal,
                        tvbo_engine_plan *plan, tvbo_error *err);
    /* Tables that every replication reads. Borrows the model and the plan. */
    tvbo_status (*prepare)(tvbo_arena *arena, const tvbo_model *model, const tvbo_engine_plan *plan,
                           const void **tables, tvbo_error *err);
    /* The state before step 1; NULL without memory. */
    void *(*start)(tvbo_arena *arena, const void *tables);

    /* A step calls these in order. A variance may be below 0 by rounding. */
    void (*begin)(void *state);
    /* At every candidate; left out under a blind model. */
    void (*predict)(void *state, double *mean, double *variance);
    /* At the two candidates that the pair names. */
    void (*compare)(void *state, tvbo_pair *pair);
    /* Ends the step with an observation at the first of them.
     * `deviation` is √(variance + σ₀²) and `innovation` is (y − mean) / deviation. */
    void (*observe)(void *state, size_t candidate, double innovation, double deviation);
} tvbo_engine;

extern const tvbo_key tvbo_key_engine;
extern const tvbo_option tvbo_engine_auto;

/* Plans the engine that `wanted` names or, for `auto`, the cheapest that does not refuse.
 * The plan may point into `temporal`. */
tvbo_status tvbo_engine_choose(tvbo_arena *arena, const tvbo_option *wanted,
                               const tvbo_model *model, const tvbo_temporal *temporal,
                               tvbo_engine_plan *plan, tvbo_error *err);

const tvbo_engine *tvbo_engine_of(const tvbo_engine_plan *plan);

/* For engines: fills in the prior. */
void tvbo_pair_start(const tvbo_space *space, tvbo_pair *pair);
