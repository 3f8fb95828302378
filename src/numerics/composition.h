/* Realizations of sums and products of kernels. Neither sets the errors. */
#pragma once

#include "numerics/realization.h"

/* sum += weight · term. The sum may start as {0}. */
tvbo_status tvbo_realization_add(tvbo_arena *arena, tvbo_realization *sum, double weight,
                                 const tvbo_realization *term, tvbo_error *err);

/* product *= factor, with a block for each pair of blocks. */
tvbo_status tvbo_realization_multiply(tvbo_arena *arena, tvbo_realization *product,
                                      const tvbo_realization *factor, tvbo_error *err);
