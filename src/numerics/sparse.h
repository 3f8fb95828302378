/* Eigenvalues of a large sparse symmetric matrix A, through factors of A − σI. ARPACK and CHOLMOD
 * enter here alone, and a build may lack them. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

typedef struct tvbo_triplet {
    int32_t row, column;
    double value;
} tvbo_triplet;

/* The entries on and above the diagonal; repeated ones add up. */
typedef struct tvbo_symmetric {
    size_t order, count;
    tvbo_triplet *entries;
} tvbo_symmetric;

typedef struct tvbo_shifted tvbo_shifted;

/* Refuses if the build lacks the libraries, or the factor would be too dense. Sets *shifted
 * whatever it returns; free it. */
tvbo_status tvbo_shifted_create(const tvbo_symmetric *matrix, tvbo_shifted **shifted,
                                tvbo_error *err);
void tvbo_shifted_free(tvbo_shifted **shifted);

/* Factors A − σI, and counts the eigenvalues below σ by its negative pivots. There is no pivoting,
 * so σ must not be a round number, which could be an eigenvalue of a leading block. */
tvbo_status tvbo_shifted_factor(tvbo_shifted *shifted, double sigma, size_t *below,
                                tvbo_error *err);

/* Orthonormal eigenvectors, a row each. */
typedef struct tvbo_eigenpairs {
    size_t count;
    double *values, *vectors;
} tvbo_eigenpairs;

/* Seeks the `wanted` eigenpairs nearest to the last σ among those orthogonal to `known`. It may
 * find fewer, and may pass over some of a set of equal eigenvalues. */
tvbo_status tvbo_shifted_nearest(tvbo_arena *arena, tvbo_shifted *shifted, tvbo_eigenpairs known,
                                 size_t wanted, tvbo_eigenpairs *found, tvbo_error *err);
