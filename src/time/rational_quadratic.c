/* k(t) = (1 + t²/2αℓ²)^−α */
#include "time/kernel.h"

static void correlate(const tvbo_settings *settings, double delta, size_t count, double *lags)
{
    tvbo_correlate_radial(&tvbo_radial_rational_quadratic, settings, delta, count, lags);
}

const tvbo_time_kernel tvbo_time_rational_quadratic = {
    .option = {.name = "rational_quadratic",
               .keys = TVBO_KEYS(&tvbo_key_alpha, &tvbo_key_time_lengthscale)},
    .spectrum = TVBO_BROADBAND,
    .correlate = correlate};
