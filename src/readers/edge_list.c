/* Delimited text with an edge on each row. */
#include "base/common.h"
#include "readers/attributes.h"
#include "readers/edge_columns.h"
#include "readers/labels.h"
#include "readers/numbers.h"
#include "readers/remarks.h"
#include "readers/words.h"

#include <string.h>

/* A row with one label. */
typedef struct lone_vertex {
    int32_t vertex;
    size_t line;
} lone_vertex;

typedef struct edge_list {
    tvbo_graph_reading *reading;
    tvbo_edge_columns columns;
    tvbo_dictionary labels;
    tvbo_list lone; /* of lone_vertex */
    char decimal_mark;
    size_t with_attribute, without_attribute, with_others;
} edge_list;

static tvbo_status add_label(edge_list *list, const char *label, int32_t *vertex, tvbo_error *err)
{
    if (!*label)
        return tvbo_refuse_word(label, "a vertex's label", err);
    TVBO_TRY(tvbo_dictionary_add_text(&list->labels, label, vertex, err));
    return tvbo_check_limit(tvbo_dictionary_size(&list->labels), TVBO_MOST_POINTS, "vertices", err);
}

static tvbo_status add_lone_vertex(edge_list *list, const tvbo_rows *rows, const char *label,
                                   tvbo_error *err)
{
    if (tvbo_line_may_be_cut(&rows->lines))
        return tvbo_refuse(err, "", "the file ends after one label; is it cut off?");
    if (rows->row.written == 1 && *rows->lines.text != '"' && strpbrk(label, TVBO_SEPARATORS))
        return tvbo_refuse_word(label, "the separator that the other rows have", err);
    lone_vertex lone = {.line = rows->lines.number};
    TVBO_TRY(add_label(list, label, &lone.vertex, err));
    TVBO_TRY(tvbo_check_limit(list->lone.count + 1, TVBO_MOST_POINTS, "vertices", err));
    return tvbo_list_append(&list->lone, &lone, 1, err);
}

/* Leaves `weight` as it is if the edge has none. */
static tvbo_status read_weight(edge_list *list, const char *cell, double *weight, tvbo_error *err)
{
    if (list->columns.weighting == TVBO_BY_COLUMN)
        return tvbo_cell_number(cell, &list->decimal_mark, weight, err);
    const char *name = list->reading->weight_column;
    tvbo_attribute attribute;
    TVBO_TRY(tvbo_find_attribute(cell, name ? name : "weight", &attribute, err));
    list->with_others += attribute.others > 0;
    list->with_attribute += attribute.found;
    list->without_attribute += !attribute.found;
    if (attribute.found)
        return tvbo_cell_number(attribute.value, &list->decimal_mark, weight, err);
    return name ? tvbo_refuse(err, "", "the edge has no attribute `%.80s`", name) : TVBO_OK;
}

static tvbo_status add_row(void *context, const tvbo_rows *rows, tvbo_error *err)
{
    edge_list *list = context;
    const tvbo_edge_header *header = &list->columns.header;
    const tvbo_row *row = &rows->row;
    const char *from = tvbo_cell(row, header->from), *to = tvbo_cell(row, header->to);
    if (row->count == header->from + 1 && !*to)
        return add_lone_vertex(list, rows, from, err);
    TVBO_TRY(tvbo_expect_width(row, list->columns.width, err));
    if (*from && strcmp(from, tvbo_cell(&header->names, header->from)) == 0 &&
        strcmp(to, tvbo_cell(&header->names, header->to)) == 0 && !header->commented)
        return tvbo_refuse(err, "", "this row repeats the header");
    tvbo_edge edge = {.weight = 1};
    TVBO_TRY(add_label(list, from, &edge.from, err));
    TVBO_TRY(add_label(list, to, &edge.to, err));
    if (list->columns.weighting != TVBO_UNWEIGHTED)
        TVBO_TRY(read_weight(list, tvbo_cell(row, list->columns.weight), &edge.weight, err));
    return tvbo_list_edge(&list->reading->listed, edge, err);
}

