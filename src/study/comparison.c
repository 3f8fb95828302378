#include "study/comparison.h"

#include "study/rates.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A value that trails the best by fewer standard errors than this may be tied with it. */
static const double TIED_WITHIN = 3;

/* A cell's failures may not leave its setting less than this share of the replications. */
static const double LEAST_SHARE = 0.1;

/* A contest is among the values of one swept baseline, and is kept at the first of its cells. */
typedef struct contest {
    int64_t best[2];       /* on the even replications and on the odd, or −1 */
    tvbo_moments tied_gap; /* of the squared standard errors of the gaps to values that are tied */
} contest;

/* A sample is a set of replications. */
typedef struct sample {
    size_t length;
    bool *has; /* NULL stands for all below `length`. */
} sample;

typedef struct comparing {
    tvbo_store *store;
    tvbo_shard shard;
    tvbo_summary_row *rows;
    sample *samples; /* for each cell, the replications on which it may be compared */
    bool held;
    contest *contests; /* a place for each cell */
} comparing;

static bool is_in(sample s, size_t replication)
{
    return replication < s.length && (!s.has || s.has[replication]);
}

/* A setting is known by the first cell of its baseline. An unswept baseline's own `first_baseline`
 * is −1, or a cell on another clock. */
static size_t setting_of(const tvbo_summary_row *rows, size_t cell)
{
    const int64_t first = rows[cell].first_baseline;
    const bool is_baseline = first < 0 || strcmp(rows[cell].policy, rows[first].policy) == 0;
    return is_baseline && !tvbo_has_swept_baseline(rows, cell) ? cell : (size_t)first;
}

typedef struct member {
    size_t setting, cell;
    double failed_share;
} member;

static int by_setting_and_failures(const void *first, const void *second)
{
    const member *a = first, *b = second;
    if (a->setting != b->setting)
        return a->setting < b->setting ? -1 : 1;
    if (a->failed_share != b->failed_share)
        return a->failed_share < b->failed_share ? -1 : 1;
    return a->cell < b->cell ? -1 : 1;
}

/* Gives the fewest replications to which failures may cut a setting. */
static double fewest_to_keep(const comparing *c, const member *first, const member *end)
{
    double most_done = 0, fewest_finished = INFINITY;
    for (const member *m = first; m < end; m++) {
        const tvbo_summary_row *row = &c->rows[m->cell];
        most_done = fmax(most_done, (double)row->done);
        if (row->done > 0)
            fewest_finished = fmin(fewest_finished, (double)(row->done + row->failed));
    }
    return fmax(2, LEAST_SHARE * fmin(most_done, fewest_finished));
}

/* The cells of one setting narrow its sample in turn, those that fail least often first. */
static tvbo_status narrow_setting(const comparing *c, tvbo_arena *arena, const member *first,
                                  const member *end, tvbo_error *err)
{
    const double fewest = fewest_to_keep(c, first, end);
    sample shared = {.length = SIZE_MAX};
    for (const member *m = first; m < end; m++) {
        c->samples[m->cell] = shared;
        if (m->failed_share == 0 || end - first == 1)
            continue;
        const size_t length =
            tvbo_store_size(c->store, m->cell, tvbo_failure_field(TVBO_REPLICATION));
        int8_t *flags = TVBO_NEW(arena, int8_t, length);
        bool *has = TVBO_NEW(arena, bool, length);
        TVBO_TRY(tvbo_arena_check(arena, err));
        TVBO_TRY(tvbo_store_read_flags(c->store, m->cell, TVBO_REPLICATION,
                                       (tvbo_range){0, length, 1}, flags, err));
        double count = 0;
        for (size_t i = 0; i < length; i++) {
            has[i] = flags[i] == TVBO_ROW_DONE && is_in(shared, i);
            count += has[i];
        }
        if (count >= fewest)
            shared = (sample){length, has};
        else
            c->samples[m->cell].length = 0;
    }
    for (const member *m = first; m < end; m++)
        if (c->samples[m->cell].length > 0)
            c->samples[m->cell] = shared;
    return TVBO_OK;
}

