/* Wavefront OBJ. Only `v` and `f` statements shape the surface. */
#include "readers/surface.h"
#include "readers/words.h"

#include <ctype.h>
#include <string.h>

/* A backslash continues a statement on the next line. */
static char *next_argument(tvbo_lines *lines)
{
    char *word = tvbo_next_word(lines);
    while (strcmp(word, "\\") == 0) {
        tvbo_next_filled_line(lines, '#');
        word = tvbo_next_word(lines);
    }
    return word;
}

/* A corner is v, v/vt, v//vn or v/vt/vn. A negative v counts back from the last vertex so far. */
static tvbo_status take_face(tvbo_lines *lines, size_t vertices, tvbo_surface *surface,
                             tvbo_error *err)
{
    const size_t so_far = surface->positions.count;
    tvbo_face face = {0};
    for (char *corner; *(corner = next_argument(lines));) {
        corner[strcspn(corner, "/")] = '\0';
        const bool backwards = *corner == '-';
        size_t number = 0;
        TVBO_TRY(tvbo_expect_count(corner + backwards, "a vertex's number", &number, err));
        if (backwards && (number == 0 || number > so_far))
            return tvbo_refuse(err, "", "there is no vertex -%zu; %zu come before this line",
                               number, so_far);
        const size_t vertex = backwards ? so_far - number : number - 1;
        TVBO_TRY(tvbo_add_corner(surface, &face, vertex, vertices, err));
    }
    return tvbo_end_face(&face, err);
}

/* A face may come before its vertices. */
static size_t count_vertices(tvbo_lines lines)
{
    size_t count = 0;
    while (tvbo_next_filled_line(&lines, '#'))
        count += tvbo_is_one_of(tvbo_next_word(&lines), "v");
    return count;
}

/* To pass over a damaged `v` line would renumber all the vertices after it. */
static tvbo_status pass_statement(tvbo_lines *lines, const char *keyword, tvbo_error *err)
{
    for (const char *c = keyword; *c; c++)
        if (!isalpha((unsigned char)*c) && *c != '_' && !tvbo_is_one_of(keyword, "curv2"))
            return tvbo_refuse_word(keyword, "an OBJ statement such as `v` or `f`", err);
    while (*next_argument(lines))
        continue;
    return TVBO_OK;
}

static tvbo_status take_statements(tvbo_lines *lines, tvbo_surface *surface, tvbo_error *err)
{
    const size_t vertices = count_vertices(*lines);
    TVBO_TRY(tvbo_check_limit(vertices, TVBO_MOST_POINTS, "vertices", err));
    while (tvbo_next_filled_line(lines, '#')) {
        const char *keyword = tvbo_next_word(lines);
        if (tvbo_is_one_of(keyword, "v"))
            TVBO_TRY(tvbo_take_vertex(surface, lines, err));
        else if (tvbo_is_one_of(keyword, "f"))
            TVBO_TRY(take_face(lines, vertices, surface, err));
        else
            TVBO_TRY(pass_statement(lines, keyword, err));
    }
    if (surface->positions.count != vertices)
        return tvbo_refuse(err, "", "a backslash joins a vertex to the line before it");
    return TVBO_OK;
}

tvbo_status tvbo_read_obj(tvbo_lines *lines, tvbo_surface *surface, tvbo_error *err)
{
    surface->first_number = 1;
    TVBO_TRY(tvbo_lines_expect_text(lines, err));
    return tvbo_at_line(lines, take_statements(lines, surface, err), err);
}
