/* What the header of a PLY file declares. */
#pragma once

#include "readers/lines.h"
#include "readers/list.h"

typedef struct tvbo_ply_type {
    const char *names;
    size_t bytes;
    enum { TVBO_PLY_SIGNED, TVBO_PLY_UNSIGNED, TVBO_PLY_FLOAT } kind;
} tvbo_ply_type;

/* The first three number the axes. */
typedef enum tvbo_ply_role {
    TVBO_PLY_X,
    TVBO_PLY_Y,
    TVBO_PLY_Z,
    TVBO_PLY_CORNERS,
    TVBO_PLY_UNUSED
} tvbo_ply_role;

typedef struct tvbo_ply_property {
    const tvbo_ply_type *type;
    const tvbo_ply_type *length_type; /* NULL unless it is a list */
    tvbo_ply_role role;
} tvbo_ply_property;

typedef struct tvbo_ply_element {
    enum { TVBO_PLY_VERTEX, TVBO_PLY_FACE, TVBO_PLY_OTHER } kind;
    size_t count;
    size_t first_property, property_count;
} tvbo_ply_element;

typedef struct tvbo_ply_header {
    bool binary, big_endian;
    size_t vertices;
    tvbo_list elements, properties;
} tvbo_ply_header;

/* Leaves `lines` at the start of the data. */
tvbo_status tvbo_read_ply_header(tvbo_arena *scratch, tvbo_lines *lines, tvbo_ply_header *header,
                                 tvbo_error *err);
