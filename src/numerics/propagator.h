/* What is needed to take TVBO_BLOCK = B steps of a realization at once. */
#pragma once

#include "numerics/realization.h"

typedef struct tvbo_propagator {
    size_t order, blocks;
    const size_t *sizes;
    double *jump;    /* A^B, stored as A is */
    double *readout; /* B × p: row j is cᵀ A^j */
    double *impulse; /* B × p: row j is A^(B−1−j) b, the trace of step j at the block's end */
    double lags[TVBO_BLOCK];
} tvbo_propagator;

/* Borrows the realization's sizes. */
tvbo_status tvbo_propagator_create(tvbo_arena *arena, const tvbo_realization *realization,
                                   tvbo_propagator *propagator, tvbo_error *err);

/* Below, `work` holds p · TVBO_JUMP_PANEL values, and Ā = A ⊗ I_m. */
enum { TVBO_JUMP_PANEL = 256 };

/* X ← A^B X, for X of p × columns. */
void tvbo_propagator_jump(const tvbo_propagator *propagator, size_t columns, double *x,
                          double *work);

/* Applies Ā^B to pm of the rows of a square matrix, from `offset` on, and to those of its columns.
 */
void tvbo_propagator_jump_covariance(const tvbo_propagator *propagator, size_t m, size_t offset,
                                     size_t order, double *s, double *work);

/* Row l of `gains` (B × pm) comes as h_l = S (readout_l ⊗ φ_l), for `features` φ of B × m. It
 * leaves as impulse_l ⊗ φ_l − Ā^B h_l. Solved by the block's Cholesky factor, that is what each of
 * its innovations says of the state at its end. */
void tvbo_propagator_gains(const tvbo_propagator *propagator, size_t m, const double *features,
                           size_t feature_stride, double *gains, size_t stride, double *work);
