#include "engine/accuracy.h"

#include <math.h>

static const double POSTERIOR_ERROR = 1e-6;
static const double SMALL_NOISE = 1e-4;
/* Of σ₀. The estimate is pessimistic there: true errors stay under a twentieth of σ₀. */
static const double SHARE_OF_SMALL_NOISE = 0.5;

/* Stands for ‖w‖₁, which grows as noise falls. `make accuracy` checks it on random models. */
static double sensitivity(const tvbo_model *model)
{
    return 10 * pow(fmax(1, 0.01 * model->space->largest_variance / model->noise), 0.25);
}

static double kernel_error_for(const tvbo_model *model, double posterior_error)
{
    return posterior_error * sqrt(fmin(1, model->noise)) / sensitivity(model);
}

double tvbo_error_wanted(const tvbo_model *model)
{
    return kernel_error_for(model, POSTERIOR_ERROR);
}

double tvbo_error_allowed(const tvbo_model *model)
{
    if (model->noise >= SMALL_NOISE)
        return tvbo_error_wanted(model);
    return kernel_error_for(model, fmin(1e-3, SHARE_OF_SMALL_NOISE * sqrt(model->noise)));
}

size_t tvbo_features_wanted(const tvbo_model *model, const tvbo_temporal *temporal)
{
    return tvbo_space_features_for(model->space, tvbo_error_wanted(model) / 2 / temporal->norm);
}

double tvbo_feature_error(const tvbo_model *model, const tvbo_temporal *temporal, size_t m)
{
    return model->space->residuals[m] * temporal->norm;
}
