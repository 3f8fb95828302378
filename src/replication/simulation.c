#include "replication/simulation.h"

tvbo_status tvbo_simulation_create(tvbo_arena *arena, const tvbo_cell *cell, tvbo_spaces spaces,
                                   const tvbo_plan *plan, tvbo_simulation *simulation,
                                   tvbo_error *err)
{
    const tvbo_space *space = spaces.truth;
    *simulation = (tvbo_simulation){
        .cell = cell, .space = space, .plan = plan, .layout = tvbo_layout_of(cell, plan)};
    simulation->steps = TVBO_NEW(arena, int64_t, simulation->layout.extent[TVBO_AXIS_STEP]);
    TVBO_TRY(tvbo_arena_check(arena, err));
    tvbo_recorded_steps(cell, simulation->steps);
    TVBO_TRY(tvbo_inference_create(arena, tvbo_model_of(cell, spaces.model), &plan->engine,
                                   &simulation->belief, err));
    if (cell->measures & TVBO_MEASURE_PAPER_BOUND)
        TVBO_TRY(tvbo_inference_create(arena, tvbo_noiseless_model_of(cell, space),
                                       &plan->noiseless, &simulation->noiseless, err));
    if (cell->measures & TVBO_MEASURE_COUNT)
        TVBO_TRY(tvbo_counter_create(arena, &plan->count, space, cell->time, cell->delta, cell->n,
                                     &simulation->counter, err));
    return tvbo_sampler_create(arena, &plan->sampler, cell->time, cell->delta, &simulation->sampler,
                               err);
}
