#include "geometry/census.h"

#include <math.h>

static const double SPACING = 2.5, NEGLIGIBLE = 0.1;

static double log_variance_between(tvbo_filter filter, tvbo_tally from, tvbo_tally to)
{
    enum { PIECES = 256 };
    double sum = -INFINITY;
    for (int piece = 0; piece < PIECES && to.below > from.below; piece++) {
        const double growth = log(to.below / from.below) / PIECES;
        const double eigenvalue =
            from.eigenvalue * pow(to.eigenvalue / from.eigenvalue, (piece + 0.5) / PIECES);
        sum = tvbo_log_sum(sum, log(from.below * expm1(growth)) + piece * growth +
                                    tvbo_log_weight(filter, eigenvalue));
    }
    return sum;
}

double tvbo_census_log_remainder(const tvbo_census *census, tvbo_tally from)
{
    double sum = -INFINITY;
    for (const tvbo_tally *to = census->tallies; to < census->tallies + census->count; to++)
        if (to->eigenvalue > from.eigenvalue) {
            sum = tvbo_log_sum(sum, log_variance_between(census->filter, from, *to));
            from = *to;
        }
    return sum;
}

tvbo_status tvbo_census_take(tvbo_shifted *shifted, const tvbo_eigenproblem *problem,
                             tvbo_filter filter, tvbo_cut cut, double first, tvbo_census *census,
                             tvbo_error *err)
{
    const bool given = !isnan(cut.max_eigenvalue);
    const tvbo_tally all = {problem->bound, (double)problem->matrix.order};
    *census = (tvbo_census){.filter = filter};
    tvbo_tally last = {first, 0};
    double log_seen = -INFINITY;
    while (last.eigenvalue < all.eigenvalue) {
        size_t below = 0;
        TVBO_TRY(tvbo_shifted_factor(shifted, last.eigenvalue, &below, err));
        last.below = fmax((double)below, (double)problem->components);
        const tvbo_tally *before = &census->tallies[census->count - (census->count > 0)];
        if (census->count > 0)
            log_seen = tvbo_log_sum(log_seen, log_variance_between(filter, *before, last));
        census->tallies[census->count++] = last;
        /* A power law up to the bound would miss the rest, if one stiff vertex sets that bound. */
        if (log(all.below - last.below) + tvbo_log_weight(filter, last.eigenvalue) <=
                log_seen + log(NEGLIGIBLE * (given ? 1 : cut.tolerance)) ||
            census->count + 1 == TVBO_MOST_CENSUS)
            break;
        last.eigenvalue *= SPACING;
    }
    census->tallies[census->count++] = all;
    return TVBO_OK;
}
