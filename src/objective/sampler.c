#include "objective/sampler.h"

#include "numerics/linalg.h"
#include "numerics/turns.h"

#define B TVBO_BLOCK

tvbo_status tvbo_sampler_create(tvbo_arena *arena, const tvbo_sampler_plan *plan,
                                const tvbo_settings *time, double delta, tvbo_sampler *sampler,
                                tvbo_error *err)
{
    *sampler = (tvbo_sampler){.plan = plan};
    if (plan->method == TVBO_SAMPLE_LINES)
        TVBO_TRY(tvbo_time_lines(arena, time, delta, &sampler->lines, err));
    if (plan->realization.order > 0)
        return tvbo_propagator_create(arena, &plan->realization, &sampler->propagator, err);
    sampler->lags = tvbo_time_lags(arena, time, delta, plan->band + 1);
    return tvbo_arena_check(arena, err);
}

tvbo_innovations *tvbo_sampler_innovations(tvbo_arena *arena, const tvbo_sampler *sampler,
                                           double nugget, size_t sequences)
{
    if (sampler->lags)
        return tvbo_innovations_toeplitz(arena, sampler->lags, sampler->plan->band, nugget,
                                         sequences);
    return tvbo_innovations_recursive(arena, &sampler->propagator, nugget, sequences);
}

tvbo_status tvbo_sequences_start(tvbo_arena *arena, const tvbo_sampler *sampler, size_t count,
                                 tvbo_stream stream, tvbo_sequences *sequences, tvbo_error *err)
{
    *sequences = (tvbo_sequences){.sampler = sampler, .count = count, .stream = stream};
    if (sampler->plan->method != TVBO_SAMPLE_LINES) {
        sequences->innovations =
            tvbo_sampler_innovations(arena, sampler, sampler->plan->jitter, count);
        return tvbo_arena_check(arena, err);
    }
    const size_t waves = 2 * sampler->lines.count;
    sequences->amplitudes = tvbo_doubles(arena, waves * count);
    sequences->waves = tvbo_doubles(arena, B * waves);
    TVBO_TRY(tvbo_arena_check(arena, err));
    tvbo_stream_normals(&sequences->stream, waves * count, sequences->amplitudes);
    return TVBO_OK;
}

static void sum_sinusoids(const tvbo_sequences *sequences, double *values)
{
    const tvbo_lines *lines = &sequences->sampler->lines;
    double *wave = sequences->waves;
    for (size_t j = 0; j < B; j++)
        for (size_t l = 0; l < lines->count; l++) {
            const double phase =
                2 * M_PI * tvbo_turns(sequences->step + j, lines->line[l].frequency);
            const double scale = sqrt(lines->line[l].weight);
            *wave++ = scale * cos(phase);
            *wave++ = scale * sin(phase);
        }
    tvbo_multiply(B, sequences->count, 2 * lines->count, 1, sequences->waves, sequences->amplitudes,
                  0, values);
}

tvbo_status tvbo_sequences_next(tvbo_sequences *sequences, double *values, tvbo_error *err)
{
    if (sequences->innovations) {
        double pivots[B];
        tvbo_stream_normals(&sequences->stream, B * sequences->count, values);
        if (!sequences->innovations->next(sequences->innovations, pivots, values))
            return tvbo_fail(err, TVBO_SAMPLER_FAILED,
                             "the objective's covariance is not positive");
    } else {
        sum_sinusoids(sequences, values);
    }
    sequences->step += B;
    return TVBO_OK;
}
