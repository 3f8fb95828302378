#include "objective/sampler.h"

#include "time/terms.h"

#include <math.h>

static const double WANTED_ERROR = 1e-12; /* ‖e‖₂; a closer fit needs less jitter */
static const double LARGEST_ERROR = 1e-8; /* in any one covariance */
static const double LEAST_JITTER = 1e-14;
static const double LEAST_BARE_PIVOT = 1e-9; /* smaller ones, with no jitter, are mostly rounding */
static const double MOST_TOEPLITZ_WORK = 1e10;

/* Whether the plan's pivots keep at least half of `jitter`, all of which they have in theory. */
static tvbo_status holds(const tvbo_temporal *temporal, const tvbo_sampler_plan *plan,
                         double jitter, bool *result, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    tvbo_sampler sampler;
    TVBO_TRY(
        tvbo_sampler_create(&scratch, plan, temporal->settings, temporal->delta, &sampler, err));
    tvbo_innovations *trial = tvbo_sampler_innovations(&scratch, &sampler, jitter, 0);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    *result =
        tvbo_innovations_hold(trial, temporal->horizon, jitter > 0 ? jitter / 2 : LEAST_BARE_PIVOT);
    return TVBO_OK;
}

/* Tries 0, then powers of ten from the realization's own error upwards. */
static tvbo_status find_jitter(const tvbo_temporal *temporal, double most, tvbo_sampler_plan *plan,
                               bool *found, tvbo_error *err)
{
    plan->jitter = 0;
    TVBO_TRY(holds(temporal, plan, 0, found, err));
    int exponent = (int)floor(log10(fmax(LEAST_JITTER, plan->realization.error_norm)));
    for (; !*found && pow(10, exponent) <= most * (1 + 1e-9); exponent++) {
        plan->jitter = pow(10, exponent);
        TVBO_TRY(holds(temporal, plan, plan->jitter, found, err));
    }
    return TVBO_OK;
}

static bool is_close(const tvbo_realization *realization)
{
    return realization->order > 0 && realization->largest_error <= LARGEST_ERROR;
}

/* Lines and terms are drawn without it, so this realization only serves the variance floor. */
static tvbo_status plan_floor(tvbo_arena *arena, const tvbo_temporal *temporal, double most_jitter,
                              tvbo_sampler_plan *plan, bool *found, tvbo_error *err)
{
    const bool lines = plan->method == TVBO_SAMPLE_LINES;
    TVBO_TRY(tvbo_temporal_realize(arena, temporal, TVBO_FORM_BALANCED, lines ? 0 : WANTED_ERROR,
                                   &plan->realization, err));
    if (is_close(&plan->realization))
        TVBO_TRY(holds(temporal, plan, 10 * most_jitter, found, err));
    return TVBO_OK;
}

static tvbo_status plan_terms(tvbo_arena *arena, const tvbo_temporal *temporal, double most_jitter,
                              tvbo_sampler_plan *plan, tvbo_error *err)
{
    const tvbo_time_terms terms = tvbo_terms_of(temporal->settings);
    plan->term_count = terms.count;
    plan->terms = TVBO_NEW(arena, tvbo_sampler_plan, terms.count);
    TVBO_TRY(tvbo_arena_check(arena, err));
    for (size_t i = 0; i < terms.count; i++) {
        TVBO_TRY(tvbo_sampler_plan_create(arena, &temporal->terms[i], most_jitter, &plan->terms[i],
                                          err));
        plan->jitter += terms.weights[i] * plan->terms[i].jitter;
    }
    return TVBO_OK;
}

static tvbo_status plan_recursion(tvbo_arena *arena, const tvbo_temporal *temporal, tvbo_form form,
                                  double most_jitter, tvbo_sampler_plan *plan, bool *found,
                                  tvbo_error *err)
{
    plan->method = TVBO_SAMPLE_RECURSION;
    TVBO_TRY(tvbo_temporal_realize(arena, temporal, form, WANTED_ERROR, &plan->realization, err));
    return is_close(&plan->realization) ? find_jitter(temporal, most_jitter, plan, found, err)
                                        : TVBO_OK;
}

tvbo_status tvbo_sampler_plan_create(tvbo_arena *arena, const tvbo_temporal *temporal,
                                     double most_jitter, tvbo_sampler_plan *plan, tvbo_error *err)
{
    *plan = (tvbo_sampler_plan){.band = temporal->band};
    const bool adds = temporal->terms && tvbo_time_kernel_of(temporal->settings)->adds;
    const bool direct = adds || temporal->lines.count > 0;
    bool found = false;
    plan->method = adds ? TVBO_SAMPLE_TERMS : TVBO_SAMPLE_LINES;
    if (adds)
        TVBO_TRY(plan_terms(arena, temporal, most_jitter, plan, err));
    if (direct)
        TVBO_TRY(plan_floor(arena, temporal, most_jitter, plan, &found, err));
    else
        TVBO_TRY(
            plan_recursion(arena, temporal, TVBO_FORM_BALANCED, most_jitter, plan, &found, err));
    if (!found && !direct && tvbo_temporal_is_fitted(temporal))
        TVBO_TRY(plan_recursion(arena, temporal, TVBO_FORM_MODAL, most_jitter, plan, &found, err));
    if (found)
        return TVBO_OK;

    plan->realization = (tvbo_realization){0};
    const double work = (double)temporal->horizon * (double)temporal->band;
    if (work > MOST_TOEPLITZ_WORK)
        return tvbo_refuse(err, "",
                           "the time kernel has no recursion that is accurate at this noise, and "
                           "without one n × its memory in steps is limited to %g, not %.2g; lower "
                           "n or raise noise_variance",
                           MOST_TOEPLITZ_WORK, work);
    if (direct)
        return TVBO_OK;
    plan->method = TVBO_SAMPLE_TOEPLITZ;
    TVBO_TRY(find_jitter(temporal, most_jitter, plan, &found, err));
    if (!found)
        return tvbo_refuse(err, "",
                           "the objective cannot be drawn with a jitter of %g or less; lower n or "
                           "raise noise_variance",
                           most_jitter);
    return TVBO_OK;
}
