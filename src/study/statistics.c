#include "study/statistics.h"

#include "base/common.h"
#include "study/figures.h"

#include <math.h>

enum { CHUNK = 1024 };

/* A cell's curves are read at steps n and ⌊n/2⌋. */
typedef struct curves {
    size_t cell, last, middle;
} curves;

typedef struct reading {
    tvbo_store *store;
    tvbo_shard shard;
    const tvbo_summary_row *row;
    curves own;

    /* The rest are about the field that is being read. */
    const char *field;
    bool per_step;      /* Each replication has its own number of steps to divide by. */
    tvbo_moments sums;  /* at the end, and in the middle */
    tvbo_moments whole; /* per step taken, in the whole run */
    tvbo_moments late;  /* the same in its second half */
} reading;

static tvbo_status find_curves(tvbo_store *store, size_t cell, curves *found, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    size_t recorded = 0;
    int64_t *steps = NULL;
    TVBO_TRY(tvbo_store_read_steps(store, &scratch, cell, &recorded, &steps, err));
    *found = (curves){.cell = cell, .last = recorded - 1};
    while (found->middle + 1 < recorded && steps[found->middle] < steps[found->last] / 2)
        found->middle++;
    return TVBO_OK;
}

/* A column holds some replications' values at one recorded step, and the steps that they had taken
 * by then. */
typedef struct column {
    double values[CHUNK], steps[CHUNK];
} column;

static tvbo_status read_column(const reading *r, tvbo_range rows, size_t place, column *out,
                               tvbo_error *err)
{
    const size_t cell = r->own.cell;
    for (size_t i = 0; i < rows.count; i++)
        out->steps[i] = 1;
    if (r->per_step)
        TVBO_TRY(
            tvbo_store_read_column(r->store, cell, "steps_taken", rows, place, out->steps, err));
    return tvbo_store_read_column(r->store, cell, r->field, rows, place, out->values, err);
}

/* A replication that took no step has no regret per step, and is left out of that mean alone. */
static void add_rate(tvbo_moments *moments, double value, double steps)
{
    if (steps > 0)
        tvbo_moments_add(moments, value / steps, 0);
}

static tvbo_status add_run(void *context, tvbo_range run, tvbo_row_status status, tvbo_error *err)
{
    reading *r = context;
    while (status == TVBO_ROW_DONE && run.count > 0) {
        const tvbo_range rows = tvbo_range_take(&run, CHUNK);
        column end, half;
        TVBO_TRY(read_column(r, rows, r->own.last, &end, err));
        TVBO_TRY(read_column(r, rows, r->own.middle, &half, err));
        for (size_t i = 0; i < rows.count; i++) {
            if (r->own.last == 0)
                half.values[i] = half.steps[i] = 0;
            tvbo_moments_add(&r->sums, end.values[i], half.values[i]);
            add_rate(&r->whole, end.values[i], end.steps[i]);
            add_rate(&r->late, end.values[i] - half.values[i], end.steps[i] - half.steps[i]);
        }
    }
    return TVBO_OK;
}

/* The moments stay empty if the cell has no such field. */
static tvbo_status read_field(reading *r, const char *name, bool per_step, tvbo_error *err)
{
    r->field = name;
    r->per_step = per_step && !isnan(r->row->tick);
    r->sums = r->whole = r->late = (tvbo_moments){0};
    if (tvbo_store_size(r->store, r->own.cell, r->field) == 0)
        return TVBO_OK;
    return tvbo_store_each_run(r->store, r->own.cell, TVBO_REPLICATION, r->shard, add_run, r, err);
}

static tvbo_estimate mean_per_step(const reading *r)
{
    return r->per_step ? tvbo_moments_mean(&r->whole, 1, 0)
                       : tvbo_moments_mean(&r->sums, 1 / (double)r->row->n, 0);
}

/* The exponent comes from the ratio of the means, with its error by the delta method. */
static tvbo_estimate growth_exponent(const reading *r)
{
    const tvbo_moments *m = &r->sums;
    if (!(m->x > 0 && m->y > 0))
        return (tvbo_estimate){NAN, NAN};
    const double n = (double)r->row->n,
                 end = isnan(r->row->tick) ? n : r->row->horizon / r->row->delta;
    const double scale = 1 / log(end / floor(n / 2));
    return (tvbo_estimate){scale * log(m->x / m->y),
                           tvbo_moments_mean(m, scale / m->x, -scale / m->y).standard_error};
}

