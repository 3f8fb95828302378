/* The recursive engine, at a constant cost per step. With k_T(j) = cᵀA^(j−1)b, Ā = A ⊗ I_m and
 * U = c ⊗ I_m, all that the past says of the future is in a vector z and a matrix S of order pm:
 *
 *     E g = Uᵀz      I − Cov g = UᵀSU      w = (b ⊗ φ − ĀSUφ) / deviation
 *     z ← Āz + w · innovation              S ← ĀSĀᵀ + wwᵀ
 *
 * This is the Cholesky factorisation of a semiseparable matrix, so A need not be a Markov model.
 * S is read once and updated once in a block of B steps. Within the block, its own observations
 * are conditioned on as in a dense engine of order B. */
#include "base/common.h"
#include "engine/accuracy.h"
#include "engine/features.h"
#include "numerics/innovations.h"
#include "numerics/linalg.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define B TVBO_BLOCK

enum { MOST_STATE_VALUES = 1 << 28 };

typedef struct tables {
    tvbo_basis basis;
    tvbo_propagator propagator;
} tables;

/* j and l count steps within the block, and U_j = (Aᵀ)^j c ⊗ I_m. */
typedef struct recursive {
    const tables *shared;
    size_t step;
    bool has_past;     /* before this block; if not, S is 0 whatever its arrays hold */
    double *state;     /* z at the block's start: p × m */
    double *explained; /* S at the block's start */
    double *read;      /* B × m × pm: U_jᵀS */
    double *prior;     /* B × m: U_jᵀz */
    double *features;  /* B × m: φ(x_l) */
    double *gains;     /* B × pm: S U_l φ(x_l) */
    double *cross;     /* B × B × m: at [l][j], the covariance of innovation l with g at step j */
    double *factor;    /* B × B: the block's Cholesky factor */
    double innovations[B];
    tvbo_weights weights;
    double *work;
} recursive;

/* ‖e‖₂ with rounding included, or infinity. The test case is one candidate observed at every step
 * under a tenth of the noise: if its pivots hold, the kernel's error is well below the noise. */
static tvbo_status time_error(const tvbo_model *model, const tvbo_temporal *temporal,
                              const tvbo_realization *realization, double *error, tvbo_error *err)
{
    const double v = model->space->largest_variance, nugget = model->noise / v / 10;
    TVBO_SCOPED_ARENA(scratch);
    tvbo_propagator propagator;
    TVBO_TRY(tvbo_propagator_create(&scratch, realization, &propagator, err));
    tvbo_innovations *probe = tvbo_innovations_recursive(&scratch, &propagator, nugget, 0);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    *error =
        tvbo_innovations_hold(probe, temporal->horizon, nugget / 2)
            ? v * (realization->error_norm + DBL_EPSILON * probe->amplification * temporal->norm)
            : INFINITY;
    return TVBO_OK;
}

static double step_seconds(const tvbo_model *model, size_t m, const tvbo_realization *realization)
{
    const double p = (double)realization->order, pairs = (double)(m * m);
    const double jump = (double)tvbo_realization_entries(realization) * p / B;
    const double flops = pairs * (4.5 * p * p + 8 * jump + 30 * p + 2 * B);
    return 1e-6 + flops / 45e9 + tvbo_weights_seconds(model, m);
}

/* Tries the fast form first, and tightens the fit if rounding or the test case undoes it. */
static tvbo_status plan(tvbo_arena *arena, const tvbo_model *model, const tvbo_temporal *temporal,
                        tvbo_engine_plan *plan, tvbo_error *err)
{
    static const struct {
        tvbo_form form;
        double share; /* of the wanted error */
    } attempts[] = {{TVBO_FORM_MODAL, 0.4},
                    {TVBO_FORM_BALANCED, 0.4},
                    {TVBO_FORM_MODAL, 0.01},
                    {TVBO_FORM_BALANCED, 0.01}};
    if (model->window > 0)
        return tvbo_refuse(err, "", "cannot drop one observation, as forget = window needs");
    const tvbo_space *space = model->space;
    const size_t m = tvbo_features_wanted(model, temporal);
    const double allowed = tvbo_error_allowed(model) - tvbo_feature_error(model, temporal, m);
    for (size_t i = 0; i < TVBO_COUNT_OF(attempts); i++) {
        if (attempts[i].form == TVBO_FORM_BALANCED && !tvbo_temporal_is_fitted(temporal))
            continue;
        const double tolerance =
            attempts[i].share * tvbo_error_wanted(model) / space->largest_variance;
        tvbo_realization *realization = &plan->realization;
        TVBO_TRY(
            tvbo_temporal_realize(arena, temporal, attempts[i].form, tolerance, realization, err));
        if (realization->order == 0 && temporal->lines.count > 0)
            return tvbo_refuse(err, "", "would need about %zu spectral lines, past its limit of %d",
                               temporal->lines.count, TVBO_MOST_REALIZED_LINES);
        if (realization->order == 0 || realization->error_norm > allowed)
            continue;
        const size_t p = realization->order, values = m * m * p * (p + B);
        if (values > MOST_STATE_VALUES)
            return tvbo_refuse(err, "",
                               "would keep %zu values for %zu features and a kernel of order %zu, "
                               "past its limit of %d",
                               values, m, p, MOST_STATE_VALUES);
        double error = INFINITY;
        TVBO_TRY(time_error(model, temporal, realization, &error, err));
        if (error <= allowed) {
            plan->features = m;
            plan->bytes = 8 * (double)values;
            plan->kernel_error =
                space->residuals[m] + space->largest_variance * realization->largest_error;
            plan->step_seconds = step_seconds(model, m, realization);
            return TVBO_OK;
        }
    }
    return tvbo_refuse(err, "", "cannot hold its accuracy for %zu steps at noise variance %g",
                       model->n, model->noise);
}

