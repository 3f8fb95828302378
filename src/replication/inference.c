#include "replication/inference.h"

#include <math.h>

tvbo_status tvbo_inference_create(tvbo_arena *arena, tvbo_model model, const tvbo_engine_plan *plan,
                                  tvbo_inference *inference, tvbo_error *err)
{
    *inference = (tvbo_inference){.model = model, .engine = tvbo_engine_to_run(plan)};
    return inference->engine->prepare(arena, &inference->model, plan, &inference->tables, err);
}

tvbo_status tvbo_inference_observe(const tvbo_inference *inference, void *state,
                                   tvbo_posterior posterior, tvbo_pair *pair, double value,
                                   tvbo_error *err)
{
    posterior.ask->compare(posterior.state, pair);
    const double mean = pair->mean[0], variance = pair->variance[0], noise = inference->model.noise;
    if (!isfinite(value + mean + variance))
        return tvbo_fail(err, TVBO_NOT_FINITE, "observation %g, posterior mean %g and variance %g",
                         value, mean, variance);
    if (variance < -0.1 * noise)
        return tvbo_fail(err, TVBO_LOST_PRECISION,
                         "the posterior variance is %g; try engine = dense or more noise",
                         variance);
    const double deviation = sqrt(variance + noise);
    inference->engine->observe(state, pair->candidate[0], (value - mean) / deviation, deviation);
    return TVBO_OK;
}
