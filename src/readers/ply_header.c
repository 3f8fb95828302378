#include "readers/ply_header.h"

#include "base/common.h"
#include "readers/words.h"

static const tvbo_ply_type TYPES[] = {
    {"char int8", 1, TVBO_PLY_SIGNED},    {"uchar uint8", 1, TVBO_PLY_UNSIGNED},
    {"short int16", 2, TVBO_PLY_SIGNED},  {"ushort uint16", 2, TVBO_PLY_UNSIGNED},
    {"int int32", 4, TVBO_PLY_SIGNED},    {"uint uint32", 4, TVBO_PLY_UNSIGNED},
    {"int64", 8, TVBO_PLY_SIGNED},        {"uint64", 8, TVBO_PLY_UNSIGNED},
    {"float float32", 4, TVBO_PLY_FLOAT}, {"double float64", 8, TVBO_PLY_FLOAT}};

static const char *const ROLE_NAMES[] = {[TVBO_PLY_X] = "x",
                                         [TVBO_PLY_Y] = "y",
                                         [TVBO_PLY_Z] = "z",
                                         [TVBO_PLY_CORNERS] = "vertex_indices vertex_index"};

typedef struct parsing {
    tvbo_lines *lines;
    tvbo_ply_header *header;
    bool has_format, has_kind[TVBO_PLY_OTHER + 1], has_role[TVBO_PLY_UNUSED + 1];
} parsing;

static tvbo_status find_type(const char *word, const tvbo_ply_type **type, tvbo_error *err)
{
    for (*type = TYPES; *type < TYPES + TVBO_COUNT_OF(TYPES); ++*type)
        if (tvbo_is_one_of(word, (*type)->names))
            return TVBO_OK;
    return tvbo_refuse_word(word, "a type such as `float` or `int`", err);
}

static tvbo_status take_format(parsing *p, tvbo_error *err)
{
    const char *word = tvbo_next_word(p->lines);
    p->has_format = true;
    p->header->big_endian = tvbo_is_one_of(word, "binary_big_endian");
    p->header->binary = p->header->big_endian || tvbo_is_one_of(word, "binary_little_endian");
    if (!p->header->binary && !tvbo_is_one_of(word, "ascii"))
        return tvbo_refuse_word(word, "`ascii`, `binary_little_endian` or `binary_big_endian`",
                                err);
    return TVBO_OK;
}

static tvbo_status take_element(parsing *p, tvbo_error *err)
{
    const char *name = tvbo_next_word(p->lines);
    tvbo_ply_element element = {.kind = TVBO_PLY_OTHER,
                                .first_property = p->header->properties.count};
    TVBO_TRY(tvbo_expect_count(tvbo_next_word(p->lines), "a count", &element.count, err));
    if (tvbo_is_one_of(name, "vertex")) {
        element.kind = TVBO_PLY_VERTEX;
        p->header->vertices = element.count;
        TVBO_TRY(tvbo_check_limit(element.count, TVBO_MOST_POINTS, "vertices", err));
    } else if (tvbo_is_one_of(name, "face")) {
        element.kind = TVBO_PLY_FACE;
        TVBO_TRY(tvbo_check_limit(element.count, TVBO_MOST_TRIANGLES, "triangles", err));
    }
    if (element.kind != TVBO_PLY_OTHER && p->has_kind[element.kind])
        return tvbo_refuse(err, "", "a second element `%s`", name);
    p->has_kind[element.kind] = true;
    return tvbo_list_append(&p->header->elements, &element, 1, err);
}

static tvbo_ply_role role_of(const tvbo_ply_element *element, const char *name, bool is_list)
{
    tvbo_ply_role role = TVBO_PLY_X;
    while (role < TVBO_PLY_UNUSED && !tvbo_is_one_of(name, ROLE_NAMES[role]))
        role++;
    const bool fits = role == TVBO_PLY_CORNERS ? element->kind == TVBO_PLY_FACE && is_list
                                               : element->kind == TVBO_PLY_VERTEX && !is_list;
    return fits ? role : TVBO_PLY_UNUSED;
}

static tvbo_status take_property(parsing *p, tvbo_error *err)
{
    const tvbo_list *elements = &p->header->elements;
    if (elements->count == 0)
        return tvbo_refuse(err, "", "expected an element before its properties");
    tvbo_ply_element *element = (tvbo_ply_element *)elements->items + elements->count - 1;
    tvbo_ply_property property = {0};
    const char *word = tvbo_next_word(p->lines);
    if (tvbo_is_one_of(word, "list")) {
        TVBO_TRY(find_type(tvbo_next_word(p->lines), &property.length_type, err));
        word = tvbo_next_word(p->lines);
    }
    TVBO_TRY(find_type(word, &property.type, err));
    const char *name = tvbo_next_word(p->lines);
    property.role = role_of(element, name, property.length_type != NULL);
    if (property.role != TVBO_PLY_UNUSED && p->has_role[property.role])
        return tvbo_refuse(err, "", "a second property `%s`", name);
    p->has_role[property.role] = true;
    element->property_count++;
    return tvbo_list_append(&p->header->properties, &property, 1, err);
}

static tvbo_status check_complete(const parsing *p, tvbo_error *err)
{
    if (!p->has_format)
        return tvbo_refuse(err, "", "the header has no `format` line");
    if (!p->has_role[TVBO_PLY_X] || !p->has_role[TVBO_PLY_Y] || !p->has_role[TVBO_PLY_Z])
        return tvbo_refuse(err, "", "the header declares no `vertex` with x, y and z");
    if (!p->has_role[TVBO_PLY_CORNERS])
        return tvbo_refuse(err, "", "the header declares no `face` with a list `vertex_indices`");
    const tvbo_ply_element *elements = p->header->elements.items;
    for (size_t i = 0; i < p->header->elements.count; i++)
        if (elements[i].property_count > 0)
            TVBO_TRY(tvbo_check_room(p->lines, elements[i].count, elements[i].property_count,
                                     "elements", err));
    return TVBO_OK;
}

tvbo_status tvbo_read_ply_header(tvbo_arena *scratch, tvbo_lines *lines, tvbo_ply_header *header,
                                 tvbo_error *err)
{
    *header = (tvbo_ply_header){.elements = TVBO_LIST(scratch, tvbo_ply_element),
                                .properties = TVBO_LIST(scratch, tvbo_ply_property)};
    parsing p = {.lines = lines, .header = header};
    tvbo_next_filled_line(lines, '#');
    if (!tvbo_is_one_of(tvbo_next_word(lines), "ply"))
        return tvbo_refuse(err, "", "expected the file to start with `ply`, in ASCII");
    while (tvbo_next_filled_line(lines, '#')) {
        const char *keyword = tvbo_next_word(lines);
        if (tvbo_is_one_of(keyword, "end_header"))
            return check_complete(&p, err);
        if (tvbo_is_one_of(keyword, "format"))
            TVBO_TRY(take_format(&p, err));
        else if (tvbo_is_one_of(keyword, "element"))
            TVBO_TRY(take_element(&p, err));
        else if (tvbo_is_one_of(keyword, "property"))
            TVBO_TRY(take_property(&p, err));
        else if (!tvbo_is_one_of(keyword, "comment obj_info"))
            return tvbo_refuse_word(keyword, "`element`, `property` or `end_header`", err);
    }
    return tvbo_refuse(err, "", "the file ends before `end_header`");
}
