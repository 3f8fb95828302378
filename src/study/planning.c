#include "study/planning.h"

#include "study/progress.h"

typedef struct planner {
    tvbo_arena *arena;
    tvbo_plans *plans;
    const tvbo_request *request;
    int kind;
    tvbo_progress progress;
    size_t next;
    size_t end; /* the number of spaces or cells, or the first that failed */
    tvbo_error failure;
} planner;

static const double TYPICAL_SECONDS = 0.01;

static tvbo_status next(void *context, int rank, tvbo_arena *arena, tvbo_message *task,
                        tvbo_error *err)
{
    planner *p = context;
    if (p->next >= p->end)
        return TVBO_OK;
    *task = (tvbo_message){.kind = p->kind, .cell = p->next, .rows = {p->next, 1, 1}};
    p->next++;
    if (p->kind == TVBO_TASK_SPACE)
        return tvbo_shelf_order(&p->plans->shelf, task->rows.first, arena, task, err);
    return tvbo_shelf_supply(&p->plans->shelf, rank, arena, task, err);
}

static tvbo_status collect(void *context, int rank, const tvbo_message *result, tvbo_error *err)
{
    (void)rank;
    planner *p = context;
    tvbo_progress_count(&p->progress, 1, TYPICAL_SECONDS, result->seconds);
    if (result->error.status != TVBO_OK) {
        if (result->rows.first < p->end) {
            p->end = result->rows.first;
            p->failure = result->error;
        }
        return TVBO_OK;
    }
    if (p->kind == TVBO_TASK_SPACE)
        return tvbo_shelf_put(&p->plans->shelf, p->arena, result, p->request->messages, err);
    void *packed = tvbo_arena_copy(p->arena, result->payload, result->bytes);
    TVBO_TRY(tvbo_arena_check(p->arena, err));
    p->plans->plans[result->cell] = tvbo_plan_unpack(packed);
    p->plans->bytes[result->cell] = result->bytes;
    p->plans->outlines[result->cell] = tvbo_shelf_outline(&p->plans->shelf, result->cell);
    return TVBO_OK;
}

static tvbo_status tick(void *context, tvbo_error *err)
{
    (void)err;
    tvbo_progress_report(&((planner *)context)->progress);
    return TVBO_OK;
}

static tvbo_status farm_out(planner p, tvbo_worker *worker, int kind, size_t count,
                            const char *noun, tvbo_error *err)
{
    p.kind = kind;
    p.end = count;
    p.progress = tvbo_progress_start(p.request->progress, noun, (size_t)tvbo_world_size(), count,
                                     TYPICAL_SECONDS * (double)count);
    const tvbo_leader leader = {
        .context = &p, .load = &(tvbo_load){0}, .next = next, .collect = collect, .tick = tick};
    const tvbo_performer performer = tvbo_worker_performer(worker);
    TVBO_TRY(tvbo_farm_lead(&leader, &performer, err));
    if (p.end == count)
        return TVBO_OK;
    *err = p.failure;
    err->status = TVBO_REFUSED; /* before any work, even a lack of memory is the job's doing */
    if (kind == TVBO_TASK_SPACE)
        return tvbo_at_section(err, p.plans->shelf.spaces[p.end].variant->section);
    return tvbo_job_blame(worker->job, p.end, err);
}

tvbo_status tvbo_plan_study(tvbo_arena *arena, tvbo_worker *worker, const tvbo_request *request,
                            double room, tvbo_plans *plans, tvbo_error *err)
{
    const size_t cells = worker->job->cell_count;
    *plans = (tvbo_plans){.plans = TVBO_NEW(arena, tvbo_plan *, cells),
                          .bytes = TVBO_NEW(arena, size_t, cells),
                          .outlines = TVBO_NEW(arena, const tvbo_space *, cells)};
    TVBO_TRY(tvbo_shelf_create(arena, worker->job, room, &plans->shelf, err));
    const planner p = {.arena = arena, .plans = plans, .request = request};
    TVBO_TRY(farm_out(p, worker, TVBO_TASK_SPACE, plans->shelf.count, "spaces built", err));
    return farm_out(p, worker, TVBO_TASK_PLAN, cells, "cells planned", err);
}
