/* The summary, or the forecast of --check, as text for a terminal. */
#include "base/common.h"
#include "base/text.h"
#include "job/document.h"
#include "measure/criteria.h"
#include "study/columns.h"
#include "study/notes.h"
#include "study/progress.h"
#include "study/summary.h"
#include "study/sweep_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SWEPT_KEYS = 24 };

typedef enum column {
    CELL,
    OBJECTIVE,
    SPACE,
    TIME,
    CLASS,
    DELTA,
    STEPS,
    POLICY,
    FIRST_SWEPT_KEY,
    DONE = FIRST_SWEPT_KEY + MOST_SWEPT_KEYS,
    FAILED,
    VALUE,
    VERDICT,
    SCORE,
    REPLICATION_SECONDS,
    BEST_VALUES,
    VALUE_DIFFERENCE,
    HELD,
    HELD_DIFFERENCE,
    STEPS_TAKEN,
    MEAN,
    DIFFERENCE,
    BASELINE,
    LATE,
    FIXED,
    UNIFORM,
    FLOOR,
    LOWER,
    UPPER,
    GROWTH,
    PREDICTION,
    COUNT,
    COUNT_GROWTH,
    ENGINE,
    SECONDS,
    MEMORY,
    STEP_CORRELATION,
    NEIGHBOUR_CORRELATION,
    COLUMNS
} column;

_Static_assert((int)COLUMNS <= (int)TVBO_MOST_PRINTED_COLUMNS,
               "A line has a field for each column.");

static const tvbo_column usual_columns[COLUMNS] = {
    [CELL] = {.title = "cell"},
    [OBJECTIVE] = {.title = "objective"},
    [SPACE] = {.title = "space"},
    [TIME] = {.title = "time"},
    [CLASS] = {.title = "kernel class"},
    [DELTA] = {.title = "delta"},
    [STEPS] = {.title = "n"},
    [POLICY] = {.title = "policy"},
    [DONE] = {.title = "replications"},
    [FAILED] = {.title = "failed"},
    [VALUE] = {.title = "value", .stays = true},
    [VERDICT] = {.title = "verdict", .stays = true},
    [SCORE] = {.title = "score", .stays = true},
    [REPLICATION_SECONDS] = {.title = "seconds", .stays = true},
    [BEST_VALUES] = {.title = "best values", .stays = true},
    [VALUE_DIFFERENCE] = {.title = "its difference", .stays = true},
    [HELD] = {.title = "held regret", .stays = true},
    [HELD_DIFFERENCE] = {.title = "held less baseline", .stays = true},
    [STEPS_TAKEN] = {.title = "steps taken"},
    [MEAN] = {.title = "regret per step", .stays = true},
    [DIFFERENCE] = {.title = "less baseline", .stays = true},
    [BASELINE] = {.title = "baseline"},
    [LATE] = {.title = "in second half"},
    [FIXED] = {.title = "best fixed choice"},
    [UNIFORM] = {.title = "uniform choice"},
    [FLOOR] = {.title = "least possible", .starts_part = true},
    [LOWER] = {.title = "lower bound"},
    [UPPER] = {.title = "upper bound"},
    [GROWTH] = {.title = "growth so far", .stays = true},
    [PREDICTION] = {.title = "in the limit"},
    [COUNT] = {.title = "eigenvalue count"},
    [COUNT_GROWTH] = {.title = "count's growth"},
    [ENGINE] = {.title = "engine", .starts_part = true},
    [SECONDS] = {.title = "core time", .stays = true},
    [MEMORY] = {.title = "MB a rank"},
    [STEP_CORRELATION] = {.title = "step correlation"},
    [NEIGHBOUR_CORRELATION] = {.title = "neighbour correlation"},
};

/* A tuned policy is shown by one of its cells, with the failures of them all. */
typedef struct tuned_line {
    size_t cell;
    int64_t failed;
} tuned_line;

typedef struct table {
    size_t cells;
    const tvbo_summary_row *rows;
    const tvbo_forecast *forecasts; /* If not NULL, these take the place of the results. */
    const tuned_line *tuned;        /* If not NULL, the lines are these and not the cells. */
    size_t tuned_count;
    size_t swept_count;
    char swept_keys[MOST_SWEPT_KEYS][TVBO_FIELD_BYTES];
} table;

#define APPEND(l, c, ...) tvbo_append((l)->fields[c], sizeof(l)->fields[c], __VA_ARGS__)

