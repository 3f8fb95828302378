/* GP-UCB: the best μ + √β σ. */
#include "base/common.h"
#include "policy/beta.h"
#include "policy/policy.h"

#include <math.h>

TVBO_VECTORIZED static void score(size_t count, double beta, const double *restrict mean,
                                  const double *restrict variance, double *restrict scores)
{
    for (size_t x = 0; x < count; x++)
        scores[x] = mean[x] + sqrt(beta * (variance[x] < 0 ? 0 : variance[x]));
}

static size_t choose(tvbo_decision *decision)
{
    score(decision->space->count, tvbo_beta(decision->settings, decision->space, decision->step),
          decision->mean, decision->variance, decision->scores);
    return tvbo_best_score(decision);
}

const tvbo_acquisition tvbo_acquisition_ucb = {
    .option = {.name = "ucb", .keys = TVBO_KEYS(&tvbo_key_beta)}, .choose = choose};
