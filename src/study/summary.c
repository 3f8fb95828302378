#include "study/summary.h"

#include "base/common.h"
#include "base/text.h"
#include "job/values.h"
#include "policy/beta.h"
#include "policy/policy.h"

#include <math.h>
#include <string.h>

/* Theorem 5.1: linear for any policy under a continuous spectrum, and sublinear for GP-UCB under a
 * discrete one. With one candidate there is no regret to predict. */
static const char *prediction(const tvbo_cell *cell, const tvbo_plan *plan)
{
    const tvbo_class spectrum = tvbo_class_of(cell->time);
    if (plan->candidates == 1)
        return "";
    if (spectrum == TVBO_BROADBAND || spectrum == TVBO_BAND_LIMITED)
        return "linear";
    return tvbo_beta_is_proved(cell->policy) ? "sublinear" : "";
}

/* The swept keys that have no column of their own. */
static const char *other_sweeps(tvbo_arena *arena, const tvbo_job_cell *cell)
{
    char text[512] = "";
    for (tvbo_kind kind = 0; kind < TVBO_KINDS; kind++) {
        const tvbo_settings *settings = &cell->parts[kind]->settings;
        const char *prefix = kind == TVBO_STUDY ? "" : tvbo_sections[kind].name;
        for (const tvbo_value *value = settings->values; value < settings->values + settings->count;
             value++) {
            const tvbo_key *key = value->key;
            if (!value->swept || key == &tvbo_key_n || key == &tvbo_key_delta ||
                key == &tvbo_key_acquisition || key == &tvbo_key_beta)
                continue;
            tvbo_append(text, sizeof text, "%s%s%s%s=", *text ? " " : "", prefix,
                        *prefix ? "." : "", key->name);
            tvbo_describe_value(value, text, sizeof text);
        }
    }
    return tvbo_arena_copy(arena, text, strlen(text));
}

tvbo_status tvbo_summary_label(tvbo_arena *arena, const tvbo_job *job, size_t cell,
                               const tvbo_plan *plan, tvbo_summary_row *row, tvbo_error *err)
{
    const tvbo_job_cell *source = &job->cells[cell];
    const tvbo_value *beta = tvbo_settings_find(source->cell.policy, &tvbo_key_beta);
    *row = (tvbo_summary_row){.space = source->parts[TVBO_SPACE]->section->name,
                              .time = source->parts[TVBO_TIME]->section->name,
                              .policy = source->parts[TVBO_POLICY]->section->name,
                              .kernel_class = tvbo_class_name(tvbo_class_of(source->cell.time)),
                              .acquisition = tvbo_acquisition_of(source->cell.policy)->option.name,
                              .beta_rule = beta && beta->option ? beta->option->name : "",
                              .beta = beta && !beta->option ? beta->number : NAN,
                              .sweep = other_sweeps(arena, source),
                              .engine_used = tvbo_engine_of(&plan->engine)->option.name,
                              .prediction = prediction(&source->cell, plan),
                              .n = (int64_t)source->cell.n,
                              .replications = (int64_t)job->replications,
                              .delta = source->cell.delta,
                              .done = -1,
                              .failed = -1,
                              .mean_regret = {NAN, NAN},
                              .late_regret = {NAN, NAN},
                              .growth_exponent = {NAN, NAN},
                              .regret_floor = NAN,
                              .upper_bound = NAN};
    return tvbo_arena_check(arena, err);
}

/* Welford's running means and sums of products, of x = R_n and y = R_(n/2). */
typedef struct moments {
    double count, x, y, xx, xy, yy;
} moments;

static void add_pair(moments *m, double x, double y)
{
    const double dx = x - m->x, dy = y - m->y;
    m->count++;
    m->x += dx / m->count;
    m->y += dy / m->count;
    m->xx += dx * (x - m->x);
    m->xy += dx * (y - m->y);
    m->yy += dy * (y - m->y);
}

/* The mean of a·x + b·y. */
static tvbo_estimate combination(const moments *m, double a, double b)
{
    const double squares = fmax(0, a * a * m->xx + 2 * a * b * m->xy + b * b * m->yy);
    return (tvbo_estimate){a * m->x + b * m->y,
                           m->count > 1 ? sqrt(squares / (m->count - 1) / m->count) : NAN};
}

static void estimate(const moments *m, size_t steps, tvbo_summary_row *row)
{
    const double n = (double)steps, half = floor(n / 2);
    row->mean_regret = combination(m, 1 / n, 0);
    row->late_regret = combination(m, 1 / (n - half), -1 / (n - half));
    if (m->y > 0) { /* the ratio of the means, with its error by the delta method */
        const double scale = 1 / log(n / half);
        row->growth_exponent = combination(m, scale / m->x, -scale / m->y);
        row->growth_exponent.value = scale * log(m->x / m->y);
    }
}

tvbo_status tvbo_summary_measure(tvbo_store *store, const tvbo_job *job, size_t cell,
                                 const tvbo_plan *plan, tvbo_summary_row *row, tvbo_error *err)
{
    enum { CHUNK = 1024 };
    const tvbo_cell *source = &job->cells[cell].cell;
    const tvbo_layout layout = tvbo_layout_of(source, plan);
    const size_t n = source->n, last = layout.extent[TVBO_AXIS_STEP] - 1;
    const bool bounded = layout.row_bytes[TVBO_UPPER_BOUND] > 0;
    TVBO_SCOPED_ARENA(scratch);
    int64_t *steps = TVBO_NEW(&scratch, int64_t, last + 1);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    tvbo_recorded_steps(source, steps);
    size_t middle = 0;
    while (steps[middle] < (int64_t)(n / 2))
        middle++;

    moments regret = {0};
    double bounds = 0, status[CHUNK], whole[CHUNK], half[CHUNK] = {0}, bound[CHUNK] = {0};
    row->failed = 0;
    for (size_t first = 0; first < job->replications; first += CHUNK) {
        const size_t count = tvbo_min(CHUNK, job->replications - first);
        TVBO_TRY(tvbo_store_read_status(store, cell, first, count, status, err));
        TVBO_TRY(
            tvbo_store_read(store, cell, TVBO_CUMULATIVE_REGRET, first, count, last, whole, err));
        if (n > 1)
            TVBO_TRY(tvbo_store_read(store, cell, TVBO_CUMULATIVE_REGRET, first, count, middle,
                                     half, err));
        if (bounded)
            TVBO_TRY(
                tvbo_store_read(store, cell, TVBO_UPPER_BOUND, first, count, last, bound, err));
        for (size_t i = 0; i < count; i++) {
            row->failed += status[i] == TVBO_ROW_FAILED;
            if (status[i] == TVBO_ROW_DONE) {
                add_pair(&regret, whole[i], half[i]);
                bounds += bound[i];
            }
        }
    }
    row->done = (int64_t)regret.count;
    if (row->done > 0) {
        estimate(&regret, n, row);
        row->upper_bound = bounded ? bounds / regret.count / (double)n : NAN;
    }
    TVBO_TRY(tvbo_store_read(store, cell, TVBO_REGRET_FLOOR, 0, 1, last, &row->regret_floor, err));
    row->regret_floor /= (double)n;
    return TVBO_OK;
}
