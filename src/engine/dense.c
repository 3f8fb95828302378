#include "engine/dense.h"

#include "base/common.h"
#include "engine/accuracy.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

enum { MOST_WINDOW = 16384, MOST_ROW_VALUES = 1 << 27 };

/* The means over a run of the number of observations kept, and of its square. */
typedef struct load {
    double rows, squares;
} load;

static double seconds_on_candidates(const tvbo_model *model, load kept, double window)
{
    const tvbo_space *space = model->space;
    const double count = (double)space->count, pass = tvbo_stream_seconds(kept.squares / 2);
    const double solve = (kept.squares + 40 * kept.rows) / 35e9;
    double seconds = 1e-6 + count * (space->matrix ? 5e-10 : 1e-8) + 2 * pass;
    if (model->demand != TVBO_NEEDS_NOTHING)
        seconds += pass + tvbo_stream_seconds(kept.rows * count);
    if (model->demand == TVBO_NEEDS_BEST)
        seconds += fmin(count * solve, 2 * pass + count * 1.5e-8 + (3 + count / 70) * solve);
    if (model->demand == TVBO_NEEDS_ALL)
        seconds += count * solve;
    if (model->demand == TVBO_NEEDS_DRAW)
        seconds +=
            tvbo_stream_seconds(count * (double)space->rank) + (double)space->rank * 1e-8 +
            kept.squares *
                (1e-9 +
                 window / (model->window == 0 && 2 * window < (double)model->n ? 3e10 : 8e10));
    return seconds;
}

static tvbo_status plan(tvbo_arena *arena, const tvbo_model *model, const tvbo_temporal *temporal,
                        tvbo_engine_plan *plan, tvbo_error *err)
{
    (void)arena;
    const size_t window =
        model->window > 0 ? model->window : tvbo_min(temporal->band, model->n - 1);
    if (window > MOST_WINDOW)
        return tvbo_refuse(err, "", "would have to keep %zu observations, past its limit of %d",
                           window, MOST_WINDOW);
    const size_t m = tvbo_features_wanted(model, temporal), count = model->space->count;
    const double w = (double)window, filling = model->window > 0 ? 0 : w / (double)model->n;
    const load kept = {w * (1 - filling / 2), w * w * (1 - 2 * filling / 3)};
    /* A solve reads all of U however few its columns, which costs about as much as 8 more. */
    const double flops =
        (double)(m + 8) * (kept.squares + 40 * kept.rows) + 2 * (double)(m * m) * kept.rows;
    const double on_features = 1e-6 + flops / 35e9 + tvbo_weights_seconds(model, m),
                 on_candidates = seconds_on_candidates(model, kept, w);

    const bool accurate = tvbo_feature_error(model, temporal, m) <= tvbo_error_allowed(model);
    const bool rows_fit = window * count <= MOST_ROW_VALUES;
    const bool use_features = accurate && (on_features < on_candidates || !rows_fit);
    const size_t values = window * (use_features ? m : count);
    if (values > MOST_ROW_VALUES)
        return tvbo_refuse(err, "", "would have to keep %zu covariances, past its limit of %d",
                           values, MOST_ROW_VALUES);
    plan->bytes =
        8 * ((model->demand == TVBO_NEEDS_DRAW ? 2.3 : 1.3) * w * w +
             (use_features ? 2.2 * (double)values + 2 * (double)(m * m) : 1.2 * (double)values));
    plan->window = window;
    plan->features = use_features ? m : 0;
    plan->kernel_error = use_features ? model->space->residuals[m] : 0;
    plan->step_seconds = (use_features ? on_features : on_candidates) +
                         (model->window > 0 ? w * 3e-8 + tvbo_stream_seconds(w * w) : 0);
    return TVBO_OK;
}

static size_t *rank_lags(tvbo_arena *arena, size_t window, const double *lags)
{
    size_t *order = TVBO_NEW(arena, size_t, window);
    double *weakness = tvbo_doubles(arena, window);
    if (!weakness || !lags)
        return NULL;
    for (size_t j = 0; j < window; j++) /* of equals, the latest first */
        weakness[j] = 1e-12 * (double)j - fabs(lags[j + 1]);
    gsl_sort_index(order, weakness, 1, window);
    for (size_t j = 0; j < window; j++)
        order[j]++;
    return order;
}

static tvbo_status prepare(tvbo_arena *arena, const tvbo_model *model, const tvbo_engine_plan *plan,
                           const void **result, tvbo_error *err)
{
    const size_t window = plan->window;
    tvbo_dense_tables shared = {.model = *model,
                                .window = window,
                                .capacity = window + window / 8 + 16,
                                .width = plan->features > 0 ? plan->features : model->space->count,
                                .lags =
                                    tvbo_time_lags(arena, model->time, model->delta, window + 1)};
    shared.strongest = rank_lags(arena, window, shared.lags);
    TVBO_TRY(tvbo_basis_create(arena, model, plan->features, &shared.basis, err));
    *result = tvbo_arena_copy(arena, &shared, sizeof shared);
    return tvbo_arena_check(arena, err);
}