/* Prose has a blank after its mark, or the wrong number of cells, or no weight. */
static bool is_like_edge(const void *context, const tvbo_rows *rows)
{
    const tvbo_edge_columns *columns = context;
    const tvbo_row *row = &rows->row;
    const char *first = tvbo_cell(row, 0);
    return *first && first[1] && !strchr(TVBO_BLANKS, first[1]) && row->count <= columns->width &&
           columns->width <= row->written &&
           (columns->weighting != TVBO_BY_COLUMN ||
            tvbo_is_number(tvbo_cell(row, columns->weight)));
}

/* Renumbers the edges' ends. A lone label that is in an edge too stands for a damaged row. */
static tvbo_status order_vertices(edge_list *list, tvbo_error *err)
{
    tvbo_graph_reading *reading = list->reading;
    const size_t seen = tvbo_dictionary_size(&list->labels);
    int32_t *place_of = TVBO_NEW(reading->scratch, int32_t, seen);
    bool *in_edge = TVBO_NEW(reading->scratch, bool, seen);
    TVBO_TRY(tvbo_arena_check(reading->scratch, err));
    TVBO_TRY(tvbo_sort_labels(reading->arena, &list->labels, &reading->graph->labels,
                              &reading->graph->vertices, place_of, err));
    tvbo_edge *edges = reading->listed.items;
    for (size_t i = 0; i < reading->listed.count; i++) {
        edges[i].from = place_of[edges[i].from];
        edges[i].to = place_of[edges[i].to];
        in_edge[edges[i].from] = in_edge[edges[i].to] = true;
    }
    const lone_vertex *lone = list->lone.items;
    for (size_t i = 0; i < list->lone.count; i++)
        if (in_edge[place_of[lone[i].vertex]])
            return tvbo_refuse(
                err, "", "%s:%zu: expected a second label, as `%.80s` is no isolated vertex",
                reading->file.name, lone[i].line, reading->graph->labels[place_of[lone[i].vertex]]);
    return TVBO_OK;
}

tvbo_status tvbo_read_edge_list(tvbo_graph_reading *reading, tvbo_error *err)
{
    edge_list list = {.reading = reading,
                      .labels = tvbo_dictionary_start(reading->scratch),
                      .lone = TVBO_LIST(reading->scratch, lone_vertex)};
    tvbo_rows rows;
    TVBO_TRY(tvbo_rows_open(reading->scratch, reading->file, &rows, err));
    TVBO_TRY(tvbo_next_row(&rows, err));
    if (rows.row.count == 0)
        return tvbo_refuse(err, "", "%s has no rows", reading->file.name);
    TVBO_TRY(tvbo_find_edge_columns(reading, &rows, &list.columns, err));
    TVBO_TRY(tvbo_list_reserve(&reading->listed, tvbo_min(rows.lines.total, TVBO_MOST_EDGES), err));
    rows.is_like_row = is_like_edge;
    rows.context = &list.columns;
    TVBO_TRY(tvbo_visit_rows(&rows, add_row, &list, err));

    tvbo_remarks *remarks = reading->remarks;
    if (rows.rows_in_comments > 0)
        tvbo_remark(remarks,
                    "comments skipped that look like edges, as on line %zu (quote a label that "
                    "starts with # or %%): %zu",
                    rows.first_in_comments, rows.rows_in_comments);
    tvbo_remark_count(remarks, "rows of one label, read as isolated vertices", list.lone.count);
    tvbo_remark_count(remarks, "edges with attributes left unused", list.with_others);
    if (list.with_attribute > 0)
        tvbo_remark_count(remarks, "edges with no weight, given 1", list.without_attribute);
    tvbo_remark_on_odd_labels(&list.labels, remarks);
    return order_vertices(&list, err);
}
