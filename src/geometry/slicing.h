/* The lowest eigenpairs of a large Laplacian; private to laplacian.c. */
#pragma once

#include "geometry/eigenproblem.h"

/* `series` has no terms yet. */
tvbo_status tvbo_slice_spectrum(tvbo_arena *arena, const tvbo_eigenproblem *problem, tvbo_cut cut,
                                tvbo_series series, tvbo_modes *modes, tvbo_error *err);
