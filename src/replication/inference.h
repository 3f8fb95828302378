/* A model with the engine that computes its posterior. */
#pragma once

#include "engine/engine.h"

typedef struct tvbo_inference {
    tvbo_model model;
    const tvbo_engine *engine;
    const void *tables;
} tvbo_inference;

/* Borrows the plan. */
tvbo_status tvbo_inference_create(tvbo_arena *arena, tvbo_model model, const tvbo_engine_plan *plan,
                                  tvbo_inference *inference, tvbo_error *err);

/* Ends a step: fills in the pair's posterior, then observes `value` at its first candidate. */
tvbo_status tvbo_inference_observe(const tvbo_inference *inference, void *state,
                                   tvbo_posterior posterior, tvbo_pair *pair, double value,
                                   tvbo_error *err);
