/* Climbers start from the peaks of a sample, from the best candidate and from the last summit.
 *
 * An expansion's centres are so close that no hill lies between them, and they are its sample. Of
 * any other function nothing is known, and it may have more hills than any sample has points. So
 * it is also searched along a line parallel to each axis in turn, until none leads higher: first
 * from the sample's best point, and again if a climber then ends above that. */
#include "objective/summit.h"

#include "base/common.h"
#include "numerics/climb.h"
#include "numerics/costs.h"
#include "numerics/linalg.h"
#include "numerics/sobol.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum {
    SAMPLE = 2048,
    LINE = 512,
    PEAKS = 12,
    LINE_PEAKS = 3,
    CLIMBERS = PEAKS + 2,
    MOST_SWEEPS = 20
};
static const double HILL_LENGTHSCALES = 0.35; /* Two hills of a draw are seldom closer. */
static const double DIFFERENCE_STEP = 1e-6;
static const double NEARBY =
    1.0 / 32; /* Within this, each line is searched again, for fine ripples. */
/* A climb stops at a gain of this share of the sample's range. An expansion rounds far more than a
 * formula, since its kernels nearly cancel. */
static const double FORMULA_TOLERANCE = 1e-14, EXPANSION_TOLERANCE = 1e-10;

struct tvbo_scout {
    tvbo_objective *objective;
    const tvbo_source *source;
    size_t axes, count; /* of the sample */
    const double *sample;
    tvbo_climb climb, along_line;
    double tolerance;
    double *last;            /* the place of the last summit found */
    double *points, *values; /* workspace */
};

double tvbo_summit_seconds(const tvbo_space *space)
{
    const double m = (double)space->rank;
    return tvbo_stream_seconds(m * m) +
           TVBO_PROBES_AN_AXIS * (double)space->axes *
               (TVBO_CLIMBING_SECONDS + m * tvbo_centre_seconds(space));
}

double tvbo_summit_evaluations(size_t axes)
{
    return SAMPLE + TVBO_SUMMIT_SWEEPS * 2 * LINE * (double)axes;
}

tvbo_status tvbo_scout_create(tvbo_arena *arena, tvbo_objective *objective, tvbo_scout **scout,
                              tvbo_error *err)
{
    const tvbo_space *space = objective->problem->truth.space;
    const tvbo_source *source = tvbo_source_of(objective->problem->settings);
    const size_t d = space->axes,
                 count = source->expand ? space->rank : SAMPLE + tvbo_corner_count(d),
                 batch = source->expand ? 0 : tvbo_max(LINE, CLIMBERS * (2 * d + 1));
    double *sample = source->expand ? space->pivots : tvbo_doubles(arena, count * d);
    const tvbo_scout s = {.objective = objective,
                          .source = source,
                          .axes = d,
                          .count = count,
                          .sample = sample,
                          .climb = tvbo_climb_create(arena, d, CLIMBERS, count),
                          .along_line = tvbo_climb_create(arena, d, LINE_PEAKS, LINE),
                          .last = tvbo_arena_copy(arena, space->points, d * sizeof(double)),
                          .points = tvbo_doubles(arena, batch * d),
                          .values = tvbo_doubles(arena, tvbo_max(count, batch))};
    *scout = tvbo_arena_copy(arena, &s, sizeof s);
    TVBO_TRY(tvbo_arena_check(arena, err));
    if (source->expand) {
        const tvbo_cube_kernel *kernel = space->geometry;
        for (size_t a = 0; a < d; a++)
            s.climb.widths[a] = HILL_LENGTHSCALES / fmax(2, kernel->inverse_lengthscales[a]);
        return TVBO_OK;
    }
    tvbo_list_corners(d, sample + SAMPLE * d);
    return tvbo_sobol(SAMPLE, d, sample, err);
}

static tvbo_status evaluate(const tvbo_scout *s, size_t count, const double *points, double *values,
                            tvbo_error *err)
{
    if (!s->source->expand)
        return s->source->evaluate_at(s->objective, count, points, values, err);
    tvbo_expansion_probe(s->source->expand(s->objective),
                         &(tvbo_probe){.count = count, .points = points, .mean = values});
    return TVBO_OK;
}

tvbo_status tvbo_scout_value(tvbo_scout *s, const double *point, double *value, tvbo_error *err)
{
    return evaluate(s, 1, point, value, err);
}

/* Each point is followed by two neighbours along each axis, which stay inside the cube. */
static tvbo_status by_differences(const tvbo_scout *s, size_t count, const double *points,
                                  double *values, double *slopes, tvbo_error *err)
{
    const size_t d = s->axes, group = 2 * d + 1;
    for (size_t i = 0; i < count * group; i++) {
        double *point = memcpy(s->points + i * d, points + i / group * d, d * sizeof *points);
        const size_t k = i % group;
        if (k > 0)
            point[(k - 1) / 2] = k % 2 ? fmax(0, point[(k - 1) / 2] - DIFFERENCE_STEP)
                                       : fmin(1, point[(k - 1) / 2] + DIFFERENCE_STEP);
    }
    TVBO_TRY(evaluate(s, count * group, s->points, s->values, err));
    for (size_t x = 0; x < count; x++) {
        values[x] = s->values[x * group];
        for (size_t a = 0, i = x * group + 1; a < d; a++, i += 2)
            slopes[x * d + a] = (s->values[i + 1] - s->values[i]) /
                                (s->points[(i + 1) * d + a] - s->points[i * d + a]);
    }
    return TVBO_OK;
}

