#include "study/failures.h"

#include "base/common.h"

#include <math.h>
#include <stdlib.h>

/* A cell's failures may not leave its setting less than this share of the replications. */
static const double LEAST_SHARE = 0.1;

static double failed_share(const tvbo_figures *cell)
{
    return (double)cell->row->failed / fmax(1, (double)(cell->row->done + cell->row->failed));
}

static int by_failures(const void *first, const void *second)
{
    const tvbo_figures *a = first, *b = second;
    if (failed_share(a) != failed_share(b))
        return failed_share(a) < failed_share(b) ? -1 : 1;
    return a->cell < b->cell ? -1 : 1;
}

static double fewest_to_keep(size_t count, const tvbo_figures *cells)
{
    double most_done = 0, fewest_finished = INFINITY;
    for (const tvbo_figures *cell = cells; cell < cells + count; cell++) {
        most_done = fmax(most_done, (double)cell->row->done);
        if (cell->row->done > 0)
            fewest_finished = fmin(fewest_finished, (double)(cell->row->done + cell->row->failed));
    }
    return fmax(2, LEAST_SHARE * fmin(most_done, fewest_finished));
}

static bool is_done(const tvbo_figures *cell, size_t replication)
{
    return replication < cell->count && cell->flags[replication] == TVBO_ROW_DONE;
}

/* Without `is_left_out`, it blanks every replication. */
static void blank(const tvbo_figures *cell, const bool *is_left_out)
{
    for (size_t i = 0; i < cell->count; i++)
        for (size_t k = 0; (!is_left_out || is_left_out[i]) && k < TVBO_FIGURES; k++)
            cell->values[k][i] = NAN;
}

/* The cells narrow the sample in turn, those that fail least often first. */
tvbo_status tvbo_leave_out_failures(size_t count, const tvbo_figures *cells, tvbo_error *err)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length = tvbo_max(length, cells[i].count);
    TVBO_SCOPED_ARENA(scratch);
    tvbo_figures *sorted = tvbo_arena_copy(&scratch, cells, count * sizeof *cells);
    bool *is_left_out = TVBO_NEW(&scratch, bool, length);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    qsort(sorted, count, sizeof *sorted, by_failures);
    const double fewest = fewest_to_keep(count, cells);
    for (const tvbo_figures *cell = sorted; count > 1 && cell < sorted + count; cell++) {
        if (cell->row->failed == 0)
            continue;
        double remaining = 0;
        for (size_t i = 0; i < length; i++)
            remaining += !is_left_out[i] && is_done(cell, i);
        if (remaining < fewest)
            blank(cell, NULL);
        for (size_t i = 0; remaining >= fewest && i < length; i++)
            is_left_out[i] |= !is_done(cell, i);
    }
    for (size_t i = 0; i < count; i++)
        blank(&cells[i], is_left_out);
    return TVBO_OK;
}
