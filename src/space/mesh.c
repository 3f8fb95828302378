/* The vertices of a triangle mesh, under the cotangent Laplacian with lumped mass. Each corner adds
 * half its cotangent to the opposite edge, and a third of the area to its own mass. An obtuse
 * corner adds a negative weight, which is right: the matrix stays positive semidefinite. */
#include "geometry/spread.h"
#include "space/vertices.h"

#include <math.h>

static void add_corner(const double *positions, int32_t corner, int32_t next, int32_t last,
                       tvbo_edge *opposite, double *masses)
{
    double a[3], b[3], dot = 0, cross = 0;
    for (int axis = 0; axis < 3; axis++) {
        a[axis] = positions[3 * next + axis] - positions[3 * corner + axis];
        b[axis] = positions[3 * last + axis] - positions[3 * corner + axis];
        dot += a[axis] * b[axis];
    }
    for (int axis = 0; axis < 3; axis++)
        cross = hypot(cross, a[axis] * b[(axis + 1) % 3] - a[(axis + 1) % 3] * b[axis]);
    *opposite = (tvbo_edge){next, last, dot / cross / 2};
    masses[corner] += cross / 6;
}

static tvbo_status spread(const tvbo_vertices *vertices, size_t count, int32_t *chosen,
                          tvbo_error *err)
{
    return tvbo_farthest_points(vertices->laplacian.order, 3, vertices->positions, count, chosen,
                                err);
}

static tvbo_status build(tvbo_arena *arena, const tvbo_settings *settings, tvbo_space *space,
                         tvbo_error *err)
{
    const tvbo_mesh *mesh = tvbo_settings_data(settings, &tvbo_key_file);
    const size_t corners = 3 * mesh->triangle_count;
    double *masses = tvbo_doubles(arena, mesh->vertices);
    tvbo_edge *edges = TVBO_NEW(arena, tvbo_edge, corners);
    TVBO_TRY(tvbo_arena_check(arena, err));
    for (size_t i = 0; i < corners; i++) {
        const int32_t *triangle = mesh->triangles + i / 3 * 3;
        add_corner(mesh->positions, triangle[i % 3], triangle[(i + 1) % 3], triangle[(i + 2) % 3],
                   &edges[i], masses);
    }
    const tvbo_vertices vertices = {.laplacian = {mesh->vertices, corners, edges, masses},
                                    .dimension = 2,
                                    .by_mass = true,
                                    .labels = mesh->labels,
                                    .axes = 3,
                                    .positions = mesh->positions,
                                    .spread = spread};
    TVBO_TRY(tvbo_build_on_vertices(arena, settings, &vertices, space, err));
    if (space->count == mesh->vertices && !tvbo_settings_find(settings, &tvbo_key_points_file)) {
        space->triangle_count = mesh->triangle_count;
        space->triangles = mesh->triangles;
    }
    return TVBO_OK;
}

const tvbo_domain tvbo_domain_mesh = {
    .option = {.name = "mesh",
               .keys = TVBO_KEYS(&tvbo_key_file, TVBO_SERIES_KEYS),
               .complete = tvbo_complete_series},
    .reads = TVBO_READS_MESH,
    .build = build};
