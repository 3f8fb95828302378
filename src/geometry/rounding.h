/* What a sparse factor's rounding does to a Laplacian: it errs by ε·reach on each diagonal entry.
 */
#pragma once

#include "geometry/eigenproblem.h"

/* The geometric mean of the diagonal, each entry times its mass if there are `masses`. */
double tvbo_typical_diagonal(const tvbo_symmetric *matrix, const double *masses);

/* ε Σ reach u² for a unit eigenvector u, which a tiny triangle leaves small, though not a thin one.
 * `worst` is the vertex that adds most. */
double tvbo_eigenvalue_error(const tvbo_eigenproblem *problem, const double *vector, size_t *worst);

/* Sets the series' rounding from the constant vector's error, and refuses a vertex whose own error
 * would rival the usual weights. */
tvbo_status tvbo_foresee_rounding(const tvbo_eigenproblem *problem, tvbo_cut cut,
                                  tvbo_series *series, tvbo_error *err);
