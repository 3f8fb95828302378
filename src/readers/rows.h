/* Delimited text, row by row: the ground that edge lists, tables and selections share. */
#pragma once

#include "readers/cells.h"

#define TVBO_SEPARATORS "\t;, " /* by preference */

/* A plain copy shares its cells; tvbo_peek_row makes one that does not. */
typedef struct tvbo_rows {
    tvbo_lines lines;
    char separator;
    tvbo_row row;       /* the current one; empty at the end */
    tvbo_lines comment; /* about to give the last comment passed, if `comment.next` is set */
    /* If set, is asked of each comment, split as a row, whether it may have been meant as one. */
    bool (*is_like_row)(const void *context, const struct tvbo_rows *rows);
    const void *context;
    size_t rows_in_comments,
        first_in_comments; /* how many it accepted, and the line of the first */
} tvbo_rows;

/* Finds the separator, and stops before the first row. */
tvbo_status tvbo_rows_open(tvbo_arena *scratch, tvbo_file file, tvbo_rows *rows, tvbo_error *err);

/* Passes over comments and empty rows. A refusal names the line. */
tvbo_status tvbo_next_row(tvbo_rows *rows, tvbo_error *err);

/* A copy of `rows` with cells of its own, moved on by one row. */
tvbo_status tvbo_peek_row(tvbo_arena *scratch, const tvbo_rows *rows, tvbo_rows *ahead,
                          tvbo_error *err);

typedef tvbo_status tvbo_row_visitor(void *context, const tvbo_rows *rows, tvbo_error *err);

/* Visits the current row and all after it, and adds the line to a visitor's refusal. */
tvbo_status tvbo_visit_rows(tvbo_rows *rows, tvbo_row_visitor *visit, void *context,
                            tvbo_error *err);

/* Refuses a row that has not `width` cells, of which the last may be empty. */
tvbo_status tvbo_expect_width(const tvbo_row *row, size_t width, tvbo_error *err);
