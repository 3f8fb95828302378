/* A libFuzzer target for meshes. One that is accepted must keep the promises of space/input.h. */
#include "promises.h"

#include <math.h>

static double squared_area(const tvbo_mesh *mesh, const int32_t *corners)
{
    const double *a = mesh->positions + 3 * (size_t)corners[0];
    const double *b = mesh->positions + 3 * (size_t)corners[1];
    const double *c = mesh->positions + 3 * (size_t)corners[2];
    double sum = 0;
    for (size_t i = 0, j = 2; i < 3; j = i++)
        sum += pow((b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]), 2);
    return sum / 4;
}

static bool has_corner(const int32_t *corners, int32_t vertex)
{
    return corners[0] == vertex || corners[1] == vertex || corners[2] == vertex;
}

static void check_triangles(tvbo_arena *arena, const tvbo_mesh *mesh)
{
    bool *used = TVBO_NEW(arena, bool, mesh->vertices);
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const int32_t *corners = mesh->triangles + 3 * t;
        for (size_t i = 0; i < 3; i++) {
            require((size_t)corners[i] < mesh->vertices);
            used[corners[i]] = true;
        }
        require(isnormal(squared_area(mesh, corners)));
        for (const int32_t *earlier = mesh->triangles; earlier < corners; earlier += 3)
            require(!has_corner(earlier, corners[0]) || !has_corner(earlier, corners[1]) ||
                    !has_corner(earlier, corners[2]));
    }
    require(mesh->triangle_count > 0 && !memchr(used, false, mesh->vertices));
}

/* A vertex's label is the first number that leads to it, and the vertices keep that order. */
static void check_numbering(const tvbo_mesh *mesh, const tvbo_numbering *numbering)
{
    int32_t next = 0;
    for (size_t i = 0; i < numbering->count; i++) {
        require(numbering->vertex_of[i] >= -1 && numbering->vertex_of[i] <= next);
        if (numbering->vertex_of[i] == next)
            require(strtoul(mesh->labels[next++], NULL, 10) == numbering->first + i);
    }
    require((size_t)next == mesh->vertices);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    TVBO_SCOPED_ARENA(arena);
    const tvbo_file file = file_of(&arena, data, size);
    tvbo_mesh mesh;
    tvbo_numbering numbering;
    tvbo_remarks remarks;
    tvbo_error err;
    if (accepted(tvbo_read_mesh(&arena, file, &mesh, &numbering, &remarks, &err), &err)) {
        check_triangles(&arena, &mesh);
        check_numbering(&mesh, &numbering);
    }
    return 0;
}
