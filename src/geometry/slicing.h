/* The lowest eigenpairs of a large Laplacian; private to laplacian.c. */
#pragma once

#include "geometry/laplacian.h"

typedef struct tvbo_eigenproblem {
    tvbo_symmetric matrix; /* its first entries are the diagonal */
    double bound;          /* on the eigenvalues */
    const double *masses;
    size_t components;
    const int32_t *component_of;
    bool has_dense_rival; /* so refuse at once what that would do better */
} tvbo_eigenproblem;

/* `series` has no terms yet. */
tvbo_status tvbo_slice_spectrum(tvbo_arena *arena, const tvbo_eigenproblem *problem, tvbo_cut cut,
                                tvbo_series series, tvbo_modes *modes, tvbo_error *err);
