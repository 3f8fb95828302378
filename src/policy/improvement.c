#include "policy/improvement.h"

#include "base/common.h"
#include "numerics/linalg.h"

#include <math.h>

static const double FAR_TAIL = -20;

double tvbo_improvement(double mean, double variance)
{
    if (variance <= 0)
        return fmax(mean, 0);
    const double deviation = sqrt(variance), z = mean / deviation;
    return fmax(0, mean * erfc(-z * M_SQRT1_2) / 2 + deviation * exp(-z * z / 2) / sqrt(2 * M_PI));
}

/* Far out, h(z) = φ(z)/z² · (1 − 3/z² + 3·5/z⁴ − ...). */
double tvbo_log_improvement(double mean, double variance)
{
    if (!(variance > 0 && mean < FAR_TAIL * sqrt(variance)))
        return isnan(mean + variance) ? NAN : log(tvbo_improvement(mean, variance));
    const double square = mean * mean / variance;
    double series = 1;
    for (int odd = 19; odd >= 3; odd -= 2)
        series = 1 - odd * series / square;
    return log(series * sqrt(variance / (2 * M_PI)) / square) - square / 2;
}

/* h(z) = max(z, 0) + h(−|z|), and 1/h(−t) is above its Taylor polynomial, whose coefficients are
 * rounded down here. The bound is within 2% up to t = 1.5. */
TVBO_VECTORIZED static void bound(double incumbent, size_t count, const double *restrict mean,
                                  const double *restrict variance, double *restrict bounds)
{
    for (size_t x = 0; x < count; x++) {
        const double gap = mean[x] - incumbent;
        const double deviation = sqrt(variance[x] < 1e-300 ? 1e-300 : variance[x]);
        const double far = fabs(gap) / deviation, t = far < 1e6 ? far : 1e6;
        const double reciprocal =
            2.506628 +
            t * (3.141592 +
                 t * (2.684088 +
                      t * (1.793209 +
                           t * (1.009853 +
                                t * (0.499958 + t * (0.223071 + t * (0.0912 + t * 0.0346)))))));
        bounds[x] = (gap > 0 ? gap : 0) + deviation / reciprocal;
    }
}

void tvbo_score_improvement(double incumbent, bool exact, size_t count, const double *mean,
                            const double *variance, double *scores)
{
    bound(incumbent, count, mean, variance, scores);
    const size_t top = tvbo_index_of_largest(count, scores);
    if (!exact || top == count) {
        for (size_t x = 0; x < count; x++)
            scores[x] = log(scores[x]);
        return;
    }
    const double least = (1 - 1e-8) * tvbo_improvement(mean[top] - incumbent, variance[top]);
    for (size_t x = 0; x < count; x++)
        scores[x] =
            scores[x] < least ? -INFINITY : tvbo_log_improvement(mean[x] - incumbent, variance[x]);
}
