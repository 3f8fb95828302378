/* k(t) = (sin(πτt) / πτt)²: a triangular spectrum on [−τ, τ]. */
#include "time/kernel.h"

static void correlate(const tvbo_settings *settings, double delta, size_t count, double *lags)
{
    tvbo_correlate_sinc(tvbo_settings_number(settings, &tvbo_key_bandwidth) * delta / 2, count,
                        lags);
    for (size_t j = 0; j < count; j++)
        lags[j] *= lags[j];
}

const tvbo_time_kernel tvbo_time_sinc2 = {
    .option = {.name = "sinc2", .keys = TVBO_KEYS(&tvbo_key_bandwidth)},
    .spectrum = TVBO_BAND_LIMITED,
    .correlate = correlate};
