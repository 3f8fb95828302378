/* k(t) = exp(−t²/2ℓ²) */
#include "time/kernel.h"

static void correlate(const tvbo_settings *settings, double delta, size_t count, double *lags)
{
    tvbo_correlate_radial(&tvbo_radial_rbf, settings, delta, count, lags);
}

const tvbo_time_kernel tvbo_time_rbf = {
    .option = {.name = "rbf", .keys = TVBO_KEYS(&tvbo_key_time_lengthscale)},
    .spectrum = TVBO_BROADBAND,
    .correlate = correlate};
