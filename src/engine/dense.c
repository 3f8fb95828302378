/* The dense engine grows the Cholesky factor L of K + σ₀²I by a row a step. With k the covariance
 * of the past observations with f(x) now, and v = L⁻¹k: mean = vᵀL⁻¹y, variance = k_S(x, x) − vᵀv.
 *
 * Where k_T vanishes after w steps, k is 0 but for its last w entries, so the trailing w × w block
 * of L is all that counts. The solve is done for the m features or for the candidates themselves,
 * whichever is cheaper. */
#include "base/common.h"
#include "engine/accuracy.h"
#include "engine/features.h"
#include "numerics/linalg.h"

#include <string.h>

enum { MOST_WINDOW = 16384, MOST_ROW_VALUES = 1 << 27 };

typedef struct tables {
    const tvbo_space *space;
    size_t m, window, capacity;
    size_t width; /* of a row: m, or M */
    bool blind;
    const double *lags;
} tables;

typedef struct dense {
    const tables *shared;
    size_t oldest, end;  /* the observations in the window, as rows of the next three arrays */
    double *factor;      /* capacity × capacity */
    double *rows;        /* capacity × width: φ(x_i), or k_S(x_i, ·) */
    double *innovations; /* L⁻¹y */
    double *solved;      /* window × columns: L⁻¹k for some columns of `rows` */
    size_t columns;
    size_t chosen_column; /* that of the candidate about to be observed */
    tvbo_weights weights;
} dense;

static tvbo_status plan(tvbo_arena *arena, const tvbo_model *model, const tvbo_temporal *temporal,
                        tvbo_engine_plan *plan, tvbo_error *err)
{
    (void)arena;
    const size_t window = tvbo_min(temporal->band, model->n - 1);
    if (window > MOST_WINDOW)
        return tvbo_refuse(err, "", "would have to keep %zu observations, past its limit of %d",
                           window, MOST_WINDOW);
    const size_t m = tvbo_features_wanted(model, temporal), count = model->space->count;
    const double w = (double)window, filling = w / (double)model->n;
    const double rows = w * (1 - filling / 2), squares = w * w * (1 - 2 * filling / 3);
    /* A solve reads all of L however few its columns, which costs about as much as 8 more. */
    const double on_features = (double)(m + 8) * (squares + 16 * rows) +
                               2 * (double)(m * m) * rows + tvbo_weights_flops(model, m);
    const double on_candidates =
        (double)(8 + (model->blind ? 2 : count)) * (squares + 32 * rows) + 300 * (double)count;

    const bool accurate = tvbo_feature_error(model, temporal, m) <= tvbo_error_allowed(model);
    const bool rows_fit = window * count <= MOST_ROW_VALUES;
    const bool use_features = accurate && (on_features < on_candidates || !rows_fit);
    const size_t values = window * (use_features ? m : count);
    if (values > MOST_ROW_VALUES)
        return tvbo_refuse(err, "", "would have to keep %zu covariances, past its limit of %d",
                           values, MOST_ROW_VALUES);
    plan->bytes = 8 * (1.3 * w * w + 2.2 * (double)values + (use_features ? (double)(m * m) : 0));
    plan->window = window;
    plan->features = use_features ? m : 0;
    plan->kernel_error = use_features ? model->space->residuals[m] : 0;
    plan->step_seconds = 1e-6 + (use_features ? on_features : on_candidates) / 35e9;
    return TVBO_OK;
}

static tvbo_status prepare(tvbo_arena *arena, const tvbo_model *model, const tvbo_engine_plan *plan,
                           const void **result, tvbo_error *err)
{
    const size_t window = plan->window;
    const tables shared = {.space = model->space,
                           .m = plan->features,
                           .window = window,
                           .blind = model->blind,
                           .capacity = tvbo_min(model->n, window + window / 8 + 16),
                           .width = plan->features > 0 ? plan->features : model->space->count,
                           .lags = tvbo_time_lags(arena, model->time, model->delta, window + 1)};
    *result = tvbo_arena_copy(arena, &shared, sizeof shared);
    return tvbo_arena_check(arena, err);
}

static void *start(tvbo_arena *arena, const void *prepared)
{
    const tables *shared = prepared;
    const dense e = {.shared = shared,
                     .factor = tvbo_doubles(arena, shared->capacity * shared->capacity),
                     .rows = tvbo_doubles(arena, shared->capacity * shared->width),
                     .innovations = tvbo_doubles(arena, shared->capacity),
                     .solved = tvbo_doubles(arena, shared->window * tvbo_max(2, shared->width)),
                     .weights = tvbo_weights_create(arena, shared->space, shared->m)};
    return tvbo_arena_copy(arena, &e, sizeof e);
}

