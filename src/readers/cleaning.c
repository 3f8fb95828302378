/* Makes a surface fit for the cotangent Laplacian, which divides by areas and by masses. */
#include "readers/dictionary.h"
#include "readers/labels.h"
#include "readers/remarks.h"
#include "readers/surface.h"

#include <math.h>
#include <string.h>

static const double LEAST_AREA_SHARE = 1e-12; /* of the longest side's square */
static const double LEAST_SIDE = TVBO_LEAST_EXTENT * TVBO_LEAST_EXTENT;

/* Vertices keep the file's indices until the end. */
typedef struct cleaning {
    size_t vertices, triangle_count;
    const double (*positions)[3];
    int32_t (*triangles)[3];
    int32_t *first_equal; /* the first vertex with the same position */
    bool *used;
    tvbo_remarks *remarks;
} cleaning;

static tvbo_status check_extent(const cleaning *c, tvbo_error *err)
{
    double extent = 0;
    for (size_t v = 0; v < c->vertices; v++)
        for (size_t axis = 0; axis < 3; axis++)
            extent = fmax(extent, fabs(c->positions[v][axis] - c->positions[0][axis]));
    if (extent < TVBO_LEAST_EXTENT)
        return tvbo_refuse(err, "", "the mesh is %g across, and the least is %g; scale it up",
                           extent, TVBO_LEAST_EXTENT);
    return TVBO_OK;
}

static double norm(double x, double y, double z)
{
    return sqrt(x * x + y * y + z * z);
}

static bool is_degenerate(const cleaning *c, const int32_t corners[3])
{
    double sides[3][3], longest = 0;
    for (size_t i = 0; i < 3; i++) {
        for (size_t axis = 0; axis < 3; axis++)
            sides[i][axis] =
                c->positions[corners[(i + 1) % 3]][axis] - c->positions[corners[i]][axis];
        longest = fmax(longest, norm(sides[i][0], sides[i][1], sides[i][2]));
    }
    const double *a = sides[0], *b = sides[1];
    const double area =
        norm(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]) / 2;
    return longest < LEAST_SIDE || area < LEAST_AREA_SHARE * longest * longest;
}

static void sort_corners(const int32_t corners[3], int32_t sorted[3])
{
    for (size_t i = 0; i < 3; i++) /* they differ, so each has a rank of its own */
        sorted[(corners[i] > corners[(i + 1) % 3]) + (corners[i] > corners[(i + 2) % 3])] =
            corners[i];
}

static tvbo_status drop_triangles(cleaning *c, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    tvbo_dictionary seen = tvbo_dictionary_start(&scratch);
    size_t kept = 0, degenerate = 0;
    for (size_t t = 0; t < c->triangle_count; t++) {
        int32_t corners[3], sorted[3], number = 0;
        for (size_t i = 0; i < 3; i++)
            corners[i] = c->first_equal[c->triangles[t][i]];
        if (is_degenerate(c, corners)) {
            degenerate++;
            continue;
        }
        sort_corners(corners, sorted);
        TVBO_TRY(tvbo_dictionary_add(&seen, sorted, sizeof sorted, &number, err));
        if ((size_t)number == kept)
            memcpy(c->triangles[kept++], corners, sizeof corners);
        c->used[corners[0]] = c->used[corners[1]] = c->used[corners[2]] = true;
    }
    tvbo_remark_count(c->remarks, "degenerate triangles dropped", degenerate);
    tvbo_remark_count(c->remarks, "repeated triangles dropped",
                      c->triangle_count - degenerate - kept);
    c->triangle_count = kept;
    return kept > 0 ? TVBO_OK : tvbo_refuse(err, "", "every triangle is degenerate");
}

/* Numbers the used vertices, and lists each one's index in the file in `origins`. */
static size_t renumber(const cleaning *c, int32_t *vertex_of, int32_t *origins)
{
    size_t kept = 0, stray = 0;
    for (size_t v = 0; v < c->vertices; v++) {
        if (c->used[v]) {
            origins[kept] = (int32_t)v;
            vertex_of[v] = (int32_t)kept++;
        } else if ((size_t)c->first_equal[v] < v) {
            vertex_of[v] = vertex_of[c->first_equal[v]];
        } else {
            vertex_of[v] = -1;
            stray++;
        }
    }
    for (size_t t = 0; t < c->triangle_count; t++)
        for (size_t i = 0; i < 3; i++)
            c->triangles[t][i] = vertex_of[c->triangles[t][i]];
    tvbo_remark_count(c->remarks, "vertices in no triangle dropped", stray);
    return kept;
}

tvbo_status tvbo_clean_surface(tvbo_arena *arena, tvbo_surface *surface, tvbo_mesh *mesh,
                               tvbo_numbering *numbering, tvbo_remarks *remarks, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    const size_t listed = surface->positions.count;
    cleaning c = {.vertices = listed,
                  .triangle_count = surface->triangles.count,
                  .positions = (const double(*)[3])surface->positions.items,
                  .triangles = surface->triangles.items,
                  .first_equal = TVBO_NEW(&scratch, int32_t, listed),
                  .used = TVBO_NEW(&scratch, bool, listed),
                  .remarks = remarks};
    int32_t *origins = TVBO_NEW(&scratch, int32_t, listed);
    int32_t *vertex_of = TVBO_NEW(arena, int32_t, listed);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    TVBO_TRY(tvbo_arena_check(arena, err));
    TVBO_TRY(check_extent(&c, err));
    size_t welded = 0;
    TVBO_TRY(tvbo_weld(surface, c.first_equal, &welded, err));
    tvbo_remark_count(remarks, "vertices welded to others at the same position", welded);
    TVBO_TRY(drop_triangles(&c, err));
    const size_t kept = renumber(&c, vertex_of, origins);

    double *positions = tvbo_doubles(arena, 3 * kept);
    *mesh = (tvbo_mesh){
        .vertices = kept,
        .triangle_count = c.triangle_count,
        .positions = positions,
        .triangles = tvbo_arena_copy(arena, c.triangles, c.triangle_count * sizeof *c.triangles)};
    TVBO_TRY(tvbo_arena_check(arena, err));
    for (size_t v = 0; v < kept; v++)
        memcpy(positions + 3 * v, c.positions[origins[v]], sizeof *c.positions);
    *numbering = (tvbo_numbering){surface->first_number, listed, vertex_of};
    return tvbo_number_labels(arena, kept, surface->first_number, origins, &mesh->labels, err);
}
