#include "policy/policy.h"

#include "base/common.h"
#include "numerics/linalg.h"

extern const tvbo_acquisition tvbo_acquisition_ucb, tvbo_acquisition_random;

static const tvbo_option *const registry[] = {
    &tvbo_acquisition_ucb.option,
    &tvbo_acquisition_random.option,
    NULL,
};

const tvbo_key tvbo_key_acquisition = {
    .name = "acquisition", .options = registry, .fallback = "ucb"};

static const double TIE = 1e-9;

const tvbo_acquisition *tvbo_acquisition_of(const tvbo_settings *settings)
{
    return (const tvbo_acquisition *)tvbo_settings_option(settings, &tvbo_key_acquisition);
}

TVBO_VECTORIZED static size_t count_at_least(size_t count, const double *scores, double least)
{
    size_t found = 0;
    for (size_t x = 0; x < count; x++)
        found += scores[x] >= least;
    return found;
}

size_t tvbo_best_score(tvbo_decision *decision)
{
    const size_t count = decision->space->count;
    const double least = tvbo_largest(count, decision->scores) - TIE;
    /* One draw at every step, so that a near tie does not shift the later ones. */
    const uint64_t fraction = tvbo_stream_bits(&decision->ties);
    size_t skip = (fraction * count_at_least(count, decision->scores, least)) >> 32;
    for (size_t x = 0; x < count; x++)
        if (decision->scores[x] >= least && skip-- == 0)
            return x;
    return count;
}
