#include "engine/carried.h"

#include "base/common.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct tables {
    const tvbo_engine *engine;
    const void *inner;
    tvbo_model model;
    double decay; /* ρ */
} tables;

typedef struct carried {
    const tables *shared;
    void *inner;
    tvbo_posterior posterior; /* the inner engine's, at this step */
    double *mean, *explained, *cross;
} carried;

bool tvbo_can_carry(const tvbo_model *model, const tvbo_temporal *temporal)
{
    const double *k = temporal->lags;
    const bool constant = temporal->lines.count == 1 && k[1] == 1 && k[temporal->horizon - 1] == 1;
    const bool exponential =
        temporal->exact.order == 1 && fabs(k[2] - k[1] * k[1]) <= 4 * DBL_EPSILON;
    return (constant || exponential) && model->window == 0 && model->demand >= TVBO_NEEDS_BEST;
}

tvbo_model tvbo_carried_model(const tvbo_model *model)
{
    tvbo_model inner = *model;
    inner.demand = TVBO_NEEDS_MEANS;
    return inner;
}

static tvbo_status prepare(tvbo_arena *arena, const tvbo_model *model, const tvbo_engine_plan *plan,
                           const void **result, tvbo_error *err)
{
    tables *shared = TVBO_NEW(arena, tables, 1);
    const double *lags = tvbo_time_lags(arena, model->time, model->delta, 2);
    TVBO_TRY(tvbo_arena_check(arena, err));
    *shared = (tables){
        .engine = tvbo_engine_of(plan), .model = tvbo_carried_model(model), .decay = lags[1]};
    *result = shared;
    return shared->engine->prepare(arena, &shared->model, plan, &shared->inner, err);
}

static void *start(tvbo_arena *arena, const void *prepared)
{
    const tables *shared = prepared;
    const size_t count = shared->model.space->count;
    const carried e = {.shared = shared,
                       .inner = shared->engine->start(arena, shared->inner),
                       .mean = tvbo_doubles(arena, count),
                       .explained = tvbo_doubles(arena, count),
                       .cross = tvbo_doubles(arena, count)};
    return tvbo_arena_copy(arena, &e, sizeof e);
}

static void reset(void *state)
{
    const carried *e = state;
    e->shared->engine->reset(e->inner);
    memset(e->mean, 0, e->shared->model.space->count * sizeof(double));
    memset(e->explained, 0, e->shared->model.space->count * sizeof(double));
}

static void means(void *state, double *mean)
{
    const carried *e = state;
    memcpy(mean, e->mean, e->shared->model.space->count * sizeof *mean);
}

TVBO_VECTORIZED static bool variances(void *state, size_t effort, tvbo_subset subset,
                                      double *restrict variance)
{
    (void)effort;
    const carried *e = state;
    const double *prior = e->shared->model.space->variances;
    for (size_t i = 0; i < subset.count; i++)
        variance[i] = prior[tvbo_member(subset, i)] - e->explained[tvbo_member(subset, i)];
    return true;
}

static void compare(void *state, tvbo_pair *pair)
{
    const carried *e = state;
    e->posterior.ask->compare(e->posterior.state, pair);
}

static tvbo_posterior begin(void *state)
{
    static const tvbo_queries queries = {
        .means = means, .variances = variances, .compare = compare};
    carried *e = state;
    e->posterior = e->shared->engine->begin(e->inner);
    return (tvbo_posterior){&queries, e};
}

/* Values that have decayed to nothing are set to 0, since subnormal arithmetic is slow. */
TVBO_VECTORIZED static void advance(const carried *e, double innovation, double scale)
{
    double *restrict mean = e->mean, *restrict explained = e->explained;
    const double decay = e->shared->decay, *restrict cross = e->cross;
    for (size_t x = 0, count = e->shared->model.space->count; x < count; x++) {
        const double c = scale * cross[x], next = decay * decay * (explained[x] + c * c);
        const double kept = next < 1e-200 ? 0 : 1;
        mean[x] = kept * decay * (mean[x] + c * innovation);
        explained[x] = kept * next;
    }
}

static void observe(void *state, size_t candidate, double innovation, double deviation)
{
    const carried *e = state;
    e->posterior.ask->covariances(e->posterior.state, candidate, e->cross);
    advance(e, innovation, 1 / deviation);
    e->shared->engine->observe(e->inner, candidate, innovation, deviation);
}

const tvbo_engine tvbo_engine_carried = {
    .prepare = prepare, .start = start, .reset = reset, .begin = begin, .observe = observe};
