#include "readers/rows.h"

#include "base/common.h"
#include "base/text.h"
#include "readers/words.h"

#include <string.h>

enum { SAMPLE_ROWS = 32 };

/* Such as #N/A, which a spreadsheet leaves in place of a value. */
static bool starts_with_failed_formula(const char *line)
{
    static const char *const marks[] = {"#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NUM!", "#NAME?"};
    for (size_t i = 0; i < TVBO_COUNT_OF(marks); i++)
        if (strncmp(line, marks[i], strlen(marks[i])) == 0)
            return true;
    return false;
}

static bool is_comment(const char *line)
{
    const char first = line[strspn(line, TVBO_BLANKS)];
    const bool excel_hint = strncmp(line, "sep=", 4) == 0 && strlen(line) <= 5;
    return (first == '#' && !starts_with_failed_formula(line)) || first == '%' || excel_hint;
}

static void examine_comment(tvbo_rows *rows)
{
    tvbo_error ignored;
    if (rows->is_like_row &&
        tvbo_split_row(rows->lines.text, rows->separator, &rows->row, &ignored) == TVBO_OK &&
        rows->is_like_row(rows->context, rows) && rows->rows_in_comments++ == 0)
        rows->first_in_comments = rows->lines.number;
    rows->row.count = 0;
}

static bool next_content_line(tvbo_rows *rows)
{
    for (tvbo_lines before = rows->lines; tvbo_next_line(&rows->lines); before = rows->lines) {
        const char *line = rows->lines.text;
        if (!line[strspn(line, TVBO_BLANKS ",;#%")])
            continue;
        if (!is_comment(line))
            return true;
        rows->comment = before;
        examine_comment(rows);
    }
    return false;
}

static bool is_made_of(const char *text, const char *characters)
{
    return !text[strspn(text, characters)];
}

/* Whether the first cells show that another separator is at work: `1,`, `1 2` or `a b 0,5`. */
static bool is_split_wrongly(const tvbo_row *row)
{
    for (size_t i = 0; i < 2; i++) {
        const char *cell = tvbo_cell(row, i);
        if (*cell && strchr(",;", cell[strlen(cell) - 1]))
            return true;
        if (strpbrk(cell, TVBO_BLANKS) && is_made_of(cell, TVBO_DIGITS TVBO_BLANKS ".-"))
            return true;
    }
    const char *first = tvbo_cell(row, 0), *last_word = strrchr(first, ' ');
    return row->count == 2 && last_word != strchr(first, ' ') &&
           is_made_of(last_word + 1, TVBO_DIGITS) && is_made_of(row->cells[1], TVBO_DIGITS);
}

/* How many of the first rows the separator splits into equally many cells. */
static size_t agreement(tvbo_rows rows, char separator)
{
    size_t widths[SAMPLE_ROWS], most = 0;
    tvbo_error ignored;
    for (size_t i = 0; i < SAMPLE_ROWS && next_content_line(&rows); i++) {
        const bool fits =
            tvbo_split_row(rows.lines.text, separator, &rows.row, &ignored) == TVBO_OK &&
            rows.row.written > 1 && !is_split_wrongly(&rows.row) &&
            (separator != '\t' || rows.row.count > 1 || !strpbrk(rows.lines.text, ",;"));
        widths[i] = fits ? rows.row.written : 0;
        size_t equal = 0;
        for (size_t j = 0; fits && j <= i; j++)
            equal += widths[j] == widths[i];
        most = tvbo_max(most, equal);
    }
    return most;
}

tvbo_status tvbo_rows_open(tvbo_arena *scratch, tvbo_file file, tvbo_rows *rows, tvbo_error *err)
{
    *rows = (tvbo_rows){.separator = ','};
    TVBO_TRY(tvbo_lines_open(scratch, file, &rows->lines, err));
    TVBO_TRY(tvbo_lines_expect_text(&rows->lines, err));
    TVBO_TRY(tvbo_row_create(scratch, &rows->lines, &rows->row, err));
    size_t best = 0;
    for (const char *separator = TVBO_SEPARATORS; *separator; separator++) {
        const size_t agreeing = agreement(*rows, *separator);
        if (agreeing > best) {
            best = agreeing;
            rows->separator = *separator;
        }
    }
    return TVBO_OK;
}

static tvbo_status split_line(tvbo_rows *rows, tvbo_error *err)
{
    const char *text = rows->lines.text;
    while (*text && (unsigned char)*text < 0x80) /* the full check is slow, and ASCII needs none */
        text++;
    if (*text && !tvbo_is_utf8(text))
        return tvbo_refuse(err, "", "expected UTF-8 text; save the file as UTF-8");
    return tvbo_split_row(rows->lines.text, rows->separator, &rows->row, err);
}

tvbo_status tvbo_next_row(tvbo_rows *rows, tvbo_error *err)
{
    rows->row.count = 0;
    while (rows->row.count == 0 && next_content_line(rows))
        TVBO_TRY(tvbo_at_line(&rows->lines, split_line(rows, err), err));
    return TVBO_OK;
}

tvbo_status tvbo_peek_row(tvbo_arena *scratch, const tvbo_rows *rows, tvbo_rows *ahead,
                          tvbo_error *err)
{
    *ahead = *rows;
    ahead->lines.text = TVBO_NEW(scratch, char, rows->lines.longest + 1);
    TVBO_TRY(tvbo_row_create(scratch, &rows->lines, &ahead->row, err));
    return tvbo_next_row(ahead, err);
}

tvbo_status tvbo_visit_rows(tvbo_rows *rows, tvbo_row_visitor *visit, void *context,
                            tvbo_error *err)
{
    while (rows->row.count > 0) {
        TVBO_TRY(tvbo_at_line(&rows->lines, visit(context, rows, err), err));
        TVBO_TRY(tvbo_next_row(rows, err));
    }
    return TVBO_OK;
}

tvbo_status tvbo_expect_width(const tvbo_row *row, size_t width, tvbo_error *err)
{
    if (row->count <= width && width <= row->written)
        return TVBO_OK;
    return tvbo_refuse(err, "", "found %zu columns, but the first row has %zu%s", row->count, width,
                       row->count > width ? "; start a title with `#`, and quote a cell that holds "
                                            "the separator"
                                          : "");
}
