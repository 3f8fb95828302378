#include "study/planning.h"

#include "study/progress.h"

typedef struct planner {
    tvbo_arena *arena;
    tvbo_plans *plans;
    tvbo_progress progress;
    size_t next;
    size_t end; /* the number of cells, or the first that failed */
    tvbo_error failure;
} planner;

static const double TYPICAL_SECONDS = 0.01;

static tvbo_status next(void *context, int rank, tvbo_arena *arena, tvbo_message *task,
                        tvbo_error *err)
{
    (void)rank, (void)arena, (void)err;
    planner *p = context;
    if (p->next < p->end)
        *task = (tvbo_message){.kind = TVBO_TASK_PLAN, .cell = p->next++, .rows.count = 1};
    return TVBO_OK;
}

static tvbo_status collect(void *context, int rank, const tvbo_message *result, tvbo_error *err)
{
    (void)rank;
    planner *p = context;
    tvbo_progress_count(&p->progress, 1, TYPICAL_SECONDS, result->seconds);
    if (result->error.status != TVBO_OK) {
        if (result->cell < p->end) {
            p->end = result->cell;
            p->failure = result->error;
        }
        return TVBO_OK;
    }
    void *packed = tvbo_arena_copy(p->arena, result->payload, result->bytes);
    TVBO_TRY(tvbo_arena_check(p->arena, err));
    p->plans->plans[result->cell] = tvbo_plan_unpack(packed);
    p->plans->bytes[result->cell] = result->bytes;
    return TVBO_OK;
}

static tvbo_status tick(void *context, tvbo_error *err)
{
    (void)err;
    tvbo_progress_report(&((planner *)context)->progress);
    return TVBO_OK;
}

tvbo_status tvbo_plan_study(tvbo_arena *arena, tvbo_worker *worker, FILE *progress,
                            tvbo_plans *plans, tvbo_error *err)
{
    const size_t cells = worker->job->cell_count;
    *plans = (tvbo_plans){TVBO_NEW(arena, tvbo_plan *, cells), TVBO_NEW(arena, size_t, cells)};
    TVBO_TRY(tvbo_arena_check(arena, err));
    planner p = {.arena = arena,
                 .plans = plans,
                 .progress =
                     tvbo_progress_start(progress, "cells planned", (size_t)tvbo_world_size(),
                                         cells, TYPICAL_SECONDS * (double)cells),
                 .end = cells};
    const tvbo_leader leader = {.context = &p, .next = next, .collect = collect, .tick = tick};
    const tvbo_performer performer = tvbo_worker_performer(worker);
    TVBO_TRY(tvbo_farm_lead(&leader, &performer, err));
    if (p.end == cells)
        return TVBO_OK;
    *err = p.failure;
    if (err->status == TVBO_OUT_OF_MEMORY) /* before any work, that is a job too large */
        err->status = TVBO_REFUSED;
    return tvbo_job_blame(worker->job, p.end, err);
}
