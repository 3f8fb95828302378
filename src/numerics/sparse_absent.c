/* Stands in for sparse.c in a build without ARPACK and CHOLMOD. */
#include "numerics/sparse.h"

static tvbo_status refuse(tvbo_error *err)
{
    return tvbo_refuse(err, "",
                       "this build lacks ARPACK and CHOLMOD; install them and build again");
}

tvbo_status tvbo_shifted_create(const tvbo_symmetric *matrix, tvbo_shifted **shifted,
                                tvbo_error *err)
{
    (void)matrix;
    *shifted = NULL;
    return refuse(err);
}

void tvbo_shifted_free(tvbo_shifted **shifted)
{
    (void)shifted;
}

tvbo_status tvbo_shifted_factor(tvbo_shifted *shifted, double sigma, size_t *below, tvbo_error *err)
{
    (void)shifted, (void)sigma;
    *below = 0;
    return refuse(err);
}

tvbo_status tvbo_shifted_nearest(tvbo_arena *arena, tvbo_shifted *shifted, tvbo_eigenpairs known,
                                 size_t wanted, tvbo_eigenpairs *found, tvbo_error *err)
{
    (void)arena, (void)shifted, (void)known, (void)wanted, (void)found;
    return refuse(err);
}
