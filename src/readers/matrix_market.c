/* A square matrix of weights. As in any sparse matrix, a zero is the same as no entry. */
#include "readers/graph_formats.h"
#include "readers/labels.h"
#include "readers/lines.h"
#include "readers/words.h"

#include <string.h>
#include <strings.h>

static const char BANNER[] = "MatrixMarket";

typedef struct matrix {
    bool dense, pattern, symmetric;
    bool weighted; /* the values are wanted */
    size_t order, entries;
} matrix;

bool tvbo_is_matrix_market(tvbo_file file)
{
    const char *word = file.bytes + strspn(file.bytes, "\xEF\xBB\xBF\r\n%" TVBO_BLANKS);
    return strncasecmp(word, BANNER, strlen(BANNER)) == 0 || tvbo_has_extension(file.name, ".mtx");
}

/* Takes one of `choices`, and tells whether it is `marked`. */
static tvbo_status take_choice(tvbo_lines *lines, const char *choices, const char *marked,
                               bool *is_marked, tvbo_error *err)
{
    const char *word = tvbo_next_word(lines);
    if (!tvbo_is_one_of(word, choices))
        return tvbo_refuse(err, "", "expected one of `%s`, not `%.80s`", choices, word);
    *is_marked = tvbo_is_one_of(word, marked);
    return TVBO_OK;
}

static tvbo_status read_banner(tvbo_lines *lines, matrix *m, tvbo_error *err)
{
    tvbo_next_filled_line(lines, '\0');
    lines->rest += strspn(lines->rest, "%" TVBO_BLANKS);
    if (!tvbo_is_one_of(tvbo_next_word(lines), BANNER) ||
        !tvbo_is_one_of(tvbo_next_word(lines), "matrix"))
        return tvbo_refuse(err, "", "expected the file to start with `%%%%%s matrix`", BANNER);
    TVBO_TRY(take_choice(lines, "coordinate array", "array", &m->dense, err));
    TVBO_TRY(take_choice(lines, m->dense ? "real integer" : "real integer pattern", "pattern",
                         &m->pattern, err));
    return take_choice(lines, "general symmetric", "symmetric", &m->symmetric, err);
}

static tvbo_status read_sizes(tvbo_lines *lines, matrix *m, tvbo_error *err)
{
    size_t columns = 0;
    tvbo_next_filled_line(lines, '%');
    TVBO_TRY(tvbo_expect_count(tvbo_next_word(lines), "the number of rows", &m->order, err));
    TVBO_TRY(tvbo_expect_count(tvbo_next_word(lines), "the number of columns", &columns, err));
    if (columns != m->order)
        return tvbo_refuse(err, "", "expected a square matrix, not %zu by %zu", m->order, columns);
    TVBO_TRY(tvbo_check_limit(m->order, TVBO_MOST_POINTS, "vertices", err));
    if (m->dense) {
        m->entries = m->symmetric ? m->order * (m->order + 1) / 2 : m->order * m->order;
    } else {
        TVBO_TRY(
            tvbo_expect_count(tvbo_next_word(lines), "the number of entries", &m->entries, err));
        TVBO_TRY(tvbo_check_limit(m->entries, TVBO_MOST_EDGES, "edges", err));
    }
    TVBO_TRY(tvbo_expect_line_end(lines, err));
    return tvbo_check_room(lines, m->entries, strlen(m->dense ? "0\n" : "1 1\n"), "entries", err);
}

static tvbo_status take_vertex(tvbo_lines *lines, size_t order, int32_t *vertex, tvbo_error *err)
{
    size_t number = 0;
    TVBO_TRY(tvbo_expect_count(tvbo_next_word(lines), "a row and a column", &number, err));
    if (number < 1 || number > order)
        return tvbo_refuse(err, "", "expected an index from 1 to %zu, not %zu", order, number);
    *vertex = (int32_t)number - 1;
    return TVBO_OK;
}

/* `edge` holds the entry's place in a dense matrix. */
static tvbo_status read_entry(tvbo_lines *lines, const matrix *m, tvbo_edge edge, tvbo_list *listed,
                              tvbo_error *err)
{
    if (!m->dense) {
        TVBO_TRY(take_vertex(lines, m->order, &edge.from, err));
        TVBO_TRY(take_vertex(lines, m->order, &edge.to, err));
    }
    double value = 1;
    if (!m->pattern)
        TVBO_TRY(tvbo_expect_real(tvbo_next_word(lines), "a weight", &value, err));
    TVBO_TRY(tvbo_expect_line_end(lines, err));
    edge.weight = m->weighted ? value : 1;
    return value == 0 ? TVBO_OK : tvbo_list_edge(listed, edge, err);
}

static tvbo_status read_matrix(tvbo_lines *lines, matrix *m, tvbo_list *listed, tvbo_error *err)
{
    TVBO_TRY(read_banner(lines, m, err));
    TVBO_TRY(read_sizes(lines, m, err));
    TVBO_TRY(tvbo_list_reserve(listed, m->dense ? 0 : m->entries, err));
    tvbo_edge place = {0};
    for (size_t i = 0; i < m->entries; i++) {
        if (!tvbo_next_filled_line(lines, '%'))
            return tvbo_refuse(err, "", "the file ends after %zu of %zu entries", i, m->entries);
        TVBO_TRY(read_entry(lines, m, place, listed, err));
        if ((size_t)++place.from ==
            m->order) { /* down each column, or its part from the diagonal */
            place.to++;
            place.from = m->symmetric ? place.to : 0;
        }
    }
    if (tvbo_next_filled_line(lines, '%'))
        return tvbo_refuse(err, "", "more than the %zu entries that the file declares", m->entries);
    return TVBO_OK;
}

tvbo_status tvbo_read_matrix_market(tvbo_graph_reading *reading, tvbo_error *err)
{
    if (reading->weight_column && !tvbo_is_one_of(reading->weight_column, "none"))
        return tvbo_refuse(err, "weight_column",
                           "%s is a matrix and has no columns to choose; only `none` applies",
                           reading->file.name);
    matrix m = {.weighted = !reading->weight_column};
    tvbo_lines lines;
    TVBO_TRY(tvbo_lines_open(reading->scratch, reading->file, &lines, err));
    TVBO_TRY(tvbo_lines_expect_text(&lines, err));
    TVBO_TRY(tvbo_at_line(&lines, read_matrix(&lines, &m, &reading->listed, err), err));
    reading->graph->vertices = m.order;
    return tvbo_number_labels(reading->arena, m.order, 1, NULL, &reading->graph->labels, err);
}
