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
                              .lower_bound = {NAN, NAN},
                              .count = {NAN, NAN},
                              .count_exponent = {NAN, NAN},
                              .regret_floor = NAN,
                              .upper_bound = NAN};
    return tvbo_arena_check(arena, err);
}

/* Welford's running means and sums of products, of a field at step n (x) and at step ⌊n/2⌋ (y). */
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
    return (tvbo_estimate){m->count > 0 ? a * m->x + b * m->y : NAN,
                           m->count > 1 ? sqrt(squares / (m->count - 1) / m->count) : NAN};
}

/* From the ratio of the means, with its error by the delta method. */
static tvbo_estimate exponent(const moments *m, double n)
{
    if (!(m->x > 0 && m->y > 0))
        return (tvbo_estimate){NAN, NAN};
    const double scale = 1 / log(n / floor(n / 2));
    return (tvbo_estimate){scale * log(m->x / m->y),
                           combination(m, scale / m->x, -scale / m->y).standard_error};
}

typedef struct reading {
    tvbo_store *store;
    size_t cell, replications, n;
    tvbo_layout layout;
    size_t middle; /* where step ⌊n/2⌋ is recorded */
    int64_t failed;
} reading;

/* Over the replications that are done; empty if the cell has no such field. */
static tvbo_status read_moments(reading *r, tvbo_field_id field, moments *m, tvbo_error *err)
{
    enum { CHUNK = 1024 };
    *m = (moments){0};
    if (r->layout.row_bytes[field] == 0)
        return TVBO_OK;
    const size_t last = r->layout.extent[TVBO_AXIS_STEP] - 1;
    int8_t flags[CHUNK];
    double whole[CHUNK], half[CHUNK];
    r->failed = 0;
    for (size_t first = 0; first < r->replications; first += CHUNK) {
        const size_t count = tvbo_min(CHUNK, r->replications - first);
        TVBO_TRY(
            tvbo_store_read_flags(r->store, r->cell, TVBO_REPLICATION, first, count, flags, err));
        TVBO_TRY(tvbo_store_read_column(r->store, r->cell, field, first, count, last, whole, err));
        TVBO_TRY(
            tvbo_store_read_column(r->store, r->cell, field, first, count, r->middle, half, err));
        for (size_t i = 0; i < count; i++) {
            r->failed += flags[i] == TVBO_ROW_FAILED;
            if (flags[i] == TVBO_ROW_DONE)
                add_pair(m, whole[i], r->n > 1 ? half[i] : 0);
        }
    }
    return TVBO_OK;
}

tvbo_status tvbo_summary_measure(tvbo_store *store, const tvbo_job *job, size_t cell,
                                 const tvbo_plan *plan, tvbo_summary_row *row, tvbo_error *err)
{
    const tvbo_cell *source = &job->cells[cell].cell;
    reading r = {.store = store,
                 .cell = cell,
                 .replications = job->replications,
                 .n = source->n,
                 .layout = tvbo_layout_of(source, plan)};
    const size_t recorded = r.layout.extent[TVBO_AXIS_STEP];
    TVBO_SCOPED_ARENA(scratch);
    int64_t *steps = TVBO_NEW(&scratch, int64_t, recorded);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    tvbo_recorded_steps(source, steps);
    while (steps[r.middle] < (int64_t)(r.n / 2))
        r.middle++;

    const double n = (double)r.n, late = ceil(n / 2);
    moments m;
    TVBO_TRY(read_moments(&r, TVBO_CUMULATIVE_REGRET, &m, err));
    row->done = (int64_t)m.count;
    row->failed = r.failed;
    row->mean_regret = combination(&m, 1 / n, 0);
    row->late_regret = combination(&m, 1 / late, -1 / late);
    row->growth_exponent = exponent(&m, n);
    TVBO_TRY(read_moments(&r, TVBO_UPPER_BOUND, &m, err));
    row->upper_bound = combination(&m, 1 / n, 0).value;
    TVBO_TRY(read_moments(&r, TVBO_LOWER_BOUND, &m, err));
    row->lower_bound = combination(&m, 1 / n, 0);
    TVBO_TRY(read_moments(&r, TVBO_COUNT, &m, err));
    row->count = combination(&m, 1, 0);
    row->count_exponent = exponent(&m, n);
    TVBO_TRY(
        tvbo_store_read(store, cell, TVBO_REGRET_FLOOR, recorded - 1, 1, &row->regret_floor, err));
    row->regret_floor /= n;
    return TVBO_OK;
}
