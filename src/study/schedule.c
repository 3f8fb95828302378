#include "study/schedule.h"

#include "base/common.h"

#include <math.h>
#include <stdlib.h>

enum { BATCH_BYTES = 1 << 22 };
static const double BATCH_SECONDS = 0.1; /* long beside the cost of handing it out */

static int in_running_order(const void *first, const void *second)
{
    const tvbo_lot *a = first, *b = second;
    if ((a->ranks > 0) != (b->ranks > 0))
        return a->ranks > 0 ? 1 : -1;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    if (a->cell != b->cell)
        return a->cell < b->cell ? -1 : 1;
    return (int)b->scope - (int)a->scope;
}

static void add_lot(tvbo_schedule *schedule, const tvbo_job *job, size_t cell,
                    const tvbo_plan *plan, tvbo_scope scope)
{
    const tvbo_layout layout = tvbo_layout_of(&job->cells[cell].cell, plan);
    if (tvbo_scope_bytes(&layout, scope) == 0)
        return;
    tvbo_lot lot = {.scope = scope,
                    .cell = cell,
                    .count = tvbo_scopes[scope].replicated ? job->replications : 1,
                    .seconds = plan->seconds,
                    .most_batch = BATCH_BYTES / tvbo_scope_bytes(&layout, scope)};
    const tvbo_route *routes = plan->routes;
    if (scope == TVBO_TIME_SPECTRUM) {
        lot.seconds = routes[TVBO_K_TIME].seconds;
        lot.ranks = routes[TVBO_K_TIME].ranks;
    } else if (scope == TVBO_SPECTRUM) {
        lot.seconds = routes[TVBO_K].seconds + routes[TVBO_K_SPACE].seconds;
        lot.ranks = tvbo_max(routes[TVBO_K].ranks, routes[TVBO_K_SPACE].ranks);
    }
    lot.priority = lot.seconds; /* so a set-up stays with its cell */
    if (scope == TVBO_SETUP) {  /* most of it is done once for a space */
        const bool new_space =
            cell == 0 || job->cells[cell].cell.space != job->cells[cell - 1].cell.space;
        lot.seconds = 1e-3 + (new_space ? plan->setup_seconds : 0);
    }
    schedule->lots[schedule->count++] = lot;
    schedule->rows += scope == TVBO_SETUP ? 0 : lot.count;
    schedule->seconds_left += lot.seconds * (double)lot.count;
}

tvbo_status tvbo_schedule_create(tvbo_arena *arena, const tvbo_job *job, tvbo_plan *const *plans,
                                 tvbo_scope scope, size_t ranks, tvbo_schedule *schedule,
                                 tvbo_error *err)
{
    *schedule =
        (tvbo_schedule){.ranks = ranks, .lots = TVBO_NEW(arena, tvbo_lot, 2 * job->cell_count)};
    TVBO_TRY(tvbo_arena_check(arena, err));
    for (size_t cell = 0; cell < job->cell_count; cell++) {
        add_lot(schedule, job, cell, plans[cell], scope);
        if (scope == TVBO_REPLICATION)
            add_lot(schedule, job, cell, plans[cell], TVBO_SETUP);
    }
    qsort(schedule->lots, schedule->count, sizeof *schedule->lots, in_running_order);
    return TVBO_OK;
}

static tvbo_message take(tvbo_schedule *schedule, size_t most)
{
    tvbo_lot *lot = &schedule->lots[schedule->position];
    const size_t count = tvbo_min(tvbo_max(1, most), lot->count);
    const tvbo_message task = {.kind = (int)lot->scope,
                               .cell = lot->cell,
                               .first = lot->first,
                               .count = count,
                               .planned_seconds = (double)count * lot->seconds,
                               .group.size = (int)lot->ranks};
    schedule->seconds_left -= task.planned_seconds;
    lot->first += count;
    lot->count -= count;
    schedule->position += lot->count == 0;
    return task;
}

tvbo_message tvbo_schedule_next(tvbo_schedule *schedule)
{
    const tvbo_lot *lot = &schedule->lots[schedule->position];
    if (schedule->position == schedule->count || lot->ranks > 0)
        return (tvbo_message){0};
    /* Batches shrink towards the end, so that all ranks finish together. */
    const double share = fmax(0, schedule->seconds_left) / (2 * (double)schedule->ranks);
    return take(schedule,
                tvbo_min((size_t)(fmin(BATCH_SECONDS, share) / lot->seconds), lot->most_batch));
}

bool tvbo_schedule_round(tvbo_schedule *schedule, tvbo_message *tasks)
{
    size_t groups = 0, spare = schedule->ranks;
    while (schedule->position < schedule->count &&
           schedule->lots[schedule->position].ranks <= spare) {
        spare -= schedule->lots[schedule->position].ranks;
        tasks[groups++] = take(schedule, 1);
    }
    /* From the last group back, so that no task is overwritten before it is copied. */
    for (size_t group = groups, end = schedule->ranks; group-- > 0;) {
        tvbo_message task = tasks[group];
        const size_t size = (size_t)task.group.size + spare / groups + (group < spare % groups);
        task.group = (tvbo_group){.first = (int)(end - size), .size = (int)size};
        for (size_t i = 0; i < size; i++)
            tasks[--end] = task;
    }
    return groups > 0;
}