static tvbo_status choose_samples(const comparing *c, tvbo_arena *arena, size_t cells,
                                  tvbo_error *err)
{
    member *members = TVBO_NEW(arena, member, cells);
    TVBO_TRY(tvbo_arena_check(arena, err));
    for (size_t cell = 0; cell < cells; cell++) {
        const double failed = (double)c->rows[cell].failed, done = (double)c->rows[cell].done;
        members[cell] = (member){setting_of(c->rows, cell), cell, failed / fmax(1, done + failed)};
    }
    qsort(members, cells, sizeof *members, by_setting_and_failures);
    for (const member *first = members, *end = first; first < members + cells; first = end) {
        while (end < members + cells && end->setting == first->setting)
            end++;
        TVBO_TRY(narrow_setting(c, arena, first, end, err));
    }
    return TVBO_OK;
}

/* These are the differences of a cell from one other on its even replications, and from one on its
 * odd. Replications of one index have the same seed, so they are a pair even where rounding has
 * made their objectives differ. */
typedef struct differences {
    const comparing *c;
    int64_t cell, others[2]; /* −1 leaves that half out */
    tvbo_moments halves[2], all;
} differences;

static tvbo_status read_rates(const comparing *c, int64_t cell, tvbo_range rows, double *values,
                              tvbo_error *err)
{
    const tvbo_rates rates = tvbo_rates_of(c->store, (size_t)cell, &c->rows[cell], c->held);
    TVBO_TRY(tvbo_read_rates(&rates, rows, values, err));
    for (size_t i = 0; i < rows.count; i++)
        if (!is_in(c->samples[cell], tvbo_range_at(rows, i)))
            values[i] = NAN;
    return TVBO_OK;
}

static tvbo_status add_pairs(void *context, tvbo_range run, tvbo_row_status status, tvbo_error *err)
{
    differences *d = context;
    const bool one_other = d->others[0] == d->others[1];
    while (status == TVBO_ROW_DONE && run.count > 0) {
        const tvbo_range rows = tvbo_range_take(&run, TVBO_RATES_AT_ONCE);
        double own[TVBO_RATES_AT_ONCE], others[2][TVBO_RATES_AT_ONCE] = {{0}};
        TVBO_TRY(read_rates(d->c, d->cell, rows, own, err));
        for (size_t half = 0; half < (one_other ? 1 : 2); half++)
            if (d->others[half] >= 0)
                TVBO_TRY(read_rates(d->c, d->others[half], rows, others[half], err));
        for (size_t i = 0; i < rows.count; i++) {
            const size_t half = tvbo_range_at(rows, i) % 2;
            const double x = d->others[half] < 0 ? NAN : own[i] - others[one_other ? 0 : half][i];
            if (!isnan(x)) {
                tvbo_moments_add(&d->halves[half], x, 0);
                tvbo_moments_add(&d->all, x, 0);
            }
        }
    }
    return TVBO_OK;
}

static tvbo_status subtract(const comparing *c, size_t cell, int64_t even, int64_t odd,
                            differences *d, tvbo_error *err)
{
    *d = (differences){.c = c, .cell = (int64_t)cell, .others = {even, odd}};
    return tvbo_store_each_run(c->store, cell, TVBO_REPLICATION, c->shard, add_pairs, d, err);
}

/* Gives the contest that decides a cell's baseline, or NULL if that is not swept. */
static contest *contest_of(const comparing *c, size_t cell)
{
    const int64_t first = c->rows[cell].first_baseline;
    return tvbo_has_swept_baseline(c->rows, cell) ? &c->contests[first] : NULL;
}

static bool contends(const comparing *c, size_t cell)
{
    return contest_of(c, cell) &&
           strcmp(c->rows[cell].policy, c->rows[c->rows[cell].first_baseline].policy) == 0;
}

