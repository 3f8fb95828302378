#include "readers/edge_columns.h"

#include "base/text.h"
#include "readers/attributes.h"
#include "readers/header.h"
#include "readers/remarks.h"
#include "readers/words.h"

#include <string.h>

enum { MOST_LISTED_BYTES = 120 };
static const char KEY[] = "weight_column";

static bool holds_vertices(const tvbo_edge_columns *c, size_t column)
{
    return column == c->header.from || column == c->header.to;
}

static tvbo_status take_named_column(const char *choice, tvbo_edge_columns *c, tvbo_error *err)
{
    const tvbo_row *names = &c->header.names;
    size_t number = 0;
    if (tvbo_expect_count(choice, "a number", &number, err) == TVBO_OK) {
        if (number < 1 || number > c->width)
            return tvbo_refuse(err, KEY, "there is no column %zu among the %zu", number, c->width);
        c->weight = number - 1;
    } else {
        c->weight = tvbo_column_called(names, choice);
        if (c->weight == names->count)
            return tvbo_refuse(err, KEY, "%s column `%.80s`",
                               names->count ? "the header has no" : "no header names a", choice);
    }
    if (holds_vertices(c, c->weight))
        return tvbo_refuse(err, KEY, "column %zu holds vertices, not weights", c->weight + 1);
    c->weighting = TVBO_BY_COLUMN;
    return TVBO_OK;
}

static tvbo_status take_default_column(tvbo_edge_columns *c, tvbo_error *err)
{
    const tvbo_row *names = &c->header.names;
    if (c->header.maybe_prose && c->width == 3)
        return tvbo_refuse(err, KEY,
                           "the comment above may name the third column `%.80s`; set %s to 3 if it "
                           "holds weights, else to `none`",
                           names->cells[2], KEY);
    const bool named = names->count > 0 && !c->header.maybe_prose;
    if (!named && c->width > 3)
        return tvbo_refuse(err, KEY,
                           "no header names the %zu columns; set %s to the number of the weights' "
                           "column, or to `none`",
                           c->width, KEY);
    c->weight = named ? tvbo_column_among(names, TVBO_WEIGHT_NAMES) : 2;
    if (holds_vertices(c, c->weight))
        return tvbo_refuse(err, "",
                           "cannot tell which columns hold the vertices; name them "
                           "`source` and `target`");
    c->weighting = c->weight < c->width ? TVBO_BY_COLUMN : TVBO_UNWEIGHTED;
    return TVBO_OK;
}

static tvbo_status choose_weights(const char *choice, const tvbo_row *first_edge,
                                  tvbo_edge_columns *c, tvbo_error *err)
{
    const bool attributes = (c->header.names.count == 0 || c->header.maybe_prose) && c->width > 2 &&
                            tvbo_is_attributes(tvbo_cell(first_edge, c->width - 1));
    if (attributes && c->width > 3)
        return tvbo_refuse(err, "",
                           "expected two labels before the attributes; if labels hold "
                           "blanks, write the file with another delimiter");
    if (choice && tvbo_is_one_of(choice, "none"))
        return TVBO_OK;
    if (!attributes)
        return choice ? take_named_column(choice, c, err) : take_default_column(c, err);
    c->weighting = TVBO_BY_ATTRIBUTE;
    c->weight = 2;
    return TVBO_OK;
}

static void remark_on_unused(const tvbo_edge_columns *c, tvbo_remarks *remarks)
{
    const tvbo_row *names = &c->header.names;
    char listed[MOST_LISTED_BYTES + 16] = "";
    size_t unlisted = 0;
    for (size_t i = c->header.indexed; i < names->count && !c->header.maybe_prose; i++) {
        if (holds_vertices(c, i) || (c->weighting != TVBO_UNWEIGHTED && i == c->weight))
            continue;
        if (strlen(listed) + strlen(names->cells[i]) > MOST_LISTED_BYTES)
            unlisted++;
        else
            tvbo_append(listed, sizeof listed, "%s`%s`", *listed ? ", " : "", names->cells[i]);
    }
    if (*listed || unlisted > 0)
        tvbo_remark(remarks, "columns left unused%s: %s%s",
                    c->weighting == TVBO_UNWEIGHTED ? ", so every weight is 1" : "", listed,
                    unlisted > 0 ? " ..." : "");
}

tvbo_status tvbo_find_edge_columns(const tvbo_graph_reading *reading, tvbo_rows *rows,
                                   tvbo_edge_columns *columns, tvbo_error *err)
{
    const tvbo_lines start = rows->lines;
    *columns = (tvbo_edge_columns){.weighting = TVBO_UNWEIGHTED};
    TVBO_TRY(tvbo_find_edge_header(reading, rows, &columns->header, err));
    columns->width = columns->header.names.count ? columns->header.names.count : rows->row.count;
    TVBO_TRY(tvbo_at_line(&start, choose_weights(reading->weight_column, &rows->row, columns, err),
                          err));
    remark_on_unused(columns, reading->remarks);
    return TVBO_OK;
}
