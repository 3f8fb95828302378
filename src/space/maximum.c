/* With many candidates, most of the variance is already in the maximum over a sample of them. That
 * is estimated from many cheap draws, and what the others add to it from few. */
#include "space/maximum.h"

#include "base/common.h"
#include "numerics/linalg.h"
#include "numerics/random.h"

#include <math.h>

enum { LEAST_DRAWS = 1 << 10, MOST_DRAWS = 1 << 17, VALUES_A_BATCH = 1 << 21, SAMPLE = 512 };
static const double RELATIVE_ERROR = 1e-3;

typedef struct candidates {
    size_t count;
    const double *features; /* m × count */
} candidates;

/* −g is as likely as g, so half the range has the mean of the maximum, and varies less. */
static void add_half_ranges(candidates set, size_t m, size_t draws, const double *normals,
                            double sign, double *values, double *sums)
{
    if (set.count == 0)
        return;
    tvbo_multiply(draws, set.count, m, 1, normals, set.features, 0, values);
    for (size_t draw = 0; draw < draws; draw++) {
        double *g = values + draw * set.count;
        const double top = tvbo_largest(set.count, g);
        cblas_dscal((int)set.count, -1, g, 1);
        sums[draw] += sign * (top + tvbo_largest(set.count, g)) / 2;
    }
}

/* Adds E (max over `set` − max over `subset`) to the total. The subset may be empty. */
static tvbo_status add_level(candidates set, candidates subset, size_t m, tvbo_stream *stream,
                             tvbo_poll poll, double *total, tvbo_error *err)
{
    enum { MOST_BATCH = 64 };
    const size_t batch = tvbo_min(MOST_BATCH, 8 + VALUES_A_BATCH / set.count);
    TVBO_SCOPED_ARENA(scratch);
    double *normals = tvbo_doubles(&scratch, batch * m),
           *values = tvbo_doubles(&scratch, batch * set.count);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    double draws = 0, sum = 0, squares = 0;
    do {
        TVBO_TRY(tvbo_yield(poll, err));
        double gains[MOST_BATCH] = {0};
        tvbo_stream_normals(stream, batch * m, normals);
        add_half_ranges(set, m, batch, normals, 1, values, gains);
        add_half_ranges(subset, m, batch, normals, -1, values, gains);
        draws += (double)batch;
        for (size_t draw = 0; draw < batch; draw++) {
            sum += gains[draw];
            squares += gains[draw] * gains[draw];
        }
    } while (draws < LEAST_DRAWS ||
             (draws < MOST_DRAWS &&
              squares - sum * sum / draws > pow(RELATIVE_ERROR * (sum + draws * *total), 2)));
    *total += sum / draws;
    return TVBO_OK;
}

tvbo_status tvbo_expected_maximum(const tvbo_space *space, tvbo_poll poll, double *maximum,
                                  tvbo_error *err)
{
    const size_t m = tvbo_space_features_for(space, 1e-10);
    tvbo_stream stream = tvbo_stream_start(0, 0, TVBO_STREAM_EXPECTED_MAXIMUM);
    TVBO_SCOPED_ARENA(scratch);
    candidates sample = {0};
    double total = 0;
    if (space->count > (size_t)8 * SAMPLE) {
        double *features = tvbo_doubles(&scratch, m * SAMPLE);
        TVBO_TRY(tvbo_arena_check(&scratch, err));
        for (size_t i = 0; i < SAMPLE; i++)
            cblas_dcopy((int)m, space->features + tvbo_stream_index(&stream, space->count),
                        (int)space->count, features + i, SAMPLE);
        sample = (candidates){SAMPLE, features};
        TVBO_TRY(add_level(sample, (candidates){0}, m, &stream, poll, &total, err));
    }
    TVBO_TRY(add_level((candidates){space->count, space->features}, sample, m, &stream, poll,
                       &total, err));
    *maximum = total;
    return TVBO_OK;
}
