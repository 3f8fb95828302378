/* k(t) = sin(2πτt) / 2πτt: a flat spectrum on [−τ, τ]. */
#include "time/kernel.h"

static void correlate(const tvbo_settings *settings, double delta, size_t count, double *lags)
{
    tvbo_correlate_sinc(tvbo_settings_number(settings, &tvbo_key_bandwidth) * delta, count, lags);
}

const tvbo_time_kernel tvbo_time_sinc = {
    .option = {.name = "sinc", .keys = TVBO_KEYS(&tvbo_key_bandwidth)},
    .spectrum = TVBO_BAND_LIMITED,
    .correlate = correlate};
