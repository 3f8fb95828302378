#include "replication/simulation.h"

tvbo_status tvbo_simulation_create(tvbo_arena *arena, const tvbo_cell *cell,
                                   const tvbo_space *space, const tvbo_plan *plan,
                                   tvbo_simulation *simulation, tvbo_error *err)
{
    *simulation = (tvbo_simulation){.cell = cell,
                                    .model = tvbo_model_of(cell, space),
                                    .layout = tvbo_layout_of(cell, plan),
                                    .engine = tvbo_engine_of(&plan->engine)};
    simulation->steps = TVBO_NEW(arena, int64_t, simulation->layout.extent[TVBO_AXIS_STEP]);
    TVBO_TRY(tvbo_arena_check(arena, err));
    tvbo_recorded_steps(cell, simulation->steps);
    TVBO_TRY(simulation->engine->prepare(arena, &simulation->model, &plan->engine,
                                         &simulation->engine_tables, err));
    return tvbo_sampler_create(arena, &plan->sampler, cell->time, cell->delta, &simulation->sampler,
                               err);
}
