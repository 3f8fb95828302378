#include "readers/edge_header.h"

#include "base/common.h"
#include "base/text.h"
#include "readers/attributes.h"
#include "readers/header.h"
#include "readers/numbers.h"
#include "readers/remarks.h"
#include "readers/words.h"

#include <string.h>

/* Names that no first edge is likely to have. */
static const char FROM_NAMES[] = "source from src origin fromnodeid from_node_id from_node from_id "
                                 "source_id source_node start_node";
static const char TO_NAMES[] = "target to dst dest destination tonodeid to_node_id to_node to_id "
                               "target_id target_node end_node";
/* Names that may be labels too. */
static const char LIKELY_FROM_NAMES[] = "u i node1 node_1 id1 id_1 v1 vertex1 start tail head";
static const char LIKELY_TO_NAMES[] = "v j node2 node_2 id2 id_2 v2 vertex2 end head tail";

/* Sets the ends' columns if both are named. */
static bool names_ends(const tvbo_row *row, const char *from_names, const char *to_names,
                       tvbo_edge_header *header)
{
    const size_t from = tvbo_column_among(row, from_names), to = tvbo_column_among(row, to_names);
    if (from == row->count || to == row->count || from == to)
        return false;
    header->from = from;
    header->to = to;
    return true;
}

static bool names_weights(const tvbo_row *row, const char *weight_column)
{
    const size_t column =
        tvbo_min(tvbo_column_among(row, TVBO_WEIGHT_NAMES), tvbo_column_called(row, weight_column));
    return row->count > 2 && column < row->count && tvbo_has_only_names(row);
}

/* Whether the last comment above the first row has a name for each of its columns. */
static bool split_comment(const tvbo_rows *rows, tvbo_row *names, bool *by_blanks)
{
    tvbo_lines comment = rows->comment;
    if (!comment.next || !tvbo_next_line(&comment) || !tvbo_is_utf8(comment.text))
        return false;
    const char *text = comment.text + strspn(comment.text, "#%" TVBO_BLANKS);
    tvbo_error ignored;
    for (const char *separator = TVBO_SEPARATORS; *separator; separator++) {
        *by_blanks = *separator == ' ';
        if (tvbo_split_row(text, *separator, names, &ignored) == TVBO_OK &&
            names->count == rows->row.count)
            return tvbo_has_only_names(names);
    }
    return false;
}

/* Takes the names from a comment, and tells whether any of them is a known one. */
static bool take_comment(const tvbo_rows *rows, const char *weight_column, tvbo_edge_header *header)
{
    tvbo_row *names = &header->names;
    bool by_blanks = false;
    if (!split_comment(rows, names, &by_blanks)) {
        names->count = 0;
        return false;
    }
    tvbo_edge_header ends = *header;
    const bool named = names_ends(names, FROM_NAMES, TO_NAMES, &ends) ||
                       names_ends(names, LIKELY_FROM_NAMES, LIKELY_TO_NAMES, &ends);
    const bool side_by_side = named && ends.to == ends.from + 1; /* unlike "from A to B" */
    if (side_by_side)
        *header = ends;
    const bool known = side_by_side || names_weights(names, weight_column);
    header->commented = true;
    header->maybe_prose = by_blanks && !known && names->count > 2;
    return known;
}

typedef struct evidence {
    const tvbo_row *first;
    bool recurs;     /* an end of the first row is a label further down */
    bool text_below; /* some label further down is no number */
} evidence;

static tvbo_status gather(tvbo_rows *below, evidence *e, tvbo_error *err)
{
    while (below->row.count > 0 && !e->recurs) {
        for (size_t end = 0; end < 2; end++) {
            const char *label = tvbo_cell(&below->row, end);
            e->recurs |= !strcmp(label, e->first->cells[0]) || !strcmp(label, e->first->cells[1]);
            e->text_below = e->text_below || (*label && !tvbo_is_number(label));
        }
        TVBO_TRY(tvbo_next_row(below, err));
    }
    return TVBO_OK;
}

static bool has_number(const tvbo_row *row, size_t first_column)
{
    for (size_t i = first_column; i < row->count; i++)
        if (tvbo_is_number(row->cells[i]) || tvbo_is_attributes(row->cells[i]))
            return true;
    return false;
}

