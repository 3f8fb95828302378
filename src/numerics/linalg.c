#include "numerics/linalg.h"

#include "base/common.h"

#include <lapacke.h>
#include <math.h>

TVBO_VECTORIZED static double largest(size_t count, const double *values)
{
    double best = -INFINITY;
#pragma omp simd reduction(max : best)
    for (size_t i = 0; i < count; i++)
        best = values[i] > best ? values[i] : best;
    return best;
}

double tvbo_largest(size_t count, const double *values)
{
    return largest(count, values);
}

size_t tvbo_index_of_largest(size_t count, const double *values)
{
    const double best = largest(count, values);
    size_t index = 0;
    while (index < count && values[index] != best)
        index++;
    return index;
}

tvbo_status tvbo_lapack_status(int info, const char *routine, tvbo_error *err)
{
    if (info == LAPACK_WORK_MEMORY_ERROR || info == LAPACK_TRANSPOSE_MEMORY_ERROR)
        return tvbo_fail(err, TVBO_OUT_OF_MEMORY, "out of memory in %s", routine);
    if (info != 0)
        return tvbo_fail(err, TVBO_LOST_PRECISION, "%s failed with info = %d", routine, info);
    return TVBO_OK;
}
