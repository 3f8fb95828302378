/* k(t) = sin(2πτt) / 2πτt: a flat spectrum on [−τ, τ]. */
#include "time/kernel.h"

#include <math.h>

static void correlate(const tvbo_settings *settings, double delta, size_t count, double *lags)
{
    tvbo_correlate_sinc(tvbo_settings_number(settings, &tvbo_key_bandwidth) * delta, count, lags);
}

/* At the edge, within rounding, it is the mean of the two sides. */
static bool density(const tvbo_settings *settings, double delta, size_t count, double *values)
{
    (void)delta;
    const double bandwidth = tvbo_settings_number(settings, &tvbo_key_bandwidth);
    for (size_t i = 0; i < count; i++) {
        const bool edge = fabs(values[i] - bandwidth) <= 1e-14 * bandwidth;
        values[i] = (edge ? 0.5 : values[i] < bandwidth) / (2 * bandwidth);
    }
    return true;
}

const tvbo_time_kernel tvbo_time_sinc = {
    .option = {.name = "sinc", .keys = TVBO_KEYS(&tvbo_key_bandwidth)},
    .spectrum = TVBO_BAND_LIMITED,
    .correlate = correlate,
    .density = density};
