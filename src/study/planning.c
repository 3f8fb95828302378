#include "study/planning.h"

typedef struct planner {
    tvbo_arena *arena;
    tvbo_plans *plans;
    size_t next;
    size_t end; /* the number of cells, or the first that failed */
    tvbo_error failure;
} planner;

static bool next(void *context, int rank, tvbo_message *task)
{
    (void)rank;
    planner *p = context;
    if (p->next >= p->end)
        return false;
    *task = (tvbo_message){.kind = TVBO_TASK_PLAN, .cell = p->next++};
    return true;
}

static tvbo_status collect(void *context, int rank, const tvbo_message *result, tvbo_error *err)
{
    (void)rank;
    planner *p = context;
    if (result->error.status != TVBO_OK) {
        if (result->cell < p->end) {
            p->end = result->cell;
            p->failure = result->error;
        }
        return TVBO_OK;
    }
    void *data = tvbo_arena_copy(p->arena, result->payload, result->bytes);
    TVBO_TRY(tvbo_arena_check(p->arena, err));
    p->plans->packed[result->cell] = (tvbo_packed_plan){data, result->bytes};
    p->plans->plans[result->cell] = tvbo_plan_unpack(data);
    return TVBO_OK;
}

tvbo_status tvbo_plan_study(tvbo_arena *arena, tvbo_worker *worker, tvbo_plans *plans,
                            tvbo_error *err)
{
    const size_t cells = worker->job->cell_count;
    *plans =
        (tvbo_plans){TVBO_NEW(arena, tvbo_plan, cells), TVBO_NEW(arena, tvbo_packed_plan, cells)};
    TVBO_TRY(tvbo_arena_check(arena, err));
    planner p = {.arena = arena, .plans = plans, .end = cells};
    const tvbo_performer performer = tvbo_worker_performer(worker);
    TVBO_TRY(tvbo_farm_lead(&(tvbo_leader){.context = &p, .next = next, .collect = collect},
                            &performer, err));
    if (p.end == cells)
        return TVBO_OK;
    *err = p.failure;
    return tvbo_job_blame(worker->job, p.end, err);
}