static void *start(tvbo_arena *arena, const void *prepared)
{
    const tvbo_dense_tables *shared = prepared;
    const size_t m = shared->basis.m, window = shared->window;
    const size_t side = m > 0 ? 0
                        : shared->model.demand == TVBO_NEEDS_DRAW
                            ? window
                            : tvbo_dense_largest_screen(window);
    const tvbo_dense e = {.shared = shared,
                          .factor = tvbo_doubles(arena, shared->capacity * shared->capacity),
                          .rows = tvbo_doubles(arena, shared->capacity * shared->width),
                          .innovations = tvbo_doubles(arena, shared->capacity),
                          .choices = TVBO_NEW(arena, int32_t, shared->capacity),
                          .solved = tvbo_doubles(arena, window * (m > 0 ? m : TVBO_DENSE_TILE) +
                                                            shared->model.space->rank),
                          .gain = tvbo_doubles(arena, window),
                          .vector = tvbo_doubles(arena, window),
                          .square = tvbo_doubles(arena, side * side),
                          .weights = tvbo_weights_create(arena, &shared->basis)};
    return tvbo_arena_copy(arena, &e, sizeof e);
}

static void reset(void *state)
{
    tvbo_dense *e = state;
    e->oldest = e->end = 0;
}

static tvbo_posterior begin(void *state)
{
    tvbo_dense *e = state;
    const size_t m = e->shared->basis.m, kept = tvbo_dense_kept(e);
    if (m == 0)
        return (tvbo_posterior){&tvbo_dense_queries, e};
    for (size_t i = 0; i < kept; i++)
        for (size_t a = 0; a < m; a++)
            e->solved[i * m + a] = e->shared->lags[kept - i] * e->rows[(e->oldest + i) * m + a];
    tvbo_solve_upper(CblasTrans, kept, m, tvbo_dense_corner(e), e->shared->capacity, e->solved);
    memset(e->weights.mean, 0, m * sizeof(double));
    memset(e->weights.explained, 0, m * m * sizeof(double));
    tvbo_weights_condition(&e->weights, kept, e->solved, m, e->innovations + e->oldest);
    return tvbo_weights_posterior(&e->weights);
}

/* Moves the window back to the start of its arrays. */
static void rewind_window(tvbo_dense *e)
{
    const size_t kept = tvbo_dense_kept(e), stride = e->shared->capacity, width = e->shared->width;
    for (size_t i = 0; i < kept; i++)
        memmove(e->factor + i * (stride + 1), tvbo_dense_corner(e) + i * (stride + 1),
                (kept - i) * sizeof(double));
    memmove(e->rows, e->rows + e->oldest * width, kept * width * sizeof(double));
    memmove(e->innovations, e->innovations + e->oldest, kept * sizeof(double));
    memmove(e->choices, e->choices + e->oldest, kept * sizeof *e->choices);
    e->oldest = 0;
    e->end = kept;
}

/* Rotates the oldest row of U into the others, which leaves the factor of the rest alone. */
static void unlearn_oldest(tvbo_dense *e)
{
    double *first = tvbo_dense_corner(e), *innovations = e->innovations + e->oldest;
    const size_t kept = tvbo_dense_kept(e);
    for (size_t i = 1; i < kept; i++) {
        double *diagonal = first + i * (e->shared->capacity + 1);
        const double length = sqrt(*diagonal * *diagonal + first[i] * first[i]);
        const double cosine = *diagonal / length, sine = first[i] / length;
        cblas_drot((int)(kept - i), diagonal, 1, first + i, 1, cosine, sine);
        cblas_drot(1, innovations + i, 1, innovations, 1, cosine, sine);
    }
}

static void observe(void *state, size_t candidate, double innovation, double deviation)
{
    tvbo_dense *e = state;
    const tvbo_dense_tables *shared = e->shared;
    const tvbo_space *space = shared->model.space;
    const size_t kept = tvbo_dense_kept(e), m = shared->basis.m;
    double *row = e->rows + e->end * shared->width;
    if (m > 0) {
        tvbo_features_of(space, m, candidate, row);
        tvbo_gemv(CblasNoTrans, kept, m, 1, e->solved, m, row, 0, e->gain);
    } else {
        tvbo_dense_next_row(e, candidate);
        e->has_next_row = false;
    }
    cblas_dcopy((int)kept, e->gain, 1, tvbo_dense_corner(e) + kept, (int)shared->capacity);
    e->factor[e->end * (shared->capacity + 1)] = deviation;
    e->choices[e->end] = (int32_t)candidate;
    e->innovations[e->end++] = innovation;
    if (kept < shared->window)
        return;
    if (shared->model.window > 0)
        unlearn_oldest(e);
    e->oldest++;
    if (e->end == shared->capacity)
        rewind_window(e);
}

const tvbo_engine tvbo_engine_dense = {.option = {.name = "dense"},
                                       .plan = plan,
                                       .prepare = prepare,
                                       .start = start,
                                       .reset = reset,
                                       .begin = begin,
                                       .observe = observe};
