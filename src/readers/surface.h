/* Vertices and faces as a mesh file lists them. */
#pragma once

#include "readers/lines.h"
#include "readers/list.h"

/* Between these, squared areas neither overflow nor vanish. */
#define TVBO_LARGEST_COORDINATE 1e30
#define TVBO_LEAST_EXTENT 1e-30

typedef struct tvbo_surface {
    size_t first_number; /* that the format gives to a vertex */
    tvbo_list positions; /* of double[3] */
    tvbo_list triangles; /* of int32_t[3] */
} tvbo_surface;

/* Starts zeroed. A face becomes a fan of triangles from its first corner. */
typedef struct tvbo_face {
    size_t corners;
    int32_t triangle[3];
} tvbo_face;

tvbo_status tvbo_add_vertex(tvbo_surface *surface, const double position[3], tvbo_error *err);

/* From the next three words. What follows them, such as a colour, is left unread. */
tvbo_status tvbo_take_vertex(tvbo_surface *surface, tvbo_lines *lines, tvbo_error *err);

/* `vertex` counts from 0, and is refused unless it is below `vertices`. */
tvbo_status tvbo_add_corner(tvbo_surface *surface, tvbo_face *face, size_t vertex, size_t vertices,
                            tvbo_error *err);
tvbo_status tvbo_end_face(const tvbo_face *face, tvbo_error *err);

/* The formats. Each starts at the file's first line, and its refusals name the place. */
tvbo_status tvbo_read_obj(tvbo_lines *lines, tvbo_surface *surface, tvbo_error *err);
tvbo_status tvbo_read_off(tvbo_lines *lines, tvbo_surface *surface, tvbo_error *err);
tvbo_status tvbo_read_ply(tvbo_lines *lines, tvbo_surface *surface, tvbo_error *err);

/* Gives each vertex the first whose position differs only by rounding, and counts those that get
 * another. The surface must have a triangle. */
tvbo_status tvbo_weld(const tvbo_surface *surface, int32_t *first_equal, size_t *welded,
                      tvbo_error *err);

/* Welds seams, and drops degenerate and repeated triangles and then stray vertices.
 * Overwrites the surface's triangles. */
tvbo_status tvbo_clean_surface(tvbo_arena *arena, tvbo_surface *surface, tvbo_mesh *mesh,
                               tvbo_numbering *numbering, tvbo_remarks *remarks, tvbo_error *err);
