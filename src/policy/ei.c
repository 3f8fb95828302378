/* Expected improvement over the best posterior mean now, or over the best observation still kept.
 */
#include "numerics/linalg.h"
#include "policy/improvement.h"
#include "policy/search.h"

#include <math.h>

static const tvbo_option of_mean = {.name = "mean"}, observed = {.name = "observed"};
static const tvbo_key incumbent_key = {
    .name = "incumbent", .options = TVBO_OPTIONS(&of_mean, &observed), .fallback = "mean"};

/* The best observation of the steps from `first` up to `end`. */
typedef struct record {
    size_t first, end;
    double best;
} record;

static tvbo_status start(tvbo_arena *arena, tvbo_decision *d, tvbo_error *err)
{
    if (tvbo_settings_option(d->settings, &incumbent_key) == &observed)
        d->state = tvbo_arena_copy(arena, &(record){.best = -INFINITY}, sizeof(record));
    return tvbo_arena_check(arena, err);
}

static double best_kept(const tvbo_decision *d, record *r)
{
    if (r->first != d->forgotten)
        *r = (record){d->forgotten, d->forgotten, -INFINITY};
    for (; r->end + 1 < d->step; r->end++)
        r->best = fmax(r->best, d->observations[r->end]);
    return r->best;
}

static tvbo_status choose(tvbo_decision *d, size_t *choice, tvbo_error *err)
{
    d->posterior.ask->means(d->posterior.state, d->mean);
    const double incumbent = d->state && d->forgotten + 1 < d->step
                                 ? best_kept(d, d->state)
                                 : tvbo_largest(d->space->count, d->mean);
    return tvbo_search(d, tvbo_score_improvement, incumbent, choice, err);
}

const tvbo_acquisition tvbo_acquisition_ei = {
    .option = {.name = "ei", .keys = TVBO_KEYS(&incumbent_key)},
    .demand = TVBO_NEEDS_BEST,
    .remembers = true,
    .choose = choose,
    .start = start};