/* In each half, a value takes the lead if it beats the leader on the pairs that both have done. */
static tvbo_status challenge(const comparing *c, size_t cell, tvbo_error *err)
{
    if (!contends(c, cell))
        return TVBO_OK;
    const int64_t own = (int64_t)cell;
    int64_t *best = contest_of(c, cell)->best;
    if (c->rows[cell].first_baseline == own)
        best[0] = best[1] = -1;
    differences d;
    TVBO_TRY(subtract(c, cell, best[0] < 0 ? own : best[0], best[1] < 0 ? own : best[1], &d, err));
    for (size_t half = 0; half < 2; half++)
        if (d.halves[half].count > 0 && (best[half] < 0 || d.halves[half].x < 0))
            best[half] = own;
    return TVBO_OK;
}

static tvbo_status note_tie(const comparing *c, size_t cell, tvbo_error *err)
{
    if (!contends(c, cell))
        return TVBO_OK;
    contest *own = contest_of(c, cell);
    differences d;
    TVBO_TRY(subtract(c, cell, own->best[0], own->best[0], &d, err));
    const tvbo_estimate gap = tvbo_moments_mean(&d.all, 1, 0);
    if (gap.value < TIED_WITHIN * gap.standard_error)
        tvbo_moments_add(&own->tied_gap, gap.standard_error * gap.standard_error, 0);
    return TVBO_OK;
}

/* Each half picks for the other, so among tied values their errors are correlated. For two Gaussian
 * values that adds g²/2π to the variance, where g is the standard error of the gap between them.
 * For up to ten it adds within a fifth of that. */
static tvbo_status compare(const comparing *c, size_t cell, tvbo_error *err)
{
    tvbo_summary_row *row = &c->rows[cell];
    const contest *swept = contest_of(c, cell);
    int64_t even = swept ? swept->best[1] : row->first_baseline,
            odd = swept ? swept->best[0] : row->first_baseline;
    if (even < 0 || odd < 0 || (even == (int64_t)cell && odd == even))
        even = odd = -1;
    differences d = {0};
    if (even >= 0)
        TVBO_TRY(subtract(c, cell, even, odd, &d, err));
    tvbo_estimate difference = tvbo_moments_mean(&d.all, 1, 0);
    if (swept && !isnan(difference.standard_error))
        difference.standard_error =
            hypot(difference.standard_error, sqrt(swept->tied_gap.x / (2 * M_PI)));
    *(c->held ? &row->held_comparison : &row->comparison) =
        (tvbo_comparison){even, odd, difference};
    if (!c->held)
        row->pairs = (int64_t)d.all.count;
    return TVBO_OK;
}

tvbo_status tvbo_compare_cells(tvbo_store *store, tvbo_shard shard, size_t cells,
                               tvbo_summary_row *rows, tvbo_poll poll, tvbo_error *err)
{
    static tvbo_status (*const passes[])(const comparing *, size_t,
                                         tvbo_error *) = {challenge, note_tie, compare};
    enum { PASSES = sizeof passes / sizeof *passes };
    for (size_t cell = 0; cell < cells; cell++)
        rows[cell].held_comparison = TVBO_NO_COMPARISON;
    TVBO_SCOPED_ARENA(scratch);
    comparing c = {store, shard, rows, .samples = TVBO_NEW(&scratch, sample, cells)};
    TVBO_TRY(choose_samples(&c, &scratch, cells, err));
    for (size_t held = 0; held < 2; held++) {
        c.held = held;
        c.contests = TVBO_NEW(&scratch, contest, cells);
        TVBO_TRY(tvbo_arena_check(&scratch, err));
        for (size_t pass = 0; pass < PASSES; pass++) {
            tvbo_tell_share(poll, (double)(held * PASSES + pass) / (2 * PASSES));
            for (size_t cell = 0; cell < cells; cell++)
                if (!held || !isnan(rows[cell].tick))
                    TVBO_TRY(passes[pass](&c, cell, err));
        }
    }
    return TVBO_OK;
}
