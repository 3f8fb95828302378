/* The data of a PLY file, as text or in either byte order. */
#include "readers/ply_header.h"
#include "readers/surface.h"
#include "readers/words.h"

#include <math.h>
#include <string.h>

static const char *const KIND_NAMES[] = {
    [TVBO_PLY_VERTEX] = "vertex", [TVBO_PLY_FACE] = "face", [TVBO_PLY_OTHER] = "extra element"};

typedef struct reading {
    tvbo_lines *lines; /* binary data is taken from `next` too */
    tvbo_ply_header header;
    tvbo_surface *surface;
} reading;

static double decode(const tvbo_ply_type *type, bool big_endian, const unsigned char *bytes)
{
    const unsigned char highest = bytes[big_endian ? 0 : type->bytes - 1];
    const bool negative = type->kind == TVBO_PLY_SIGNED && highest >= 0x80;
    uint64_t bits = negative ? UINT64_MAX : 0;
    for (size_t i = 0; i < type->bytes; i++)
        bits = bits << 8 | bytes[big_endian ? i : type->bytes - 1 - i];
    if (type->kind != TVBO_PLY_FLOAT)
        return negative ? -(double)~bits - 1 : (double)bits;
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return type->bytes == sizeof narrow ? narrow.value : wide.value;
}

static tvbo_status take_value(reading *r, const tvbo_ply_type *type, double *value, tvbo_error *err)
{
    tvbo_lines *lines = r->lines;
    if (!r->header.binary)
        return tvbo_expect_real(tvbo_next_word(lines), "a number", value, err);
    if ((size_t)(lines->end - lines->next) < type->bytes)
        return tvbo_refuse(err, "", "the file ends too early");
    *value = decode(type, r->header.big_endian, (const unsigned char *)lines->next);
    lines->next += type->bytes;
    return TVBO_OK;
}

static tvbo_status take_count(reading *r, const tvbo_ply_type *type, size_t *count, tvbo_error *err)
{
    double value = 0;
    TVBO_TRY(take_value(r, type, &value, err));
    if (!(value >= 0 && value <= UINT32_MAX) || value != floor(value))
        return tvbo_refuse(err, "", "expected a list's length or a vertex's number, not %g", value);
    *count = (size_t)value;
    return TVBO_OK;
}

static tvbo_status take_face(reading *r, const tvbo_ply_type *type, size_t corners, tvbo_error *err)
{
    tvbo_face face = {0};
    while (face.corners < corners) {
        size_t vertex = 0;
        TVBO_TRY(take_count(r, type, &vertex, err));
        TVBO_TRY(tvbo_add_corner(r->surface, &face, vertex, r->header.vertices, err));
    }
    return tvbo_end_face(&face, err);
}

static tvbo_status take_property(reading *r, const tvbo_ply_property *property, double position[3],
                                 tvbo_error *err)
{
    size_t length = 1;
    if (property->length_type)
        TVBO_TRY(take_count(r, property->length_type, &length, err));
    if (property->role == TVBO_PLY_CORNERS)
        return take_face(r, property->type, length, err);
    double unused = 0, *value = property->role <= TVBO_PLY_Z ? &position[property->role] : &unused;
    for (size_t i = 0; i < length; i++)
        TVBO_TRY(take_value(r, property->type, value, err));
    return TVBO_OK;
}

static tvbo_status take_record(reading *r, const tvbo_ply_element *element, tvbo_error *err)
{
    if (!r->header.binary && !tvbo_next_filled_line(r->lines, '#'))
        return tvbo_refuse(err, "", "the file ends too early");
    const tvbo_ply_property *properties = r->header.properties.items;
    double position[3] = {0};
    for (size_t i = 0; i < element->property_count; i++)
        TVBO_TRY(take_property(r, &properties[element->first_property + i], position, err));
    if (!r->header.binary)
        TVBO_TRY(tvbo_expect_line_end(r->lines, err));
    return element->kind == TVBO_PLY_VERTEX ? tvbo_add_vertex(r->surface, position, err) : TVBO_OK;
}

static tvbo_status take_data(reading *r, tvbo_error *err)
{
    const tvbo_ply_element *elements = r->header.elements.items;
    for (size_t e = 0; e < r->header.elements.count; e++)
        for (size_t i = 0; i < elements[e].count && elements[e].property_count > 0; i++)
            if (take_record(r, &elements[e], err) != TVBO_OK)
                return tvbo_add_context(err, "%s %zu", KIND_NAMES[elements[e].kind], i);
    const char *rest = r->lines->next;
    if (r->header.binary ? rest + strspn(rest, "\r\n") < r->lines->end
                         : tvbo_next_filled_line(r->lines, '#'))
        return tvbo_refuse(err, "", "more data than the header declares");
    return TVBO_OK;
}

tvbo_status tvbo_read_ply(tvbo_lines *lines, tvbo_surface *surface, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    reading r = {.lines = lines, .surface = surface};
    TVBO_TRY(tvbo_at_line(lines, tvbo_read_ply_header(&scratch, lines, &r.header, err), err));
    if (r.header.binary)
        lines->number = 0; /* the data has no lines to name */
    else
        TVBO_TRY(tvbo_lines_expect_text(lines, err));
    return tvbo_at_line(lines, take_data(&r, err), err);
}
