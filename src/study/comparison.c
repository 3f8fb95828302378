#include "study/comparison.h"

#include "study/failures.h"
#include "study/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A cell's own estimates are over all that it has done, whatever others have failed. */
static void estimate_own(const tvbo_figures *own)
{
    const tvbo_moments values = tvbo_moments_of(own->count, own->values[TVBO_COMPARED]);
    tvbo_moments regrets = {0};
    for (size_t i = 0; i < own->count; i++)
        tvbo_add_to_score(&regrets, own, i);
    own->row->value = tvbo_moments_mean(&values, 1, 0);
    own->row->score = tvbo_score_of(&regrets);
}

/* Within a setting, the cells of one policy follow each other. */
static int by_setting(const void *first, const void *second)
{
    const tvbo_figures *a = first, *b = second;
    if (a->row->setting != b->row->setting)
        return a->row->setting < b->row->setting ? -1 : 1;
    return a->cell < b->cell ? -1 : 1;
}

static bool starts_policy(const tvbo_figures *cells, size_t place)
{
    return place == 0 || strcmp(cells[place].row->policy, cells[place - 1].row->policy) != 0;
}

/* Tunes and judges the policies of one setting. `picks` has a place for each cell of the file. */
static tvbo_status compare_setting(size_t count, const tvbo_figures *cells, tvbo_picks *picks,
                                   tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    tvbo_picks *policies = TVBO_NEW(&scratch, tvbo_picks, count);
    tvbo_tuned *records = TVBO_NEW(&scratch, tvbo_tuned, count);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    TVBO_TRY(tvbo_leave_out_failures(count, cells, err));
    size_t policy_count = 0;
    for (size_t first = 0, end = 1; first < count; end++)
        if (end == count || starts_policy(cells, end)) {
            policies[policy_count++] = tvbo_tune(end - first, cells + first);
            first = end;
        }
    TVBO_TRY(tvbo_judge(policy_count, policies, records, err));
    for (size_t i = 0, started = 0; i < count; i++) {
        started += starts_policy(cells, i);
        picks[cells[i].cell] = policies[started - 1];
        cells[i].row->tuned = records[started - 1];
    }
    return TVBO_OK;
}

/* The variance that picking adds is known only for the figure that picks. */
static tvbo_comparison difference_of(const tvbo_figures *cell, const tvbo_picks *baseline,
                                     tvbo_figure which, int64_t *pairs)
{
    const tvbo_picks own = tvbo_picks_of(cell);
    const tvbo_moments gaps = tvbo_subtract(&own, baseline, which);
    const bool picks = cell->values[which] == cell->values[TVBO_COMPARED];
    *pairs = (int64_t)gaps.count;
    return (tvbo_comparison){(int64_t)baseline->cells[0]->cell, (int64_t)baseline->cells[1]->cell,
                             tvbo_widened_mean(&gaps, picks ? baseline->variance : 0)};
}

static void compare_with_baseline(const tvbo_figures *cell, const tvbo_picks *picks)
{
    tvbo_summary_row *row = cell->row;
    const tvbo_picks *baseline = row->first_baseline < 0 ? NULL : &picks[row->first_baseline];
    row->pairs = 0;
    if (!baseline || !baseline->cells[0] ||
        (baseline->cells[0] == cell && baseline->cells[1] == cell))
        return;
    row->difference = difference_of(cell, baseline, TVBO_COMPARED, &row->pairs).difference;
    if (!isnan(row->tick))
        row->held_comparison = difference_of(cell, baseline, TVBO_HELD, &row->pairs);
    row->comparison = difference_of(cell, baseline, TVBO_REGRET, &row->pairs);
}

tvbo_status tvbo_compare_cells(tvbo_store *store, size_t cells, tvbo_summary_row *rows,
                               tvbo_poll poll, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(arena);
    tvbo_figures *all = TVBO_NEW(&arena, tvbo_figures, cells);
    tvbo_picks *picks = TVBO_NEW(&arena, tvbo_picks, cells);
    TVBO_TRY(tvbo_arena_check(&arena, err));
    for (size_t cell = 0; cell < cells; cell++) {
        tvbo_tell_share(poll, (double)cell / (double)cells);
        TVBO_TRY(tvbo_read_figures(&arena, store, cell, &rows[cell], &all[cell], err));
        estimate_own(&all[cell]);
    }
    qsort(all, cells, sizeof *all, by_setting);
    for (size_t first = 0, end = 1; first < cells; end++)
        if (end == cells || all[end].row->setting != all[first].row->setting) {
            TVBO_TRY(compare_setting(end - first, all + first, picks, err));
            first = end;
        }
    for (size_t i = 0; i < cells; i++)
        compare_with_baseline(&all[i], picks);
    return TVBO_OK;
}
