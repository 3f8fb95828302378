#include "space/maximum.h"

#include "base/common.h"
#include "numerics/linalg.h"
#include "numerics/random.h"

#include <math.h>

enum { LEAST_DRAWS = 1 << 10, MOST_DRAWS = 1 << 17, VALUES_A_BATCH = 1 << 20 };
static const double RELATIVE_ERROR = 1e-3;

tvbo_status tvbo_expected_maximum(const tvbo_space *space, tvbo_poll poll, double *maximum,
                                  tvbo_error *err)
{
    const size_t count = space->count, m = tvbo_space_features_for(space, 1e-10);
    const size_t batch = tvbo_min(64, 1 + VALUES_A_BATCH / count);
    TVBO_SCOPED_ARENA(scratch);
    double *normals = tvbo_doubles(&scratch, batch * m);
    double *values = tvbo_doubles(&scratch, batch * count);
    TVBO_TRY(tvbo_arena_check(&scratch, err));

    tvbo_stream stream = tvbo_stream_start(0, 0, TVBO_STREAM_EXPECTED_MAXIMUM);
    double draws = 0, sum = 0, squares = 0;
    do {
        tvbo_stream_normals(&stream, batch * m, normals);
        tvbo_multiply(batch, count, m, 1, normals, space->features, 0, values);
        for (double *g = values; g < values + batch * count; g += count) {
            /* −g is as likely as g, so half the range has the same mean, and varies less. */
            const double top = tvbo_largest(count, g);
            cblas_dscal((int)count, -1, g, 1);
            const double half_range = (top + tvbo_largest(count, g)) / 2;
            draws++;
            sum += half_range;
            squares += half_range * half_range;
        }
        TVBO_TRY(tvbo_yield(poll, err));
    } while (draws < LEAST_DRAWS ||
             (draws < MOST_DRAWS && squares - sum * sum / draws > pow(RELATIVE_ERROR * sum, 2)));
    *maximum = sum / draws;
    return TVBO_OK;
}
