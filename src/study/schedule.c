#include "study/schedule.h"

#include "base/common.h"

#include <math.h>
#include <stdlib.h>

enum { BATCH_BYTES = 1 << 22 };
static const double BATCH_SECONDS = 0.1; /* long beside the cost of handing it out */

static int by_falling_cost(const void *first, const void *second)
{
    const tvbo_scheduled_cell *a = first, *b = second;
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    return a->cell < b->cell ? -1 : 1;
}

tvbo_status tvbo_schedule_create(tvbo_arena *arena, const tvbo_job *job, const tvbo_plan *plans,
                                 size_t ranks, tvbo_schedule *schedule, tvbo_error *err)
{
    *schedule = (tvbo_schedule){.cell_count = job->cell_count,
                                .replications = job->replications,
                                .ranks = ranks,
                                .order = TVBO_NEW(arena, tvbo_scheduled_cell, job->cell_count)};
    TVBO_TRY(tvbo_arena_check(arena, err));
    for (size_t cell = 0; cell < job->cell_count; cell++) {
        const tvbo_layout layout = tvbo_layout_of(&job->cells[cell].cell, &plans[cell]);
        const tvbo_rows one = {.layout = &layout, .scope = TVBO_PER_REPLICATION, .count = 1};
        schedule->order[cell] =
            (tvbo_scheduled_cell){.cell = cell,
                                  .seconds = plans[cell].seconds,
                                  .most_batch = BATCH_BYTES / tvbo_rows_bytes(&one)};
        schedule->seconds_left += plans[cell].seconds * (double)job->replications;
    }
    qsort(schedule->order, job->cell_count, sizeof *schedule->order, by_falling_cost);
    return TVBO_OK;
}

bool tvbo_schedule_next(tvbo_schedule *schedule, tvbo_message *task)
{
    if (schedule->position == schedule->cell_count)
        return false;
    const tvbo_scheduled_cell *current = &schedule->order[schedule->position];
    if (!schedule->set_up) {
        schedule->set_up = true;
        *task = (tvbo_message){.kind = TVBO_TASK_SET_UP, .cell = current->cell, .count = 1};
        return true;
    }
    /* Batches shrink towards the end, so that all ranks finish together. */
    const double share = fmax(0, schedule->seconds_left) / (2 * (double)schedule->ranks);
    const size_t wanted = (size_t)(fmin(BATCH_SECONDS, share) / current->seconds);
    const size_t count = tvbo_min(tvbo_max(1, tvbo_min(wanted, current->most_batch)),
                                  schedule->replications - schedule->next_replication);
    *task = (tvbo_message){.kind = TVBO_TASK_REPLICATE,
                           .cell = current->cell,
                           .first = schedule->next_replication,
                           .count = count};
    schedule->seconds_left -= (double)count * current->seconds;
    schedule->next_replication += count;
    if (schedule->next_replication == schedule->replications) {
        schedule->position++;
        schedule->next_replication = 0;
        schedule->set_up = false;
    }
    return true;
}
