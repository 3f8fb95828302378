#include "study/running.h"

#include "parallel/world.h"
#include "study/progress.h"
#include "study/schedule.h"

static const double SECONDS_BETWEEN_COMMITS = 1;

typedef struct coordinator {
    const tvbo_job *job;
    const tvbo_plans *plans;
    tvbo_store *store;
    tvbo_schedule schedule;
    tvbo_progress progress;
    FILE *messages;
    size_t failures;
    bool *told;         /* for each cell, whether a failure was */
    double *busy_since; /* for each rank; 0 unless it is on a batch of replications */
    double last_commit;
} coordinator;

static bool next(void *context, int rank, tvbo_message *task)
{
    coordinator *c = context;
    if (c->busy_since[rank] != 0)
        tvbo_progress_end(&c->progress, c->busy_since[rank]);
    c->busy_since[rank] = 0;
    if (!tvbo_schedule_next(&c->schedule, task))
        return false;
    task->payload = c->plans->packed[task->cell].data;
    task->bytes = c->plans->packed[task->cell].bytes;
    if (task->kind == TVBO_TASK_REPLICATE) {
        c->busy_since[rank] = tvbo_clock();
        tvbo_progress_begin(&c->progress, c->busy_since[rank]);
    }
    return true;
}

static void note_failures(coordinator *c, const tvbo_message *result, const tvbo_rows *rows)
{
    const int8_t *failure = tvbo_row(rows, tvbo_failure_field(rows->scope), 0);
    for (size_t row = 0; row < rows->count; row++)
        c->failures += failure[row] != TVBO_OK;
    if (result->error.status != TVBO_OK && !c->told[result->cell]) {
        c->told[result->cell] = true;
        fprintf(c->messages, "tvbo_mc: cell %zu: %s\n", result->cell, result->error.message);
    }
}

static tvbo_status collect(void *context, int rank, const tvbo_message *result, tvbo_error *err)
{
    (void)rank;
    coordinator *c = context;
    const tvbo_plan *plan = &c->plans->plans[result->cell];
    const tvbo_layout layout = tvbo_layout_of(&c->job->cells[result->cell].cell, plan);
    tvbo_rows rows = tvbo_rows_of(result, &layout);
    TVBO_SCOPED_ARENA(scratch);
    if (!rows.buffer) {
        rows.buffer = tvbo_arena_allocate(&scratch, tvbo_rows_bytes(&rows), 1);
        TVBO_TRY(tvbo_arena_check(&scratch, err));
        for (size_t row = 0; row < rows.count; row++)
            tvbo_row_finish(&rows, row, result->error.status);
    }
    note_failures(c, result, &rows);
    if (result->kind == TVBO_TASK_REPLICATE)
        tvbo_progress_count(&c->progress, rows.count, (double)rows.count * plan->seconds,
                            result->seconds);
    return tvbo_store_write(c->store, result->cell, result->first, &rows, err);
}

static tvbo_status tick(void *context, tvbo_error *err)
{
    coordinator *c = context;
    tvbo_progress_report(&c->progress);
    if (tvbo_clock() - c->last_commit < SECONDS_BETWEEN_COMMITS)
        return TVBO_OK;
    c->last_commit = tvbo_clock();
    return tvbo_store_commit(c->store, err);
}

tvbo_status tvbo_run_cells(tvbo_worker *worker, const tvbo_plans *plans, tvbo_store *store,
                           FILE *progress, FILE *messages, size_t *failures, tvbo_error *err)
{
    const tvbo_job *job = worker->job;
    const size_t ranks = (size_t)tvbo_world_size();
    TVBO_SCOPED_ARENA(arena);
    coordinator c = {.job = job,
                     .plans = plans,
                     .store = store,
                     .messages = messages,
                     .told = TVBO_NEW(&arena, bool, job->cell_count),
                     .busy_since = tvbo_doubles(&arena, ranks),
                     .last_commit = tvbo_clock()};
    TVBO_TRY(tvbo_schedule_create(&arena, job, plans->plans, ranks, &c.schedule, err));
    c.progress = tvbo_progress_start(progress, ranks, job->cell_count * job->replications,
                                     c.schedule.seconds_left);
    const tvbo_performer performer = tvbo_worker_performer(worker);
    const tvbo_leader leader = {.context = &c, .next = next, .collect = collect, .tick = tick};
    TVBO_TRY(tvbo_farm_lead(&leader, &performer, err));
    *failures = c.failures;
    return tvbo_store_commit(store, err);
}