static tvbo_status prepare(tvbo_arena *arena, const tvbo_model *model, const tvbo_engine_plan *plan,
                           const void **result, tvbo_error *err)
{
    tables shared;
    TVBO_TRY(tvbo_basis_create(arena, model, plan->features, &shared.basis, err));
    TVBO_TRY(tvbo_propagator_create(arena, &plan->realization, &shared.propagator, err));
    *result = tvbo_arena_copy(arena, &shared, sizeof shared);
    return tvbo_arena_check(arena, err);
}

static void *start(tvbo_arena *arena, const void *prepared)
{
    const tables *shared = prepared;
    const size_t m = shared->basis.m, p = shared->propagator.order, order = p * m;
    const recursive e = {.shared = shared,
                         .state = tvbo_doubles(arena, order),
                         .explained = tvbo_doubles(arena, order * order),
                         .read = tvbo_doubles(arena, B * m * order),
                         .prior = tvbo_doubles(arena, B * m),
                         .features = tvbo_doubles(arena, B * m),
                         .gains = tvbo_doubles(arena, B * order),
                         .cross = tvbo_doubles(arena, B * B * m),
                         .factor = tvbo_doubles(arena, B * B),
                         .weights = tvbo_weights_create(arena, &shared->basis),
                         .work = tvbo_doubles(arena, p * TVBO_JUMP_PANEL)};
    return tvbo_arena_copy(arena, &e, sizeof e);
}

/* explained = U_jᵀS U_j, from read = U_jᵀS. */
TVBO_VECTORIZED static void contract(size_t m, size_t p, const double *restrict readout,
                                     const double *restrict read, double *restrict explained)
{
    memset(explained, 0, m * m * sizeof *explained);
    for (size_t a = 0; a < m; a++)
        for (size_t k = 0; k < p; k++)
            for (size_t b = 0; b < m; b++)
                explained[a * m + b] += readout[k] * read[(a * p + k) * m + b];
}

static tvbo_posterior begin(void *state)
{
    recursive *e = state;
    const size_t m = e->shared->basis.m, p = e->shared->propagator.order, j = e->step;
    memcpy(e->weights.mean, e->prior + j * m, m * sizeof(double));
    contract(m, e->has_past ? p : 0, e->shared->propagator.readout + j * p, e->read + j * m * p * m,
             e->weights.explained);
    tvbo_weights_condition(&e->weights, j, e->cross + j * m, B * m, e->innovations);
    return tvbo_weights_posterior(&e->weights);
}

static void reset(void *state)
{
    recursive *e = state;
    const size_t m = e->shared->basis.m, order = e->shared->propagator.order * m;
    e->step = 0;
    e->has_past = false;
    memset(e->state, 0, order * sizeof(double));
    memset(e->prior, 0, B * m * sizeof(double));
}

/* Moves z and S to the start of the next block, and reads them for its steps. */
static void end_block(recursive *e)
{
    const tvbo_propagator *propagator = &e->shared->propagator;
    const size_t m = e->shared->basis.m, p = propagator->order, order = p * m;
    tvbo_propagator_gains(propagator, m, e->features, e->factor, e->gains, e->work);

    tvbo_propagator_jump(propagator, 1, m, e->state, e->work);
    tvbo_gemv(CblasTrans, B, order, 1, e->gains, order, e->innovations, 1, e->state);
    if (e->has_past)
        tvbo_propagator_jump_covariance(propagator, m, e->explained, e->work);
    else
        memset(e->explained, 0, order * order * sizeof(double));
    e->has_past = true;
    tvbo_add_gram(order, B, e->gains, order, e->explained);

    tvbo_multiply(B, m, p, 1, propagator->readout, e->state, 0, e->prior);
    tvbo_multiply(B, m * order, p, 1, propagator->readout, e->explained, 0, e->read);
    e->step = 0;
}

static void observe(void *state, size_t candidate, double innovation, double deviation)
{
    recursive *e = state;
    const tvbo_propagator *propagator = &e->shared->propagator;
    const size_t m = e->shared->basis.m, p = propagator->order, order = p * m;
    const size_t l = e->step++, later = B - e->step;
    double *features = e->features + l * m, *gain = e->gains + l * order;
    double *factor_row = e->factor + l * B;

    tvbo_features_of(e->shared->basis.space, m, candidate, features);
    if (e->has_past)
        tvbo_gemv(CblasTrans, m, order, 1, e->read + l * m * order, order, features, 0, gain);
    else
        memset(gain, 0, order * sizeof *gain);
    tvbo_gemv(CblasNoTrans, l, m, 1, e->cross + l * m, B * m, features, 0, factor_row);
    factor_row[l] = deviation;
    e->innovations[l] = innovation;
    if (later == 0) {
        end_block(e);
        return;
    }

    /* The prior covariance with later steps, less what earlier blocks and this one explain. */
    double *cross = e->cross + (l * B + e->step) * m;
    for (size_t j = 0; j < later; j++)
        for (size_t a = 0; a < m; a++)
            cross[j * m + a] = propagator->lags[j + 1] * features[a];
    tvbo_multiply(later, m, p, -1, propagator->readout + e->step * p, gain, 1, cross);
    tvbo_gemv(CblasTrans, l, later * m, -1, e->cross + e->step * m, B * m, factor_row, 1, cross);
    cblas_dscal((int)(later * m), 1 / deviation, cross, 1);
}

const tvbo_engine tvbo_engine_recursive = {.option = {.name = "recursive"},
                                           .plan = plan,
                                           .prepare = prepare,
                                           .start = start,
                                           .begin = begin,
                                           .reset = reset,
                                           .observe = observe};
