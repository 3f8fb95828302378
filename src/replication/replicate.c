/* One replication: at each step the policy picks a candidate from the posterior, and observes it.
 */
#include "objective/objective.h"
#include "policy/policy.h"
#include "replication/recorder.h"

#include <math.h>

typedef struct replication {
    const tvbo_simulation *simulation;
    const tvbo_acquisition *acquisition;
    tvbo_objective objective;
    tvbo_stream noise;
    tvbo_decision decision;
    void *posterior;
    double *mean, *variance;
} replication;

static tvbo_status start(tvbo_arena *arena, const tvbo_simulation *simulation, uint32_t index,
                         replication *r, tvbo_error *err)
{
    const tvbo_cell *cell = simulation->cell;
    const tvbo_space *space = simulation->model.space;
    *r = (replication){.simulation = simulation,
                       .acquisition = tvbo_acquisition_of(cell->policy),
                       .noise = tvbo_stream_start(cell->seed, index, TVBO_STREAM_NOISE),
                       .posterior = simulation->engine->start(arena, simulation->engine_tables),
                       .mean = tvbo_doubles(arena, space->count),
                       .variance = tvbo_doubles(arena, space->count)};
    r->decision = (tvbo_decision){.settings = cell->policy,
                                  .space = space,
                                  .mean = r->mean,
                                  .variance = r->variance,
                                  .scores = tvbo_doubles(arena, space->count),
                                  .own = tvbo_stream_start(cell->seed, index, TVBO_STREAM_POLICY),
                                  .ties = tvbo_stream_start(cell->seed, index, TVBO_STREAM_TIES)};
    TVBO_TRY(tvbo_arena_check(arena, err));
    return tvbo_objective_start(arena, space, &simulation->sampler,
                                tvbo_stream_start(cell->seed, index, TVBO_STREAM_OBJECTIVE),
                                &r->objective, err);
}

static tvbo_status decide(replication *r, tvbo_step *step, tvbo_error *err)
{
    const tvbo_engine *engine = r->simulation->engine;
    const size_t count = r->decision.space->count;
    r->decision.step = step->number;
    if (!r->acquisition->blind)
        engine->predict(r->posterior, 0, count, r->mean, r->variance);
    step->choice = r->acquisition->choose(&r->decision);
    if (step->choice >= count)
        return tvbo_fail(err, TVBO_NOT_FINITE, "no candidate's score is a number");
    if (r->acquisition->blind)
        engine->predict(r->posterior, step->choice, 1, r->mean, r->variance);
    step->mean = r->mean[step->choice];
    step->variance = r->variance[step->choice];
    return TVBO_OK;
}

static tvbo_status observe(replication *r, tvbo_step *step, tvbo_error *err)
{
    const tvbo_simulation *simulation = r->simulation;
    double normal = 0;
    tvbo_stream_normals(&r->noise, 1, &normal);
    step->observation =
        step->objective[step->choice] + sqrt(simulation->cell->noise_variance) * normal;
    if (!isfinite(step->observation + step->mean + step->variance))
        return tvbo_fail(err, TVBO_NOT_FINITE, "observation %g, posterior mean %g and variance %g",
                         step->observation, step->mean, step->variance);
    if (step->variance < -0.1 * simulation->model.noise)
        return tvbo_fail(err, TVBO_LOST_PRECISION,
                         "the posterior variance is %g; try engine = dense or more noise",
                         step->variance);
    const double deviation = sqrt(step->variance + simulation->model.noise);
    simulation->engine->observe(r->posterior, step->choice,
                                (step->observation - step->mean) / deviation, deviation);
    return TVBO_OK;
}

static tvbo_status take_step(replication *r, tvbo_step *step, tvbo_error *err)
{
    TVBO_TRY(tvbo_objective_next(&r->objective, &step->objective, err));
    TVBO_TRY(decide(r, step, err));
    return observe(r, step, err);
}

tvbo_status tvbo_replicate(const tvbo_simulation *simulation, size_t index, tvbo_poll poll,
                           const tvbo_rows *rows, size_t row, tvbo_error *err)
{
    tvbo_recorder recorder = tvbo_recorder_start(simulation, rows, row);
    TVBO_SCOPED_ARENA(arena);
    replication r;
    TVBO_TRY(start(&arena, simulation, (uint32_t)index, &r, err));
    for (size_t number = 1; number <= simulation->cell->n; number++) {
        TVBO_TRY(tvbo_yield(poll, err));
        tvbo_step step = {.number = number};
        if (take_step(&r, &step, err) != TVBO_OK)
            return tvbo_add_context(err, "step %zu", number);
        tvbo_recorder_add(&recorder, &step);
    }
    tvbo_recorder_finish(&recorder);
    return TVBO_OK;
}