/* Appends an estimate, rounded to two digits of its standard error. An objective may have any
 * units, so very small and very large numbers get an exponent. */
static void append_estimate(tvbo_texts *l, column c, tvbo_estimate estimate)
{
    const double value = estimate.value, error = estimate.standard_error;
    if (isnan(value))
        return;
    if (isnan(error) || tvbo_is_rounding(estimate)) {
        APPEND(l, c, fabs(value) >= 999 && fabs(value) < 1e12 ? "%.0f" : "%.3g", value);
        return;
    }
    const double size = fmax(fabs(value), error), decimals = 1 - floor(log10(error));
    if (size < 1e-6 || size >= 1e12 || decimals > 9)
        APPEND(l, c, "%.*e ± %.1e", (int)fmax(1, floor(log10(size)) + decimals), value, error);
    else
        APPEND(l, c, "%.*f ± %.*f", (int)fmax(0, decimals), value, (int)fmax(0, decimals), error);
}

static size_t place_of_key(const table *t, const char *key)
{
    size_t place = 0;
    while (place < t->swept_count && strcmp(t->swept_keys[place], key) != 0)
        place++;
    return place;
}

static void list_swept_keys(table *t)
{
    char key[TVBO_FIELD_BYTES], value[TVBO_FIELD_BYTES];
    for (size_t cell = 0; cell < t->cells; cell++)
        for (const char *rest = t->rows[cell].sweep; tvbo_next_swept(&rest, key, value);)
            if (place_of_key(t, key) == t->swept_count && t->swept_count + 1 < MOST_SWEPT_KEYS)
                memcpy(t->swept_keys[t->swept_count++], key, sizeof key);
}

static bool differs_among_rivals(const table *t, const char *key)
{
    char one[TVBO_FIELD_BYTES], other[TVBO_FIELD_BYTES];
    for (size_t line = 1; line < t->tuned_count; line++) {
        const tvbo_summary_row *row = &t->rows[t->tuned[line].cell],
                               *last = &t->rows[t->tuned[line - 1].cell];
        if (row->setting == last->setting && strcmp(tvbo_swept_value(row->sweep, key, one),
                                                    tvbo_swept_value(last->sweep, key, other)) != 0)
            return true;
    }
    return false;
}

/* Among tuned policies, only a setting's keys keep a column, so that the verdict fits beside the
 * policy's name. */
static void keep_keys_of_settings(table *t)
{
    size_t kept = 0;
    for (size_t place = 0; place < t->swept_count; place++)
        if (!differs_among_rivals(t, t->swept_keys[place]))
            memmove(t->swept_keys[kept++], t->swept_keys[place], TVBO_FIELD_BYTES);
    t->swept_count = kept;
}

/* Each listed key has a column, and one more column takes the rest. */
static void describe_sweep(const table *t, const char *rest, tvbo_texts *l)
{
    char key[TVBO_FIELD_BYTES], value[TVBO_FIELD_BYTES];
    while (tvbo_next_swept(&rest, key, value)) {
        const size_t place = place_of_key(t, key);
        const size_t c =
            t->tuned && place == t->swept_count ? BEST_VALUES : FIRST_SWEPT_KEY + place;
        if (place == t->swept_count)
            APPEND(l, c, "%s%s=", *l->fields[c] ? " " : "", key);
        char *end = NULL;
        const double number = strtod(value, &end);
        if (!*end && strchr(value, '.'))
            APPEND(l, c, "%g", number);
        else
            APPEND(l, c, "%s", value);
    }
}

static const char *unless(const char *name, const char *obvious)
{
    return strcmp(name, obvious) == 0 || strcmp(name, TVBO_UNNAMED) == 0 ? "" : name;
}

static void describe_labels(const table *t, size_t cell, tvbo_texts *l)
{
    const tvbo_summary_row *row = &t->rows[cell];
    APPEND(l, CELL, "%zu", cell);
    APPEND(l, OBJECTIVE, "%s", unless(row->labels[TVBO_OBJECTIVE], ""));
    APPEND(l, SPACE, "%s", unless(row->labels[TVBO_SPACE], ""));
    APPEND(l, TIME, "%s", unless(row->labels[TVBO_TIME], row->kernel_class));
    APPEND(l, CLASS, "%s", row->kernel_class);
    APPEND(l, DELTA, "%g", row->delta);
    APPEND(l, STEPS, "%" PRId64, row->n);
    const char *name = unless(row->labels[TVBO_POLICY], row->acquisition);
    APPEND(l, POLICY, "%s%s%s", name, *name ? ": " : "", row->acquisition);
    if (*row->beta_rule)
        APPEND(l, POLICY, " β=%s", row->beta_rule);
    else if (!isnan(row->beta))
        APPEND(l, POLICY, " β=%g", row->beta);
    describe_sweep(t, row->sweep, l);
}

