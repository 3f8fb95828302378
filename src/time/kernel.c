#include "time/kernel.h"

#include "numerics/turns.h"

extern const tvbo_time_kernel tvbo_time_rbf, tvbo_time_matern, tvbo_time_rational_quadratic,
    tvbo_time_markov, tvbo_time_sinc, tvbo_time_sinc2, tvbo_time_periodic, tvbo_time_cosines,
    tvbo_time_constant, tvbo_time_sum, tvbo_time_product;

static const tvbo_option *const registry[] = {
    &tvbo_time_rbf.option,      &tvbo_time_matern.option,  &tvbo_time_rational_quadratic.option,
    &tvbo_time_markov.option,   &tvbo_time_sinc.option,    &tvbo_time_sinc2.option,
    &tvbo_time_periodic.option, &tvbo_time_cosines.option, &tvbo_time_constant.option,
    &tvbo_time_sum.option,      &tvbo_time_product.option, NULL,
};

const tvbo_key tvbo_key_time_kernel = {.name = "kernel", .options = registry};
const tvbo_key tvbo_key_time_lengthscale = {.name = "lengthscale", TVBO_POSITIVE};
const tvbo_key tvbo_key_bandwidth = {.name = "bandwidth", TVBO_POSITIVE};

const tvbo_time_kernel *tvbo_time_kernel_of(const tvbo_settings *settings)
{
    return (const tvbo_time_kernel *)tvbo_settings_option(settings, &tvbo_key_time_kernel);
}

tvbo_class tvbo_class_of(const tvbo_settings *settings)
{
    const tvbo_time_kernel *kernel = tvbo_time_kernel_of(settings);
    return kernel->classify ? kernel->classify(settings) : kernel->spectrum;
}

const char *tvbo_class_name(tvbo_class spectrum)
{
    static const char *const names[] = {[TVBO_BROADBAND] = "broadband",
                                        [TVBO_BAND_LIMITED] = "band-limited",
                                        [TVBO_ALMOST_PERIODIC] = "almost-periodic",
                                        [TVBO_LOW_RANK] = "low-rank"};
    return spectrum & TVBO_CONTINUOUS && spectrum & TVBO_DISCRETE ? "mixed" : names[spectrum];
}

void tvbo_correlate_radial(const tvbo_radial *radial, const tvbo_settings *settings, double delta,
                           size_t count, double *lags)
{
    const double step = delta / tvbo_settings_number(settings, &tvbo_key_time_lengthscale);
    for (size_t j = 0; j < count; j++)
        lags[j] = (double)j * step;
    radial->correlate(settings, count, lags);
}

void tvbo_correlate_sinc(double frequency, size_t count, double *lags)
{
    lags[0] = 1;
    for (size_t j = 1; j < count; j++)
        lags[j] = sin(2 * M_PI * tvbo_turns(j, frequency)) / (2 * M_PI * (double)j * frequency);
}
