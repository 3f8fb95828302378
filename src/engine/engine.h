/* The posterior of f(·, t) at the current step, given every earlier observation. */
#pragma once

#include "engine/posterior.h"
#include "time/temporal.h"

/* What the policy believes. Everything is borrowed. */
typedef struct tvbo_model {
    const tvbo_space *space;
    const tvbo_settings *time;
    double delta;
    size_t n;      /* the most steps that it ever spans */
    double noise;  /* σ₀² > 0 */
    size_t window; /* how many observations it keeps; 0 for all */
    tvbo_demand demand;
} tvbo_model;

enum { TVBO_MOST_BANKS = 6 };

/* Consecutive features, for which the recursive engine uses one realization. */
typedef struct tvbo_bank {
    size_t features;
    tvbo_realization realization;
} tvbo_bank;

/* How an engine will treat a model. It follows from the model alone, so that results repeat. */
typedef struct tvbo_engine_plan {
    size_t engine;   /* its place in the registry */
    size_t features; /* m; 0 to work on the candidates' exact covariance */
    size_t window;   /* how many past observations the dense engine keeps */
    bool carried;    /* see carried.h */
    size_t bank_count;
    tvbo_bank banks[TVBO_MOST_BANKS];
    double kernel_error; /* the largest error in any covariance */
    double bytes;        /* of one replication's state */
    double step_seconds; /* from a cost formula */
} tvbo_engine_plan;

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

    void (*reset)(void *state); /* back to that */

    /* A step calls these in order, and between them `compare`. */
    tvbo_posterior (*begin)(void *state);
    /* Ends the step with an observation at the first candidate of that pair.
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

/* What a replication calls: that engine, or a shortcut that runs on it. */
const tvbo_engine *tvbo_engine_to_run(const tvbo_engine_plan *plan);
