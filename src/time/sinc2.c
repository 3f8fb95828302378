/* k(t) = (sin(πτt) / πτt)²: a triangular spectrum on [−τ, τ]. */
#include "time/kernel.h"

#include <math.h>

static void correlate(const tvbo_settings *settings, double delta, size_t count, double *lags)
{
    tvbo_correlate_sinc(tvbo_settings_number(settings, &tvbo_key_bandwidth) * delta / 2, count,
                        lags);
    for (size_t j = 0; j < count; j++)
        lags[j] *= lags[j];
}

static bool density(const tvbo_settings *settings, double delta, size_t count, double *values)
{
    (void)delta;
    const double bandwidth = tvbo_settings_number(settings, &tvbo_key_bandwidth);
    for (size_t i = 0; i < count; i++)
        values[i] = fmax(0, 1 - values[i] / bandwidth) / bandwidth;
    return true;
}

const tvbo_time_kernel tvbo_time_sinc2 = {
    .option = {.name = "sinc2", .keys = TVBO_KEYS(&tvbo_key_bandwidth)},
    .spectrum = TVBO_BAND_LIMITED,
    .correlate = correlate,
    .density = density};
