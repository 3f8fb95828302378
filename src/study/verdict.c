#include "study/verdict.h"

#include "base/common.h"

#include <math.h>

static const double LEVEL = 0.05;
static const double ROUNDING = 1e-9; /* Differences below this share of the values are rounding. */

typedef struct contest {
    size_t count, length;
    const tvbo_picks *policies;
    bool *takes_part; /* for each policy: it has a value for some replication */
    bool *is_shared;  /* for each replication: all that take part have a value */
} contest;

static double value_at(const tvbo_picks *policy, size_t replication)
{
    return tvbo_figure_at(policy->cells[replication % 2], TVBO_COMPARED, replication);
}

static void find_shared(const contest *c)
{
    for (size_t p = 0; p < c->count; p++)
        for (size_t i = 0; i < c->length; i++)
            c->takes_part[p] |= !isnan(value_at(&c->policies[p], i));
    for (size_t i = 0; i < c->length; i++) {
        c->is_shared[i] = true;
        for (size_t p = 0; p < c->count; p++)
            c->is_shared[i] &= !c->takes_part[p] || !isnan(value_at(&c->policies[p], i));
    }
}

static int64_t number_of(const tvbo_figures *cell)
{
    return cell ? (int64_t)cell->cell : -1;
}

static tvbo_tuned describe(const contest *c, size_t p)
{
    const tvbo_picks *own = &c->policies[p];
    tvbo_moments values = {0}, regrets = {0};
    for (size_t i = 0; c->takes_part[p] && i < c->length; i++)
        if (c->is_shared[i]) {
            tvbo_moments_add(&values, value_at(own, i), 0);
            tvbo_add_to_score(&regrets, own->cells[i % 2], i);
        }
    tvbo_estimate score = tvbo_score_of(&regrets);
    if (own->best && own->best->values[TVBO_COMPARED] == own->best->values[TVBO_HELD] &&
        regrets.y > 0)
        score.standard_error = hypot(score.standard_error, sqrt(own->variance) / regrets.y);
    return (tvbo_tuned){.even = number_of(own->cells[0]),
                        .odd = number_of(own->cells[1]),
                        .best_cell = number_of(own->best),
                        .at_edge = own->best && own->best->row->is_at_end,
                        .replications = (int64_t)values.count,
                        .value = tvbo_widened_mean(&values, own->variance),
                        .score = score,
                        .is_best = values.count > 0,
                        .is_contender = values.count > 0};
}

/* Sets one policy against another. A gap that is the same in every replication comes from one run,
 * and so has no test. */
static void challenge(const contest *c, size_t p, size_t other, double critical, tvbo_tuned *record)
{
    const tvbo_picks *own = &c->policies[p], *rival = &c->policies[other];
    tvbo_moments gaps = {0};
    for (size_t i = 0; i < c->length; i++)
        if (c->is_shared[i])
            tvbo_moments_add(&gaps, value_at(own, i) - value_at(rival, i), 0);
    const double rounding = ROUNDING * fabs(record->value.value);
    if (gaps.x <= rounding)
        return;
    record->is_best = false;
    if (!(tvbo_moments_mean(&gaps, 1, 0).standard_error > rounding))
        record->is_contender = record->is_contender ? -1 : 0;
    else if (gaps.x >
             critical * tvbo_widened_mean(&gaps, own->variance + rival->variance).standard_error)
        record->is_contender = false;
}

tvbo_status tvbo_judge(size_t count, const tvbo_picks *policies, tvbo_tuned *records,
                       tvbo_error *err)
{
    contest c = {.count = count, .policies = policies};
    for (size_t i = 0; i < 2 * count; i++)
        if (policies[i / 2].cells[i % 2])
            c.length = tvbo_max(c.length, policies[i / 2].cells[i % 2]->count);
    TVBO_SCOPED_ARENA(scratch);
    c.takes_part = TVBO_NEW(&scratch, bool, count);
    c.is_shared = TVBO_NEW(&scratch, bool, c.length);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    find_shared(&c);
    double rivals = -1, shared = 0;
    for (size_t p = 0; p < count; p++) {
        records[p] = describe(&c, p);
        rivals += c.takes_part[p];
        shared = fmax(shared, (double)records[p].replications);
    }
    const double critical =
        rivals > 0 && shared > 1 ? tvbo_student_quantile(LEVEL / rivals, shared - 1) : NAN;
    for (size_t p = 0; p < count; p++)
        for (size_t other = 0; records[p].replications > 0 && other < count; other++)
            if (c.takes_part[other])
                challenge(&c, p, other, critical, &records[p]);
    return TVBO_OK;
}
