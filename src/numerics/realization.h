/* A stationary kernel as a linear system: k(j) = cᵀ A^(j−1) b at lags j ≥ 1, and k(0) = 1. */
#pragma once

#include "base/arena.h"

/* Steps are taken this many at a time, so that the work falls to matrix products. */
#define TVBO_BLOCK ((size_t)32)

typedef struct tvbo_realization {
    size_t order;  /* p; 0 stands for no realization */
    size_t blocks; /* on the diagonal of A */
    size_t *sizes;
    /* The blocks in turn, each by rows. The precision is extended since rounding here shifts the
     * poles, and that error grows with every step. */
    long double *a;
    double *b, *c;
    double largest_error; /* against the kernel, over the lags of the run */
    double error_norm;    /* the root of the sum of the squared errors */
} tvbo_realization;

/* Zeroed storage for blocks of the given sizes. */
tvbo_status tvbo_realization_create(tvbo_arena *arena, size_t blocks, const size_t *sizes,
                                    tvbo_realization *realization, tvbo_error *err);

/* The length of `a`. */
size_t tvbo_realization_entries(const tvbo_realization *realization);

/* Writes the block for the pole x + iy, of size 1 (y = 0) or 2, and returns the entry after it. */
long double *tvbo_write_pole(long double *block, size_t size, long double x, long double y);

/* What is needed to take TVBO_BLOCK = B steps at once. */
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

enum { TVBO_JUMP_PANEL = 256 };

/* X ← A^B X for each of `count` consecutive p × columns matrices.
 * `work` holds p · TVBO_JUMP_PANEL values. */
void tvbo_propagator_jump(const tvbo_propagator *propagator, size_t count, size_t columns,
                          double *x, double *work);

/* S ← Ā^B S (Ā^B)ᵀ for Ā = A ⊗ I_m and S of order pm. */
void tvbo_propagator_jump_covariance(const tvbo_propagator *propagator, size_t m, double *s,
                                     double *work);

/* Row l of `gains` (B × pm) comes as h_l = S (readout_l ⊗ φ_l), for `features` φ of B × m. It
 * leaves as row l of L⁻¹ [impulse ⊗ φ − Ā^B h], where `factor` is the block's L: what each of the
 * block's innovations says of the state at its end. */
void tvbo_propagator_gains(const tvbo_propagator *propagator, size_t m, const double *features,
                           const double *factor, double *gains, double *work);
