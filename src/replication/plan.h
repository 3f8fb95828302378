/* The costly decisions about a cell, made once and then shared by every process that runs it. */
#pragma once

#include "engine/engine.h"
#include "objective/sampler.h"
#include "replication/cell.h"

typedef struct tvbo_plan {
    size_t candidates, axes;
    tvbo_engine_plan engine;
    tvbo_sampler_plan sampler;
    double seconds; /* for one replication, from a cost formula */
} tvbo_plan;

/* Refuses a cell that cannot be run accurately within the limits. */
tvbo_status tvbo_plan_create(tvbo_arena *arena, const tvbo_cell *cell, const tvbo_space *space,
                             tvbo_plan *plan, tvbo_error *err);

tvbo_model tvbo_model_of(const tvbo_cell *cell, const tvbo_space *space);

/* The plan as one run of bytes, for another process of the same build. NULL without memory. */
void *tvbo_plan_pack(tvbo_arena *arena, const tvbo_plan *plan, size_t *bytes);

/* The result points into `packed`, which must be aligned as an arena aligns. */
tvbo_plan tvbo_plan_unpack(void *packed);