/* For a first row of unknown words, the rows below decide, and the user is told. */
static tvbo_status judge_by_rows(const tvbo_graph_reading *reading, const tvbo_rows *first,
                                 tvbo_edge_header *header, bool *is_header, tvbo_error *err)
{
    tvbo_rows below;
    TVBO_TRY(tvbo_peek_row(reading->scratch, first, &below, err));
    const bool alone = below.row.count == 0, over_numbers = has_number(&below.row, 2);
    evidence e = {.first = &first->row};
    TVBO_TRY(gather(&below, &e, err));
    *is_header = !alone && !e.recurs;
    if (*is_header && !names_ends(&first->row, LIKELY_FROM_NAMES, LIKELY_TO_NAMES, header) &&
        e.text_below && !over_numbers)
        return tvbo_refuse(err, "",
                           "%s:%zu: `%.80s` and `%.80s` may name columns or vertices; put a header "
                           "with `source` and `target` above this row or in its place",
                           first->lines.name, first->lines.number, first->row.cells[0],
                           first->row.cells[1]);
    tvbo_remark(reading->remarks, "line %zu is read as %s", first->lines.number,
                *is_header ? "a header" : "an edge, not as a header");
    return TVBO_OK;
}

/* Refuses the first rows that would give a wrong graph if they were read as edges. */
static tvbo_status check_start(const tvbo_row *first, const tvbo_row *second, bool indexed,
                               tvbo_error *err)
{
    if (first->count < 2 + (size_t)indexed)
        return tvbo_refuse(err, "",
                           "expected a header or an edge, of two columns or more; start a "
                           "title with `#`");
    if (!indexed && tvbo_is_one_of(tvbo_cell(second, 0), FROM_NAMES) &&
        tvbo_is_one_of(tvbo_cell(second, 1), TO_NAMES) &&
        !tvbo_is_one_of(first->cells[0], FROM_NAMES))
        return tvbo_refuse(err, "", "the header is on the next row; start a title with `#`");
    const bool default_names = indexed && first->count <= 4 && tvbo_counts_columns(first, 1);
    if (indexed && !default_names && strcmp(first->cells[1], tvbo_cell(second, 0)) == 0)
        return tvbo_refuse(err, "",
                           "this looks like an adjacency matrix; list an edge on each "
                           "row, or save it as Matrix Market");
    if (tvbo_counts_columns(first, 0) && second->count > 1 && !tvbo_is_number(second->cells[0]) &&
        !tvbo_is_number(second->cells[1]))
        return tvbo_refuse(err, "",
                           "this row may be an edge, or number the columns; put a header with "
                           "`source` and `target` above it or in its place");
    return TVBO_OK;
}

tvbo_status tvbo_find_edge_header(const tvbo_graph_reading *reading, tvbo_rows *rows,
                                  tvbo_edge_header *header, tvbo_error *err)
{
    tvbo_row *first = &rows->row;
    tvbo_rows second;
    TVBO_TRY(tvbo_peek_row(reading->scratch, rows, &second, err));
    const bool indexed = tvbo_heads_an_index(first, &second);
    TVBO_TRY(tvbo_at_line(&rows->lines, check_start(first, &second.row, indexed, err), err));
    *header = (tvbo_edge_header){.indexed = indexed, .from = indexed, .to = indexed + 1U};
    TVBO_TRY(tvbo_row_create(reading->scratch, &rows->lines, &header->names, err));

    const bool only_words = !has_number(first, 0);
    bool is_header = indexed || names_weights(first, reading->weight_column);
    if (is_header)
        names_ends(first, LIKELY_FROM_NAMES, LIKELY_TO_NAMES, header);
    if ((is_header || only_words) && names_ends(first, FROM_NAMES, TO_NAMES, header))
        is_header = true;
    if (!is_header && !take_comment(rows, reading->weight_column, header) && only_words)
        TVBO_TRY(judge_by_rows(reading, rows, header, &is_header, err));
    if (is_header) {
        header->names = *first;
        header->commented = header->maybe_prose = false;
        *rows = second;
    }
    return TVBO_OK;
}