/* Solves for every column of `rows`, or only for those of a pair. */
TVBO_VECTORIZED static void solve(dense *e, const tvbo_pair *pair)
{
    const tables *shared = e->shared;
    const size_t columns = e->columns = pair ? 2 : shared->width;
    for (size_t i = e->oldest; i < e->end; i++) {
        const double lag = shared->lags[e->end - i];
        const double *restrict row = e->rows + i * shared->width;
        double *restrict cross = e->solved + (i - e->oldest) * columns;
        for (size_t x = 0; x < columns; x++)
            cross[x] = lag * row[pair ? pair->candidate[x] : x];
    }
    tvbo_solve_lower(e->end - e->oldest, columns, e->factor + e->oldest * (shared->capacity + 1),
                     shared->capacity, e->solved);
}

TVBO_VECTORIZED static void condition_candidates(const dense *e, double *restrict mean,
                                                 double *restrict variance)
{
    for (size_t i = e->oldest; i < e->end; i++) {
        const double *restrict v = e->solved + (i - e->oldest) * e->columns;
        const double innovation = e->innovations[i];
        for (size_t x = 0; x < e->columns; x++) {
            mean[x] += innovation * v[x];
            variance[x] -= v[x] * v[x];
        }
    }
}

static void begin(void *state)
{
    dense *e = state;
    const size_t m = e->shared->m;
    if (m > 0 || !e->shared->blind)
        solve(e, NULL);
    if (m > 0) {
        memset(e->weights.mean, 0, m * sizeof(double));
        memset(e->weights.explained, 0, m * m * sizeof(double));
        tvbo_weights_condition(&e->weights, e->end - e->oldest, e->solved, m,
                               e->innovations + e->oldest);
    }
}

static void predict(void *state, double *mean, double *variance)
{
    const dense *e = state;
    if (e->shared->m > 0) {
        tvbo_weights_predict(&e->weights, mean, variance);
        return;
    }
    memset(mean, 0, e->columns * sizeof *mean);
    memcpy(variance, e->shared->space->variances, e->columns * sizeof *variance);
    condition_candidates(e, mean, variance);
}

static void compare(void *state, tvbo_pair *pair)
{
    dense *e = state;
    if (e->shared->m > 0) {
        tvbo_weights_compare(&e->weights, pair);
        return;
    }
    if (e->shared->blind)
        solve(e, pair);
    const size_t *column = e->shared->blind ? (const size_t[]){0, 1} : pair->candidate;
    e->chosen_column = column[0];
    tvbo_pair_start(e->shared->space, pair);
    for (size_t i = e->oldest; i < e->end; i++) {
        const double *v = e->solved + (i - e->oldest) * e->columns;
        for (size_t k = 0; k < 2; k++) {
            pair->mean[k] += e->innovations[i] * v[column[k]];
            pair->variance[k] -= v[column[k]] * v[column[k]];
        }
        pair->covariance -= v[column[0]] * v[column[1]];
    }
}

/* Moves the window back to the start of its arrays. */
static void rewind_window(dense *e)
{
    const size_t kept = e->end - e->oldest, stride = e->shared->capacity, width = e->shared->width;
    for (size_t i = 0; i < kept; i++)
        memmove(e->factor + i * stride, e->factor + (e->oldest + i) * stride + e->oldest,
                (i + 1) * sizeof(double));
    memmove(e->rows, e->rows + e->oldest * width, kept * width * sizeof(double));
    memmove(e->innovations, e->innovations + e->oldest, kept * sizeof(double));
    e->oldest = 0;
    e->end = kept;
}

static void observe(void *state, size_t candidate, double innovation, double deviation)
{
    dense *e = state;
    const tables *shared = e->shared;
    if (e->end == shared->capacity)
        rewind_window(e);
    const size_t kept = e->end - e->oldest;
    double *row = e->rows + e->end * shared->width;
    double *factor_row = e->factor + e->end * shared->capacity + e->oldest;
    if (shared->m > 0) {
        tvbo_features_of(shared->space, shared->m, candidate, row);
        tvbo_gemv(CblasNoTrans, kept, shared->m, 1, e->solved, shared->m, row, 0, factor_row);
    } else {
        shared->space->covariances(shared->space, candidate, shared->width, NULL, row);
        for (size_t i = 0; i < kept; i++)
            factor_row[i] = e->solved[i * e->columns + e->chosen_column];
    }
    factor_row[kept] = deviation;
    e->innovations[e->end++] = innovation;
    if (kept == shared->window)
        e->oldest++;
}

const tvbo_engine tvbo_engine_dense = {.option = {.name = "dense"},
                                       .plan = plan,
                                       .prepare = prepare,
                                       .start = start,
                                       .begin = begin,
                                       .predict = predict,
                                       .compare = compare,
                                       .observe = observe};
