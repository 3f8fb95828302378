/* One replication: at each step the policy picks a candidate from the posterior, and observes it.
 */
#include "numerics/linalg.h"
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
    void *belief, *noiseless; /* the engines' states; the second may be NULL */
    double *mean, *variance;
    int32_t *choices; /* up to the horizon; NULL unless eigenvalues are counted */
} replication;

static void *start_engine(tvbo_arena *arena, const tvbo_inference *inference)
{
    return inference->engine ? inference->engine->start(arena, inference->tables) : NULL;
}

static tvbo_status start(tvbo_arena *arena, const tvbo_simulation *simulation, uint32_t index,
                         replication *r, tvbo_error *err)
{
    const tvbo_cell *cell = simulation->cell;
    const tvbo_space *space = simulation->belief.model.space;
    *r = (replication){.simulation = simulation,
                       .acquisition = tvbo_acquisition_of(cell->policy),
                       .noise = tvbo_stream_start(cell->seed, index, TVBO_STREAM_NOISE),
                       .belief = start_engine(arena, &simulation->belief),
                       .noiseless = start_engine(arena, &simulation->noiseless),
                       .mean = tvbo_doubles(arena, space->count),
                       .variance = tvbo_doubles(arena, space->count)};
    if (cell->measures & TVBO_MEASURE_COUNT)
        r->choices = TVBO_NEW(arena, int32_t, tvbo_horizon(cell->n));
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

static tvbo_status take_step(replication *r, tvbo_step *step, tvbo_error *err)
{
    const tvbo_simulation *simulation = r->simulation;
    const tvbo_inference *belief = &simulation->belief;
    const size_t count = belief->model.space->count;
    TVBO_TRY(tvbo_objective_next(&r->objective, &step->objective, err));
    belief->engine->begin(r->belief);
    if (!belief->model.blind)
        belief->engine->predict(r->belief, r->mean, r->variance);
    r->decision.step = step->number;
    const size_t choice = r->acquisition->choose(&r->decision);
    const size_t best = tvbo_index_of_largest(count, step->objective);
    if (choice >= count || best >= count)
        return tvbo_fail(err, TVBO_NOT_FINITE, "no candidate's %s is a number",
                         best < count ? "score" : "value");
    if (r->choices)
        r->choices[step->number - 1] = (int32_t)choice;

    double normal = 0;
    tvbo_stream_normals(&r->noise, 1, &normal);
    step->observation = step->objective[choice] + sqrt(simulation->cell->noise_variance) * normal;
    step->posterior = step->noiseless = (tvbo_pair){.candidate = {choice, best}};
    TVBO_TRY(tvbo_inference_observe(belief, r->belief, &step->posterior, step->observation, err));
    if (!r->noiseless)
        return TVBO_OK;
    simulation->noiseless.engine->begin(r->noiseless);
    return tvbo_inference_observe(&simulation->noiseless, r->noiseless, &step->noiseless,
                                  step->objective[choice], err);
}

static tvbo_status count_eigenvalues(const replication *r, tvbo_poll poll, int32_t *recorded,
                                     tvbo_error *err)
{
    const tvbo_simulation *simulation = r->simulation;
    const double *interval = simulation->cell->interval;
    TVBO_SCOPED_ARENA(scratch);
    int32_t *counts = TVBO_NEW(&scratch, int32_t, simulation->counter.horizon);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    TVBO_TRY(tvbo_count_eigenvalues(&simulation->counter, r->choices, interval[0], interval[1],
                                    poll, counts, err));
    for (size_t k = 0; k < simulation->layout.extent[TVBO_AXIS_STEP]; k++)
        recorded[k] = counts[simulation->steps[k] - 1];
    return TVBO_OK;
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
    if (r.choices)
        TVBO_TRY(count_eigenvalues(&r, poll, tvbo_row(rows, TVBO_COUNT, row), err));
    tvbo_recorder_finish(&recorder);
    return TVBO_OK;
}