static void describe_forecast(const void *context, size_t cell, tvbo_texts *l)
{
    const table *t = context;
    const tvbo_forecast *forecast = &t->forecasts[cell];
    describe_labels(t, cell, l);
    APPEND(l, ENGINE, "%s", t->rows[cell].engine_used);
    APPEND(l, SECONDS, "%s%s", forecast->is_open_ended ? "at least " : "",
           tvbo_duration_of(forecast->seconds).text);
    APPEND(l, MEMORY, "%.0f", ceil(forecast->bytes / 1e6));
    APPEND(l, STEP_CORRELATION, "%.6g", forecast->step_correlation);
    if (!isnan(forecast->neighbour_correlation))
        APPEND(l, NEIGHBOUR_CORRELATION, "%.6g", forecast->neighbour_correlation);
}

static void append_baseline(tvbo_texts *l, column c, const tvbo_comparison *comparison)
{
    if (comparison->even >= 0 && comparison->even == comparison->odd)
        APPEND(l, c, "cell %" PRId64, comparison->even);
    else if (comparison->even >= 0)
        APPEND(l, c, "cells %" PRId64 ", %" PRId64, comparison->even, comparison->odd);
}

static void describe_results(const void *context, size_t cell, tvbo_texts *l)
{
    const table *t = context;
    const tvbo_summary_row *row = &t->rows[cell];
    describe_labels(t, cell, l);
    APPEND(l, DONE, "%" PRId64, row->done);
    if (row->done != row->replications)
        APPEND(l, DONE, " of %" PRId64, row->replications);
    APPEND(l, DONE, "%s", tvbo_misses_target(row) ? " !" : "");
    if (row->failed > 0)
        APPEND(l, FAILED, "%" PRId64, row->failed);
    if (strcmp(row->compare, "regret") != 0 && strcmp(row->compare, "held") != 0) {
        append_estimate(l, VALUE, row->value);
        append_estimate(l, VALUE_DIFFERENCE, row->difference);
    }
    append_estimate(l, HELD, row->held_regret);
    append_estimate(l, HELD_DIFFERENCE, row->held_comparison.difference);
    append_estimate(l, STEPS_TAKEN, (tvbo_estimate){.value = row->steps_taken});
    append_estimate(l, MEAN, row->mean_regret);
    append_estimate(l, DIFFERENCE, row->comparison.difference);
    if (row->pairs > 0 && row->pairs != row->done)
        APPEND(l, DIFFERENCE, " on %" PRId64, row->pairs);
    append_baseline(l, BASELINE, &row->comparison);
    append_estimate(l, LATE, row->late_regret);
    append_estimate(l, FIXED, (tvbo_estimate){.value = row->fixed_regret.value});
    if (!isnan(row->fixed_regret.value))
        append_estimate(l, UNIFORM, (tvbo_estimate){.value = row->uniform_regret.value});
    append_estimate(l, FLOOR, (tvbo_estimate){.value = row->regret_floor});
    append_estimate(l, LOWER, (tvbo_estimate){.value = row->lower_bound.value});
    append_estimate(l, UPPER, (tvbo_estimate){.value = row->upper_bound});
    if (tvbo_has_growth(row))
        append_estimate(l, GROWTH, row->growth_exponent);
    APPEND(l, GROWTH, "%s", tvbo_is_far_from_limit(row) ? " *" : "");
    APPEND(l, PREDICTION, "%s", row->prediction);
    append_estimate(l, COUNT, row->count);
    append_estimate(l, COUNT_GROWTH, row->count_exponent);
}

static const char *verdict_of(const tvbo_tuned *tuned)
{
    if (tuned->replications == 0)
        return "not compared";
    if (tuned->is_contender < 0)
        return "untested";
    return tuned->is_best ? "best" : (tuned->is_contender ? "contender" : "worse");
}

