/* A cell made ready to run: everything that its replications share. */
#pragma once

#include "base/clock.h"
#include "replication/fields.h"
#include "replication/inference.h"

typedef struct tvbo_simulation {
    const tvbo_cell *cell;
    const tvbo_space *space; /* the objective's */
    const tvbo_plan *plan;
    tvbo_layout layout;
    int64_t *steps; /* the recorded ones */
    tvbo_sampler sampler;
    tvbo_inference belief;    /* the policy's */
    tvbo_inference noiseless; /* for the paper's lower bound; else empty */
    tvbo_counter counter;
} tvbo_simulation;

/* Borrows the cell, the space and the plan. */
tvbo_status tvbo_simulation_create(tvbo_arena *arena, const tvbo_cell *cell, tvbo_spaces spaces,
                                   const tvbo_plan *plan, tvbo_simulation *simulation,
                                   tvbo_error *err);

/* Runs replication `index` into a row of scope TVBO_REPLICATION. */
tvbo_status tvbo_replicate(const tvbo_simulation *simulation, size_t index, tvbo_poll poll,
                           const tvbo_rows *rows, size_t row, tvbo_error *err);

/* Fills the one row of scope TVBO_SETUP: the floors, and what a trace needs to be replayed.
 * `maximum` keeps the space's E max g from one cell to the next; it starts as NaN. */
tvbo_status tvbo_set_up(const tvbo_simulation *simulation, double *maximum, tvbo_poll poll,
                        const tvbo_rows *rows, tvbo_error *err);
