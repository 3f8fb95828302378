/* Candidates in [0, 1]^d, under a radial kernel of the distance scaled along each axis. */
#include "base/common.h"
#include "numerics/radial.h"
#include "numerics/sobol.h"
#include "space/space.h"

#include <math.h>

enum { DEFAULT_POINTS = 256, MOST_COORDINATES = 1 << 26 };
static const double DEFAULT_LENGTHSCALE = 0.2;

static const tvbo_option grid = {.name = "grid"}, sobol = {.name = "sobol"};
static const tvbo_key lengthscales_key;

const tvbo_key tvbo_key_dimension = {
    .name = "dimension", .type = TVBO_KEY_INTEGER, .least = 1, .most = 1000, .fallback = "1"};
static const tvbo_key points_key = {
    .name = "points", .type = TVBO_KEY_INTEGER, .least = 1, .most = 2e6, .optional = true};
static const tvbo_key layout_key = {
    .name = "layout", .options = TVBO_OPTIONS(&grid, &sobol), .optional = true};
static const tvbo_key kernel_key = {
    .name = "kernel",
    .fallback = "rbf",
    .options = TVBO_OPTIONS(&tvbo_radial_rbf.option, &tvbo_radial_matern.option,
                            &tvbo_radial_rational_quadratic.option)};
static const tvbo_key lengthscale_key = {
    .name = "lengthscale", TVBO_POSITIVE, .optional = true, .rival = &lengthscales_key};
static const tvbo_key lengthscales_key = {.name = "lengthscales",
                                          TVBO_POSITIVE,
                                          .list = true,
                                          .optional = true,
                                          .rival = &lengthscale_key};

static size_t grid_side(size_t count, size_t dimension)
{
    return (size_t)round(pow((double)count, 1 / (double)dimension));
}

static tvbo_status complete(tvbo_arena *arena, tvbo_settings *settings, tvbo_error *err)
{
    (void)arena;
    const size_t d = tvbo_settings_size(settings, &tvbo_key_dimension);
    if (!tvbo_settings_find(settings, &points_key)) {
        if (d > 2)
            return tvbo_refuse(err, tvbo_key_dimension.name,
                               "above dimension 2, give `points` too");
        tvbo_settings_add(settings, (tvbo_value){.key = &points_key, .number = DEFAULT_POINTS});
    }
    if (!tvbo_settings_find(settings, &layout_key))
        tvbo_settings_add(settings,
                          (tvbo_value){.key = &layout_key, .option = d > 2 ? &sobol : &grid});

    const tvbo_value *per_axis = tvbo_settings_find(settings, &lengthscales_key);
    if (per_axis && per_axis->count != d)
        return tvbo_refuse(err, lengthscales_key.name,
                           "expected %zu values, one for each axis, not %zu", d, per_axis->count);
    if (!per_axis && !tvbo_settings_find(settings, &lengthscale_key))
        tvbo_settings_add(settings,
                          (tvbo_value){.key = &lengthscale_key, .number = DEFAULT_LENGTHSCALE});

    const size_t count = tvbo_settings_size(settings, &points_key),
                 side = count == 1 ? 1 : tvbo_max(2, grid_side(count, d));
    const double nearest = pow((double)side, (double)d);
    if (tvbo_settings_option(settings, &layout_key) == &grid && nearest != (double)count)
        return tvbo_refuse(
            err, points_key.name,
            "a grid in dimension %zu needs a perfect power, such as %zu^%zu = %.10g, "
            "not %zu; or set layout = sobol",
            d, side, d, nearest, count);
    if (count * d > MOST_COORDINATES)
        return tvbo_refuse(err, points_key.name, "points × dimension is %zu; the limit is %d",
                           count * d, MOST_COORDINATES);
    return TVBO_OK;
}

/* Both ends are included and the last axis runs fastest. A single point is the centre. */
static void fill_grid(size_t count, size_t dimension, double *points)
{
    const size_t side = grid_side(count, dimension);
    for (size_t i = 0; i < count; i++)
        for (size_t axis = dimension, rest = i; axis-- > 0; rest /= side)
            points[i * dimension + axis] =
                side == 1 ? 0.5 : (double)(rest % side) / (double)(side - 1);
}

typedef struct cube {
    const tvbo_settings *settings;
    const tvbo_radial *kernel;
    const double *inverse_lengthscales;
} cube;

static void covariances(const tvbo_space *space, size_t candidate, size_t count,
                        const int32_t *others, double *row)
{
    const cube *geometry = space->geometry;
    const size_t d = space->axes;
    const double *origin = space->points + candidate * d;
    for (size_t i = 0; i < count; i++) {
        const size_t x = others ? (size_t)others[i] : i;
        double square = 0;
        for (size_t axis = 0; axis < d; axis++) {
            const double gap =
                (space->points[x * d + axis] - origin[axis]) * geometry->inverse_lengthscales[axis];
            square += gap * gap;
        }
        row[i] = sqrt(square);
    }
    geometry->kernel->correlate(geometry->settings, count, row);
}

static tvbo_status build(tvbo_arena *arena, const tvbo_settings *settings, tvbo_space *space,
                         tvbo_error *err)
{
    const size_t count = tvbo_settings_size(settings, &points_key);
    const size_t d = tvbo_settings_size(settings, &tvbo_key_dimension);
    double *inverse = tvbo_doubles(arena, d);
    const cube geometry = {.settings = settings,
                           .kernel =
                               (const tvbo_radial *)tvbo_settings_option(settings, &kernel_key),
                           .inverse_lengthscales = inverse};
    *space = (tvbo_space){.count = count,
                          .axes = d,
                          .points = tvbo_doubles(arena, count * d),
                          .variances = tvbo_doubles(arena, count),
                          .covariances = covariances,
                          .geometry = tvbo_arena_copy(arena, &geometry, sizeof geometry)};
    TVBO_TRY(tvbo_arena_check(arena, err));

    const tvbo_value *per_axis = tvbo_settings_find(settings, &lengthscales_key);
    for (size_t axis = 0; axis < d; axis++)
        inverse[axis] = 1 / (per_axis ? per_axis->list[axis]
                                      : tvbo_settings_number(settings, &lengthscale_key));
    for (size_t x = 0; x < count; x++)
        space->variances[x] = 1;
    if (tvbo_settings_option(settings, &layout_key) == &sobol)
        return tvbo_sobol(count, d, space->points, err);
    fill_grid(count, d, space->points);
    return TVBO_OK;
}

const tvbo_domain tvbo_domain_cube = {
    .option = {.name = "cube",
               .keys = TVBO_KEYS(&tvbo_key_dimension, &points_key, &layout_key, &kernel_key,
                                 &lengthscale_key, &lengthscales_key),
               .complete = complete},
    .build = build};