static tvbo_status landscape(void *context, size_t count, const double *points, double *values,
                             double *slopes, tvbo_error *err)
{
    const tvbo_scout *s = context;
    if (!s->source->expand)
        return by_differences(s, count, points, values, slopes, err);
    tvbo_expansion_probe(
        s->source->expand(s->objective),
        &(tvbo_probe){.count = count, .points = points, .mean = values, .mean_slopes = slopes});
    return TVBO_OK;
}

static tvbo_status run(tvbo_scout *s, tvbo_climb *climb, double *summit, tvbo_error *err)
{
    return tvbo_climb_run(climb, landscape, s, s->tolerance, summit + 1, summit, err);
}

/* At its own centres, an expansion's φ are the columns of its factor. */
static tvbo_status take_sample(tvbo_scout *s, tvbo_error *err)
{
    if (s->source->expand) {
        const tvbo_expansion *f = s->source->expand(s->objective);
        memcpy(s->values, f->weights, s->count * sizeof *s->values);
        cblas_dtrmv(CblasRowMajor, CblasUpper, CblasTrans, CblasNonUnit, (int)s->count, f->factor,
                    (int)f->stride, s->values, 1);
    } else {
        TVBO_TRY(evaluate(s, s->count, s->sample, s->values, err));
    }
    double low = 0, high = 0;
    gsl_stats_minmax(&low, &high, s->values, 1, s->count);
    s->tolerance = (s->source->expand ? EXPANSION_TOLERANCE : FORMULA_TOLERANCE) * (high - low);
    return TVBO_OK;
}

/* Searches along an axis, up to `reach` from the summit. */
static tvbo_status search_line(tvbo_scout *s, size_t axis, double reach, double *summit,
                               tvbo_error *err)
{
    const size_t d = s->axes;
    const double low = fmax(0, summit[1 + axis] - reach), high = fmin(1, summit[1 + axis] + reach);
    for (size_t a = 0; a < d; a++)
        s->along_line.widths[a] = 1.5 * (high - low) / LINE;
    for (size_t i = 0; i < LINE; i++) {
        memcpy(s->points + i * d, summit + 1, d * sizeof *summit);
        s->points[i * d + axis] = fmin(high, low + (high - low) * (double)i / (LINE - 1));
    }
    TVBO_TRY(evaluate(s, LINE, s->points, s->values, err));
    tvbo_climb_from_peaks(&s->along_line, LINE_PEAKS, LINE, s->points, s->values);
    return run(s, &s->along_line, summit, err);
}

/* Tells whether the summit has gained more than a last few digits. */
static bool has_risen(const tvbo_scout *s, double before, const double *summit)
{
    return *summit > before + 1e4 * s->tolerance;
}

static tvbo_status search_lines(tvbo_scout *s, double *summit, tvbo_error *err)
{
    const size_t d = s->axes;
    if (s->source->expand)
        return TVBO_OK;
    for (size_t line = 0, in_vain = 0; in_vain < d && line < MOST_SWEEPS * d; line++) {
        const double before = *summit;
        TVBO_TRY(search_line(s, line % d, 1, summit, err));
        TVBO_TRY(search_line(s, line % d, NEARBY, summit, err));
        in_vain = has_risen(s, before, summit) ? 0 : in_vain + 1;
    }
    return TVBO_OK;
}

tvbo_status tvbo_find_summit(tvbo_scout *s, double *summit, tvbo_error *err)
{
    const tvbo_space *space = s->objective->problem->truth.space;
    const size_t d = s->axes, best = tvbo_index_of_largest(space->count, s->objective->values);
    if (best == space->count)
        return tvbo_fail(err, TVBO_NOT_FINITE, "no candidate's value is a number");
    const double *candidate = space->points + best * d;
    TVBO_TRY(take_sample(s, err));
    tvbo_climb_from(&s->climb, candidate);
    tvbo_climb_from(&s->climb, s->last);
    tvbo_climb_from_peaks(&s->climb, PEAKS, s->count, s->sample, s->values);
    const size_t top = tvbo_index_of_largest(s->count, s->values);
    if (top == s->count)
        return tvbo_fail(err, TVBO_NOT_FINITE, "the objective is not a number anywhere");
    *summit = s->values[top];
    memcpy(summit + 1, s->sample + top * d, d * sizeof *summit);
    TVBO_TRY(search_lines(s, summit, err));
    const double before = *summit;
    TVBO_TRY(run(s, &s->climb, summit, err));
    if (has_risen(s, before, summit))
        TVBO_TRY(search_lines(s, summit, err));
    memcpy(s->last, summit + 1, d * sizeof *summit);
    return TVBO_OK;
}

tvbo_status tvbo_raise_summit(tvbo_scout *s, const double *point, double *summit, tvbo_error *err)
{
    tvbo_climb_from(&s->climb, point);
    return run(s, &s->climb, summit, err);
}
