/* The summary as aligned text. */
#include "base/common.h"
#include "base/text.h"
#include "job/document.h"
#include "study/summary.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef enum column {
    CELL,
    SPACE,
    TIME,
    CLASS,
    DELTA,
    STEPS,
    POLICY,
    SWEEP,
    DONE,
    MEAN,
    LATE,
    FLOOR,
    UPPER,
    GROWTH,
    PREDICTION,
    COLUMNS
} column;

static const char *const titles[COLUMNS] = {
    "cell", "space", "time",        "class", "delta", "n",        "policy", "sweep",
    "done", "R_n/n", "second half", "floor", "upper", "exponent", "Thm 5.1"};

typedef struct line {
    char field[COLUMNS][512];
} line;

#define APPEND(l, c, ...) tvbo_append((l)->field[c], sizeof(l)->field[c], __VA_ARGS__)

/* To two digits of the standard error. */
static void append_estimate(line *l, column c, tvbo_estimate estimate)
{
    const double error = estimate.standard_error;
    if (error > 0) {
        const int decimals = (int)fmin(9, fmax(0, 1 - floor(log10(error))));
        APPEND(l, c, "%.*f ± %.*f", decimals, estimate.value, decimals, error);
    } else if (!isnan(estimate.value)) {
        APPEND(l, c, "%.3g", estimate.value);
    }
}

static const char *unless(const char *name, const char *obvious)
{
    return strcmp(name, obvious) == 0 || strcmp(name, TVBO_UNNAMED) == 0 ? "" : name;
}

static line describe(size_t cell, const tvbo_summary_row *row)
{
    line l;
    for (column c = 0; c < COLUMNS; c++)
        l.field[c][0] = '\0';
    APPEND(&l, CELL, "%zu", cell);
    APPEND(&l, SPACE, "%s", unless(row->space, ""));
    APPEND(&l, TIME, "%s", unless(row->time, row->kernel_class));
    APPEND(&l, CLASS, "%s", row->kernel_class);
    APPEND(&l, DELTA, "%g", row->delta);
    APPEND(&l, STEPS, "%" PRId64, row->n);
    const char *name = unless(row->policy, row->acquisition);
    APPEND(&l, POLICY, "%s%s%s", name, *name ? ": " : "", row->acquisition);
    if (*row->beta_rule)
        APPEND(&l, POLICY, " β=%s", row->beta_rule);
    else if (!isnan(row->beta))
        APPEND(&l, POLICY, " β=%g", row->beta);
    APPEND(&l, SWEEP, "%s", row->sweep);
    APPEND(&l, DONE, "%" PRId64, row->done);
    if (row->done != row->replications)
        APPEND(&l, DONE, " of %" PRId64, row->replications);
    append_estimate(&l, MEAN, row->mean_regret);
    append_estimate(&l, LATE, row->late_regret);
    append_estimate(&l, FLOOR, (tvbo_estimate){.value = row->regret_floor});
    append_estimate(&l, UPPER, (tvbo_estimate){.value = row->upper_bound});
    append_estimate(&l, GROWTH, row->growth_exponent);
    APPEND(&l, PREDICTION, "%s", row->prediction);
    return l;
}

static size_t characters(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += (*text & 0xC0) != 0x80; /* UTF-8 continuation bytes take no room */
    return count;
}

static void print_field(FILE *out, column c, const char *text, const size_t *widths)
{
    const char *shown = *text ? text : "-";
    if (c == PREDICTION)
        fprintf(out, "%s\n", shown);
    else if (widths[c] > 0)
        fprintf(out, "%s%*s", shown, (int)(widths[c] + 2 - characters(shown)), "");
}

void tvbo_summary_print(FILE *out, size_t cells, const tvbo_summary_row *rows)
{
    size_t widths[COLUMNS] = {0};
    for (size_t cell = 0; cell < cells; cell++) {
        const line l = describe(cell, &rows[cell]);
        for (column c = 0; c < COLUMNS; c++)
            widths[c] = tvbo_max(widths[c], characters(l.field[c]));
    }
    for (column c = 0; c < COLUMNS; c++) {
        const bool needless = widths[c] == 0 && (c == SPACE || c == TIME || c == SWEEP);
        widths[c] = needless ? 0 : tvbo_max(widths[c], strlen(titles[c]));
        print_field(out, c, titles[c], widths);
    }
    for (size_t cell = 0; cell < cells; cell++) {
        const line l = describe(cell, &rows[cell]);
        for (column c = 0; c < COLUMNS; c++)
            print_field(out, c, l.field[c], widths);
    }
}
