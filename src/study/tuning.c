#include "study/tuning.h"

#include "base/common.h"

#include <math.h>

/* A cell that trails the best by fewer standard errors than this may be tied with it. */
static const double TIED_WITHIN = 3;

tvbo_picks tvbo_picks_of(const tvbo_figures *cell)
{
    return (tvbo_picks){.cells = {cell, cell}, .best = cell};
}

tvbo_moments tvbo_subtract(const tvbo_picks *own, const tvbo_picks *other, tvbo_figure which)
{
    size_t count = 0;
    for (size_t half = 0; half < 2; half++)
        count = tvbo_max(count, own->cells[half] ? own->cells[half]->count : 0);
    tvbo_moments gaps = {0};
    for (size_t i = 0; i < count; i++) {
        const double gap = tvbo_figure_at(own->cells[i % 2], which, i) -
                           tvbo_figure_at(other->cells[i % 2], which, i);
        if (!isnan(gap))
            tvbo_moments_add(&gaps, gap, 0);
    }
    return gaps;
}

tvbo_estimate tvbo_widened_mean(const tvbo_moments *moments, double variance)
{
    tvbo_estimate mean = tvbo_moments_mean(moments, 1, 0);
    mean.standard_error = hypot(mean.standard_error, sqrt(variance));
    return mean;
}

/* Finds the best cell on the even replications, the odd or both. Each cell in turn takes the lead
 * if it beats the leader on those that both have done. */
static const tvbo_figures *find_best(size_t count, const tvbo_figures *cells, bool on_even,
                                     bool on_odd)
{
    const tvbo_figures *best = NULL;
    for (const tvbo_figures *cell = cells; cell < cells + count; cell++) {
        const tvbo_picks own = {.cells = {on_even ? cell : NULL, on_odd ? cell : NULL}},
                         leader = tvbo_picks_of(best ? best : cell);
        const tvbo_moments gaps = tvbo_subtract(&own, &leader, TVBO_COMPARED);
        if (gaps.count > 0 && (!best || gaps.x < 0))
            best = cell;
    }
    return best;
}

/* Each half picks for the other, so among tied cells their errors are correlated. For two Gaussian
 * cells that adds g²/2π to the variance, where g is the standard error of the gap between them. For
 * up to ten it adds within a fifth of that. */
static double variance_of_picking(size_t count, const tvbo_figures *cells, const tvbo_figures *best)
{
    const tvbo_picks leader = tvbo_picks_of(best);
    tvbo_moments squares = {0};
    for (const tvbo_figures *cell = cells; cell < cells + count; cell++) {
        const tvbo_picks own = tvbo_picks_of(cell);
        const tvbo_moments gaps = tvbo_subtract(&own, &leader, TVBO_COMPARED);
        const tvbo_estimate gap = tvbo_moments_mean(&gaps, 1, 0);
        if (gap.value < TIED_WITHIN * gap.standard_error)
            tvbo_moments_add(&squares, gap.standard_error * gap.standard_error, 0);
    }
    return squares.x / (2 * M_PI);
}

tvbo_picks tvbo_tune(size_t count, const tvbo_figures *cells)
{
    if (count == 1)
        return tvbo_picks_of(cells);
    const tvbo_figures *on_even = find_best(count, cells, true, false),
                       *on_odd = find_best(count, cells, false, true),
                       *best = find_best(count, cells, true, true);
    if (!on_even || !on_odd)
        return (tvbo_picks){.best = best};
    return (tvbo_picks){{on_odd, on_even}, best, variance_of_picking(count, cells, on_even)};
}