/* A tuned policy is shown with the values of its best cell. */
static void describe_tuned(const void *context, size_t line, tvbo_texts *l)
{
    const table *t = context;
    const tvbo_summary_row *row = &t->rows[t->tuned[line].cell];
    const tvbo_tuned *tuned = &row->tuned;
    describe_labels(t, t->tuned[line].cell, l);
    APPEND(l, CELL, "%s", tuned->at_edge ? " >" : "");
    APPEND(l, DONE, "%" PRId64, tuned->replications);
    if (t->tuned[line].failed > 0)
        APPEND(l, FAILED, "%" PRId64, t->tuned[line].failed);
    append_estimate(l, VALUE, tuned->value);
    APPEND(l, VERDICT, "%s", verdict_of(tuned));
    append_estimate(l, SCORE, (tvbo_estimate){.value = tuned->score.value});
    if (tuned->replications > 0)
        APPEND(l, REPLICATION_SECONDS, "%.2g",
               (t->rows[tuned->even].seconds.value + t->rows[tuned->odd].seconds.value) / 2);
}

/* Where some cells have a tick, those that have none hold the regret that they have per step. */
static const char *criterion_title(const table *t)
{
    const char *name = t->rows->compare;
    for (size_t cell = 0; cell < t->cells; cell++)
        if (strcmp(t->rows[cell].compare, name) != 0)
            name = "held";
    return tvbo_criterion_named(name).title;
}

static void print_table(FILE *out, table *t)
{
    list_swept_keys(t);
    keep_keys_of_settings(t);
    tvbo_column columns[COLUMNS];
    for (size_t c = 0; c < COLUMNS; c++) {
        const size_t key = c - FIRST_SWEPT_KEY;
        columns[c] = usual_columns[c];
        if (!columns[c].title)
            columns[c].title = key < t->swept_count ? t->swept_keys[key] : "other keys";
        columns[c].stays |= t->cells == 1 && c > DONE;
    }
    columns[VALUE].title = criterion_title(t);
    tvbo_columns shown = {COLUMNS, t->cells, columns,
                          t->forecasts ? describe_forecast : describe_results, t};
    if (t->tuned) {
        columns[CELL].title = "best cell";
        shown.rows = t->tuned_count;
        shown.describe = describe_tuned;
    }
    tvbo_print_columns(out, &shown);
}

static int by_number(const void *first, const void *second)
{
    const int64_t *a = first, *b = second;
    return a[0] != b[0] ? (a[0] > b[0]) - (a[0] < b[0]) : (a[1] > b[1]) - (a[1] < b[1]);
}

/* Prints a line for each tuned policy, if some setting has more than one. */
static void print_verdict(FILE *out, size_t cells, const tvbo_summary_row *rows)
{
    TVBO_SCOPED_ARENA(scratch);
    int64_t(*order)[2] = tvbo_arena_allocate(&scratch, cells, sizeof *order);
    tuned_line *shown = TVBO_NEW(&scratch, tuned_line, cells);
    size_t count = 0;
    if (!order || !shown)
        return;
    for (size_t cell = 0; cell < cells; cell++) {
        order[cell][0] = rows[cell].setting;
        order[cell][1] = (int64_t)cell;
    }
    qsort(order, cells, sizeof *order, by_number);
    bool has_rivals = false;
    for (size_t i = 0; i < cells; i++) {
        const tvbo_summary_row *row = &rows[order[i][1]], *last = &rows[order[i - (i > 0)][1]];
        const bool is_rival =
            row->setting == last->setting && strcmp(row->policy, last->policy) != 0;
        has_rivals |= is_rival;
        if (i == 0 || is_rival || row->setting != last->setting)
            shown[count++].cell =
                (size_t)(row->tuned.best_cell < 0 ? order[i][1] : row->tuned.best_cell);
        shown[count - 1].failed += row->failed;
    }
    if (!has_rivals)
        return;
    table t = {.cells = cells, .rows = rows, .tuned = shown, .tuned_count = count};
    print_table(out, &t);
    tvbo_print_verdict_notes(out, cells, rows, count < cells);
}

void tvbo_forecast_print(FILE *out, size_t cells, const tvbo_summary_row *labels,
                         const tvbo_forecast *forecasts)
{
    print_table(out, &(table){.cells = cells, .rows = labels, .forecasts = forecasts});
    fputc('\n', out);
}

void tvbo_summary_print(FILE *out, size_t cells, const tvbo_summary_row *rows)
{
    print_verdict(out, cells, rows);
    print_table(out, &(table){.cells = cells, .rows = rows});
    tvbo_print_notes(out, cells, rows);
}