static tvbo_status summarise_regret(reading *r, tvbo_summary_row *row, tvbo_error *err)
{
    const double n = (double)row->n, late = ceil(n / 2);
    TVBO_TRY(read_field(r, "cumulative_regret", true, err));
    row->done = (int64_t)r->sums.count;
    row->mean_regret = mean_per_step(r);
    row->late_regret = r->per_step ? tvbo_moments_mean(&r->late, 1, 0)
                                   : tvbo_moments_mean(&r->sums, 1 / late, -1 / late);
    row->growth_exponent = growth_exponent(r);
    return TVBO_OK;
}

static tvbo_status summarise_clock(reading *r, tvbo_summary_row *row, tvbo_error *err)
{
    TVBO_TRY(read_field(r, "steps_taken", false, err));
    row->steps_taken = tvbo_moments_mean(&r->sums, 1, 0).value;
    TVBO_TRY(read_field(r, "held_regret", false, err));
    row->held_regret = tvbo_moments_mean(&r->sums, 1 / row->horizon, 0);
    return TVBO_OK;
}

/* These columns are plain means of one figure each. */
static tvbo_status summarise_figures(const reading *r, tvbo_summary_row *row, tvbo_error *err)
{
    const struct {
        const char *dataset;
        tvbo_estimate *mean;
    } figures[] = {{"fixed_regret", &row->fixed_regret},
                   {"uniform_regret", &row->uniform_regret},
                   {"regret_after_start", &row->after_start},
                   {"simple_regret", &row->simple_regret},
                   {"offline_error", &row->offline_error},
                   {"recommended_regret", &row->recommended_regret},
                   {"seconds", &row->seconds}};
    const size_t cell = r->own.cell, count = tvbo_store_row_count(r->store, cell, TVBO_REPLICATION);
    row->after_start = row->mean_regret; /* That holds for a cell with no initial points. */
    for (size_t i = 0; i < TVBO_COUNT_OF(figures); i++) {
        if (tvbo_store_size(r->store, cell, figures[i].dataset) == 0)
            continue;
        TVBO_SCOPED_ARENA(scratch);
        double *values = NULL;
        TVBO_TRY(
            tvbo_read_criterion(&scratch, r->store, cell, row, figures[i].dataset, &values, err));
        const tvbo_moments moments = tvbo_moments_of(count, values);
        *figures[i].mean = tvbo_moments_mean(&moments, 1, 0);
    }
    return TVBO_OK;
}

static tvbo_status summarise_theory(reading *r, tvbo_summary_row *row, tvbo_error *err)
{
    TVBO_TRY(read_field(r, "upper_bound", true, err));
    row->upper_bound = mean_per_step(r).value;
    TVBO_TRY(read_field(r, "lower_bound", true, err));
    row->lower_bound = mean_per_step(r);
    TVBO_TRY(read_field(r, "count", false, err));
    row->count = tvbo_moments_mean(&r->sums, 1, 0);
    row->count_exponent = growth_exponent(r);
    const tvbo_field_id floor_field = tvbo_field_named("regret_floor");
    if (tvbo_store_size(r->store, r->own.cell, "regret_floor") > 0)
        TVBO_TRY(tvbo_store_read(r->store, r->own.cell, floor_field,
                                 (tvbo_range){r->own.last, 1, 1}, &row->regret_floor, err));
    row->regret_floor /= isnan(row->tick) ? (double)row->n : row->steps_taken;
    return TVBO_OK;
}

tvbo_status tvbo_cell_statistics(tvbo_store *store, tvbo_shard shard, size_t cell,
                                 tvbo_summary_row *row, tvbo_error *err)
{
    reading r = {.store = store, .shard = shard, .row = row};
    TVBO_TRY(find_curves(store, cell, &r.own, err));
    TVBO_TRY(summarise_regret(&r, row, err));
    if (!isnan(row->tick))
        TVBO_TRY(summarise_clock(&r, row, err));
    TVBO_TRY(summarise_figures(&r, row, err));
    return summarise_theory(&r, row, err);
}
