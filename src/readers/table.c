#include "readers/header.h"
#include "readers/list.h"
#include "readers/numbers.h"
#include "readers/words.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const char INDEX_NAMES[] = "index id name label";

typedef struct reading {
    size_t first_column, width;
    char decimal_mark;
    tvbo_list values, lines;
} reading;

static tvbo_status add_row(void *context, const tvbo_rows *rows, tvbo_error *err)
{
    reading *r = context;
    TVBO_TRY(tvbo_expect_width(&rows->row, r->width, err));
    TVBO_TRY(tvbo_check_limit(r->lines.count + 1, TVBO_MOST_POINTS, "rows", err));
    for (size_t column = r->first_column; column < r->width; column++) {
        const char *cell = tvbo_cell(&rows->row, column);
        double value = 0;
        TVBO_TRY(tvbo_cell_number(cell, &r->decimal_mark, &value, err));
        if (!isfinite(value))
            return tvbo_refuse_word(cell, "a finite number", err);
        TVBO_TRY(tvbo_check_limit(r->values.count + 1, TVBO_MOST_COORDINATES, "numbers", err));
        TVBO_TRY(tvbo_list_append(&r->values, &value, 1, err));
    }
    return tvbo_list_append(&r->lines, &rows->lines.number, 1, err);
}

/* pandas writes every coordinate with a point, and column numbers without one. */
static tvbo_status refuse_column_numbers(const tvbo_row *first, const tvbo_row *second,
                                         tvbo_error *err)
{
    if (first->count < 2 || !tvbo_counts_columns(first, 0))
        return TVBO_OK;
    for (size_t i = 0; i < first->count; i++)
        if (!strchr(tvbo_cell(second, i), '.'))
            return TVBO_OK;
    return tvbo_refuse(err, "",
                       "this row may be a point, or number the columns; put a header of names "
                       "above it or in its place");
}

/* Columns are taken in order, so a header such as z,y,x would be misread. */
static tvbo_status refuse_shuffled_axes(const tvbo_row *names, size_t first, tvbo_error *err)
{
    bool shuffled = false;
    for (size_t i = first; i < names->count; i++) {
        if (!tvbo_is_one_of(names->cells[i], "x y z"))
            return TVBO_OK;
        shuffled =
            shuffled || (i > first && tolower(*names->cells[i]) < tolower(*names->cells[i - 1]));
    }
    if (shuffled)
        return tvbo_refuse(
            err, "",
            "columns are read in order, whatever their names; put them in the order x, y, z");
    return TVBO_OK;
}

tvbo_status tvbo_read_table(tvbo_arena *arena, tvbo_file file, tvbo_table *table, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    tvbo_rows first, second;
    TVBO_TRY(tvbo_rows_open(&scratch, file, &first, err));
    TVBO_TRY(tvbo_next_row(&first, err));
    TVBO_TRY(tvbo_peek_row(&scratch, &first, &second, err));
    TVBO_TRY(tvbo_at_line(&first.lines, refuse_column_numbers(&first.row, &second.row, err), err));
    const bool named = tvbo_has_only_names(&first.row);
    const bool indexed =
        tvbo_heads_an_index(&first.row, &second) ||
        (named && first.row.count > 1 && tvbo_is_one_of(first.row.cells[0], INDEX_NAMES));
    TVBO_TRY(tvbo_at_line(&first.lines, refuse_shuffled_axes(&first.row, indexed, err), err));

    reading r = {.first_column = indexed,
                 .width = first.row.count,
                 .values = TVBO_LIST(&scratch, double),
                 .lines = TVBO_LIST(&scratch, size_t)};
    TVBO_TRY(tvbo_visit_rows(named || indexed ? &second : &first, add_row, &r, err));
    if (r.lines.count == 0)
        return tvbo_refuse(err, "", "%s has no rows of numbers", file.name);
    *table = (tvbo_table){.source = file.name,
                          .rows = r.lines.count,
                          .columns = r.width - r.first_column,
                          .values = tvbo_list_copy(arena, &r.values),
                          .lines = tvbo_list_copy(arena, &r.lines)};
    return tvbo_arena_check(arena, err);
}
