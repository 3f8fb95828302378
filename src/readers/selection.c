#include "base/text.h"
#include "readers/header.h"
#include "readers/labels.h"
#include "readers/words.h"

#include <string.h>

static const char HEADER_NAMES[] = "vertex vertices node nodes label labels id name index x";

typedef struct selecting {
    const tvbo_numbering *numbering; /* of a mesh; NULL for a graph */
    tvbo_dictionary labels;          /* of a graph */
    bool numbered, indexed;          /* every label is an integer; the file has row names */
    size_t *line_of;                 /* where each vertex was chosen, or 0 */
    tvbo_list chosen;
} selecting;

static tvbo_status find_in_mesh(const tvbo_numbering *numbering, const char *label, int32_t *vertex,
                                tvbo_error *err)
{
    size_t number = 0;
    TVBO_TRY(tvbo_expect_count(label, "a vertex's number", &number, err));
    if (number < numbering->first || number - numbering->first >= numbering->count)
        return tvbo_refuse(err, "", "the mesh has no vertex %zu; its file numbers them %zu to %zu",
                           number, numbering->first, numbering->first + numbering->count - 1);
    *vertex = numbering->vertex_of[number - numbering->first];
    if (*vertex < 0)
        return tvbo_refuse(err, "", "vertex %zu is in no triangle of the mesh", number);
    return TVBO_OK;
}

static tvbo_status find_vertex(const selecting *s, const char *label, int32_t *vertex,
                               tvbo_error *err)
{
    char buffer[TVBO_INTEGER_BYTES];
    const char *integer = s->numbered ? tvbo_as_integer(label, buffer) : NULL;
    label = integer ? integer : label;
    if (s->numbering)
        return find_in_mesh(s->numbering, label, vertex, err);
    *vertex = tvbo_dictionary_find_text(&s->labels, label);
    return *vertex < 0 ? tvbo_refuse(err, "", "the graph has no vertex `%.80s`", label) : TVBO_OK;
}

static tvbo_status label_in(const selecting *s, const tvbo_rows *rows, const char **label,
                            tvbo_error *err)
{
    tvbo_row row = rows->row;
    if (s->indexed)
        TVBO_TRY(tvbo_expect_width(&row, 2, err));
    else if (row.count > 1) /* with one column, a blank or a comma is part of the label */
        TVBO_TRY(tvbo_split_row(rows->lines.text, '\n', &row, err));
    *label = tvbo_cell(&row, s->indexed);
    return TVBO_OK;
}

static tvbo_status choose(void *context, const tvbo_rows *rows, tvbo_error *err)
{
    selecting *s = context;
    const char *label = NULL;
    int32_t vertex = 0;
    TVBO_TRY(label_in(s, rows, &label, err));
    const tvbo_status status = find_vertex(s, label, &vertex, err);
    if (status != TVBO_OK && !s->indexed && rows->row.count > 1)
        tvbo_append(err->message, sizeof err->message,
                    "; one column is expected, and this row may have %zu", rows->row.count);
    TVBO_TRY(status);
    if (s->line_of[vertex] > 0)
        return tvbo_refuse(err, "", "`%.80s` is the vertex that line %zu has too", label,
                           s->line_of[vertex]);
    s->line_of[vertex] = rows->lines.number;
    return tvbo_list_append(&s->chosen, &vertex, 1, err);
}

/* Among labels that are text, an unknown first one may be misspelt, so it is no header. */
static bool is_header(const selecting *s, const tvbo_row *first)
{
    if (s->numbered)
        return tvbo_has_only_names(first);
    return first->count == 1 && tvbo_is_one_of(first->cells[0], HEADER_NAMES) &&
           tvbo_dictionary_find_text(&s->labels, first->cells[0]) < 0;
}

static bool is_like_vertex(const void *context, const tvbo_rows *rows)
{
    const selecting *s = context;
    return tvbo_dictionary_find_text(&s->labels, rows->lines.text) >= 0 ||
           (rows->row.count == 1 && tvbo_dictionary_find_text(&s->labels, rows->row.cells[0]) >= 0);
}

static tvbo_status read_selection(tvbo_arena *arena, tvbo_file file, selecting *s, size_t vertices,
                                  tvbo_selection *selection, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    s->chosen = TVBO_LIST(&scratch, int32_t);
    s->line_of = TVBO_NEW(&scratch, size_t, vertices);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    tvbo_rows first, second;
    TVBO_TRY(tvbo_rows_open(&scratch, file, &first, err));
    first.is_like_row = is_like_vertex;
    first.context = s;
    TVBO_TRY(tvbo_next_row(&first, err));
    TVBO_TRY(tvbo_peek_row(&scratch, &first, &second, err));
    s->indexed = tvbo_heads_an_index(&first.row, &second);
    const bool headed = s->indexed || is_header(s, &first.row);
    tvbo_rows *rows = headed ? &second : &first;
    TVBO_TRY(tvbo_visit_rows(rows, choose, s, err));
    if (rows->rows_in_comments > 0)
        return tvbo_refuse(err, "",
                           "%s:%zu: this comment is a vertex's label too; quote it, or remove it",
                           file.name, rows->first_in_comments);
    if (s->chosen.count == 0)
        return tvbo_refuse(err, "", "%s lists no vertices", file.name);
    *selection = (tvbo_selection){s->chosen.count, tvbo_list_copy(arena, &s->chosen)};
    return tvbo_arena_check(arena, err);
}

tvbo_status tvbo_read_graph_selection(tvbo_arena *arena, tvbo_file file, const tvbo_graph *graph,
                                      tvbo_selection *selection, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    selecting s = {.labels = tvbo_dictionary_start(&scratch), .numbered = true};
    for (size_t i = 0; i < graph->vertices; i++) {
        char buffer[TVBO_INTEGER_BYTES];
        int32_t vertex = 0;
        TVBO_TRY(tvbo_dictionary_add_text(&s.labels, graph->labels[i], &vertex, err));
        s.numbered = s.numbered && tvbo_as_integer(graph->labels[i], buffer);
    }
    return read_selection(arena, file, &s, graph->vertices, selection, err);
}

tvbo_status tvbo_read_mesh_selection(tvbo_arena *arena, tvbo_file file,
                                     const tvbo_numbering *numbering, tvbo_selection *selection,
                                     tvbo_error *err)
{
    selecting s = {.numbering = numbering, .numbered = true};
    return read_selection(arena, file, &s, numbering->count, selection, err);
}
