/* A posterior over the weights g of the spatial features, f(x) = φ(x)ᵀg. */
#pragma once

#include "engine/engine.h"

typedef struct tvbo_weights {
    const tvbo_space *space;
    size_t m;
    double *mean;      /* E g */
    double *explained; /* m × m: I − Cov g */
    double *work;
} tvbo_weights;

/* Check the arena afterwards. */
tvbo_weights tvbo_weights_create(tvbo_arena *arena, const tvbo_space *space, size_t m);

/* Conditions on `count` innovations. Row l of `cross` is the covariance of g with innovation l. */
void tvbo_weights_condition(tvbo_weights *weights, size_t count, const double *cross, size_t stride,
                            const double *innovations);

/* mean(x) = φᵀ E g and variance(x) = k_S(x, x) − φᵀ explained φ, as tvbo_engine.predict. */
void tvbo_weights_predict(const tvbo_weights *weights, double *mean, double *variance);

/* As tvbo_engine.compare. */
void tvbo_weights_compare(const tvbo_weights *weights, tvbo_pair *pair);

/* Operations in tvbo_weights_predict at each step. */
double tvbo_weights_flops(const tvbo_model *model, size_t m);
