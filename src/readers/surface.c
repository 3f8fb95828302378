#include "readers/surface.h"

#include "readers/words.h"

#include <math.h>

tvbo_status tvbo_add_vertex(tvbo_surface *surface, const double position[3], tvbo_error *err)
{
    for (size_t axis = 0; axis < 3; axis++)
        if (!(fabs(position[axis]) <= TVBO_LARGEST_COORDINATE))
            return tvbo_refuse(err, "", "expected a coordinate of size at most %g, not %g",
                               TVBO_LARGEST_COORDINATE, position[axis]);
    TVBO_TRY(tvbo_check_limit(surface->positions.count + 1, TVBO_MOST_POINTS, "vertices", err));
    return tvbo_list_append(&surface->positions, position, 1, err);
}

tvbo_status tvbo_take_vertex(tvbo_surface *surface, tvbo_lines *lines, tvbo_error *err)
{
    double position[3];
    for (size_t axis = 0; axis < 3; axis++)
        TVBO_TRY(tvbo_expect_real(tvbo_next_word(lines), "a coordinate", &position[axis], err));
    return tvbo_add_vertex(surface, position, err);
}

tvbo_status tvbo_add_corner(tvbo_surface *surface, tvbo_face *face, size_t vertex, size_t vertices,
                            tvbo_error *err)
{
    if (vertex >= vertices)
        return tvbo_refuse(err, "", "there is no vertex %zu; the file has %zu, numbered from %zu",
                           vertex + surface->first_number, vertices, surface->first_number);
    face->triangle[1] = face->triangle[2];
    face->triangle[face->corners == 0 ? 0 : 2] = (int32_t)vertex;
    if (++face->corners < 3)
        return TVBO_OK;
    TVBO_TRY(tvbo_check_limit(surface->triangles.count + 1, TVBO_MOST_TRIANGLES, "triangles", err));
    return tvbo_list_append(&surface->triangles, face->triangle, 1, err);
}

tvbo_status tvbo_end_face(const tvbo_face *face, tvbo_error *err)
{
    if (face->corners < 3)
        return tvbo_refuse(err, "", "a face needs three corners, and this has %zu", face->corners);
    return TVBO_OK;
}
