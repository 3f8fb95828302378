#include "readers/header.h"

#include "readers/numbers.h"
#include "readers/words.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

size_t tvbo_column_among(const tvbo_row *names, const char *choices)
{
    size_t column = 0;
    while (column < names->count && !tvbo_is_one_of(names->cells[column], choices))
        column++;
    return column;
}

size_t tvbo_column_called(const tvbo_row *names, const char *name)
{
    size_t column = 0;
    while (column < names->count && !(name && strcasecmp(names->cells[column], name) == 0))
        column++;
    return column;
}

bool tvbo_has_only_names(const tvbo_row *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (strspn(row->cells[i], TVBO_DIGITS "+-.") > 0 || tvbo_is_number(row->cells[i]))
            return false;
    return true;
}

bool tvbo_counts_columns(const tvbo_row *row, size_t first)
{
    for (size_t i = first; i < row->count; i++) {
        char name[24];
        snprintf(name, sizeof name, "%zu", i - first);
        if (strcmp(row->cells[i], name) != 0)
            return false;
    }
    return true;
}

/* A header that is one name short may also have lost its last, so ask for R's other habits. */
static bool is_written_by_r(const tvbo_row *first, const tvbo_rows *second)
{
    return second->row.count == first->count + 1 && second->lines.text[0] == '"' &&
           strcmp(second->row.cells[0], "1") == 0 && strchr(" \t", second->separator);
}

bool tvbo_heads_an_index(tvbo_row *first, const tvbo_rows *second)
{
    const char *corner = tvbo_cell(first, 0);
    if (!*corner || strcmp(corner, "Unnamed: 0") == 0)
        return first->count > 1 && (tvbo_has_only_names(first) || tvbo_counts_columns(first, 1));
    if (!tvbo_has_only_names(first) || !is_written_by_r(first, second))
        return false;
    memmove(first->cells + 1, first->cells, first->count * sizeof *first->cells);
    first->cells[0] += strlen(corner);
    first->written = ++first->count;
    return true;
}
