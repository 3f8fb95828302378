#include "study/running.h"

#include "base/common.h"
#include "study/progress.h"
#include "study/schedule.h"

#include <string.h>

static const double SECONDS_BETWEEN_COMMITS = 1;

typedef struct coordinator {
    const tvbo_job *job;
    tvbo_plans *plans;
    tvbo_store *store;
    tvbo_schedule schedule;
    tvbo_message *round; /* for each rank, its group's task; NULL outside rounds */
    tvbo_progress progress;
    FILE *messages;
    bool *told;         /* for each cell, whether a failure was */
    double *busy_since; /* for each rank; 0 while it has no task */
    double last_commit;
    tvbo_load *load;
} coordinator;

static tvbo_layout layout_of(const coordinator *c, size_t cell)
{
    return tvbo_layout_of(&c->job->cells[cell].cell, c->plans->plans[cell]);
}

static tvbo_status read_spectrum_inputs(const coordinator *c, const tvbo_message *task,
                                        tvbo_error *err)
{
    const size_t cell = task->cell;
    const tvbo_range rows = task->rows, whole = {0};
    const size_t last = layout_of(c, cell).extent[TVBO_AXIS_STEP] - 1;
    const tvbo_spectrum_inputs inputs = tvbo_spectrum_inputs_of(task, c->job->cells[cell].cell.n);
    int8_t time_failure = 0;
    TVBO_TRY(
        tvbo_store_read(c->store, cell, TVBO_TIME_SPECTRUM_FAILURE, whole, &time_failure, err));
    TVBO_TRY(tvbo_store_read(c->store, cell, TVBO_TIME_EIGENVALUES, whole, inputs.time_eigenvalues,
                             err));
    TVBO_TRY(tvbo_store_read(c->store, cell, TVBO_FAILURE, rows, inputs.failures, err));
    TVBO_TRY(tvbo_store_read(c->store, cell, TVBO_CHOICE, rows, inputs.choices, err));
    for (size_t row = 0; row < rows.count; row++)
        if (inputs.failures[row] == TVBO_OK)
            inputs.failures[row] = time_failure;
    return tvbo_store_read_column(c->store, cell, TVBO_INFORMATION, rows, last, inputs.information,
                                  err);
}

static tvbo_status fill_payload(const coordinator *c, tvbo_arena *arena, tvbo_message *task,
                                tvbo_error *err)
{
    task->payload = c->plans->plans[task->cell];
    task->bytes = task->input_start = c->plans->bytes[task->cell];
    if (task->kind != TVBO_SPECTRUM)
        return TVBO_OK;
    task->bytes += tvbo_spectrum_inputs_bytes(c->job->cells[task->cell].cell.n, task->rows.count);
    void *payload = tvbo_arena_allocate(arena, task->bytes, 1);
    TVBO_TRY(tvbo_arena_check(arena, err));
    task->payload = memcpy(payload, task->payload, task->input_start);
    return read_spectrum_inputs(c, task, err);
}

static tvbo_status next(void *context, int rank, tvbo_arena *arena, tvbo_message *task,
                        tvbo_error *err)
{
    coordinator *c = context;
    if (c->busy_since[rank] != 0)
        tvbo_progress_end(&c->progress, c->busy_since[rank]);
    c->busy_since[rank] = 0;
    *task = c->round ? c->round[rank] : tvbo_schedule_next(&c->schedule);
    if (task->rows.count == 0)
        return TVBO_OK;
    if (c->round)
        c->round[rank].rows.count = 0;
    c->busy_since[rank] = tvbo_clock();
    tvbo_progress_begin(&c->progress, c->busy_since[rank]);
    TVBO_TRY(tvbo_shelf_supply(&c->plans->shelf, rank, arena, task, err));
    return fill_payload(c, arena, task, err);
}

static void tell_failure(coordinator *c, const tvbo_message *result)
{
    const tvbo_status status = result->error.status;
    if (status != TVBO_OK && status != TVBO_STOPPED && !c->told[result->cell]) {
        c->told[result->cell] = true;
        fprintf(c->messages, "tvbo_mc: cell %zu: %s\n", result->cell, result->error.message);
    }
}

static tvbo_status collect(void *context, int rank, const tvbo_message *result, tvbo_error *err)
{
    coordinator *c = context;
    if (result->group.size > 0 && rank != result->group.first)
        return TVBO_OK;
    const tvbo_layout layout = layout_of(c, result->cell);
    tvbo_rows rows = tvbo_rows_of(result, &layout);
    TVBO_SCOPED_ARENA(scratch);
    if (!rows.buffer) {
        tvbo_shelf_doubt(&c->plans->shelf, rank);
        rows.buffer = tvbo_arena_allocate(&scratch, tvbo_rows_bytes(&rows), 1);
        TVBO_TRY(tvbo_arena_check(&scratch, err));
        for (size_t row = 0; row < rows.count; row++)
            tvbo_row_finish(&rows, row, result->error.status);
    }
    tell_failure(c, result);
    const int ranks = result->group.size > 0 ? result->group.size : 1;
    tvbo_progress_count(&c->progress, rows.scope == TVBO_SETUP ? 0 : rows.count,
                        result->planned_seconds, ranks * result->seconds);
    return tvbo_store_write(c->store, result->cell, result->rows, &rows, err);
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

/* Rank 0 can serve nobody from inside ScaLAPACK, so groups work in rounds that it starts and ends.
 */
static tvbo_status run_phase(coordinator *c, tvbo_worker *worker, tvbo_message *round,
                             tvbo_error *err)
{
    const tvbo_performer performer = tvbo_worker_performer(worker);
    const tvbo_leader leader = {
        .context = c, .load = c->load, .next = next, .collect = collect, .tick = tick};
    c->round = NULL;
    do {
        TVBO_TRY(tvbo_farm_lead(&leader, &performer, err));
        TVBO_TRY(tvbo_store_commit(c->store, err));
        c->round = round;
    } while (tvbo_schedule_round(&c->schedule, round));
    return TVBO_OK;
}

typedef struct gathering {
    tvbo_arena *arena;
    tvbo_schedule *schedule;
    tvbo_store *store;
    tvbo_lot lot;
} gathering;

/* Running out of memory says nothing about a draw, so such rows are tried again, on the same seed.
 * A lower code is left by a kill during that. */
static tvbo_status gather(void *context, tvbo_range rows, tvbo_row_status status, tvbo_error *err)
{
    gathering *g = context;
    g->lot.rows = rows;
    if (status == TVBO_ROW_PENDING)
        return tvbo_schedule_add(g->arena, g->schedule, g->lot, err);
    while (status == TVBO_ROW_FAILED && rows.count > 0) {
        int8_t failure = 0;
        g->lot.rows = tvbo_range_take(&rows, 1);
        TVBO_TRY(tvbo_store_read(g->store, g->lot.cell, tvbo_scopes[g->lot.scope].failure,
                                 g->lot.rows, &failure, err));
        if (failure <= TVBO_OUT_OF_MEMORY)
            TVBO_TRY(tvbo_schedule_add(g->arena, g->schedule, g->lot, err));
    }
    return TVBO_OK;
}

static tvbo_status schedule_pending(tvbo_arena *arena, coordinator *c, tvbo_scope scope,
                                    tvbo_shard shard, tvbo_error *err)
{
    for (size_t cell = 0; cell < c->job->cell_count; cell++) {
        gathering g = {arena, &c->schedule, c->store,
                       tvbo_lot_of(c->job, cell, c->plans->plans[cell], scope)};
        if (g.lot.seconds > 0)
            TVBO_TRY(tvbo_store_each_run(c->store, cell, scope, shard, gather, &g, err));
    }
    return TVBO_OK;
}

tvbo_status tvbo_run_cells(tvbo_worker *worker, tvbo_plans *plans, tvbo_store *store,
                           const tvbo_request *request, tvbo_load *load, tvbo_error *err)
{
    static const tvbo_scope phases[] = {TVBO_REPLICATION, TVBO_TIME_SPECTRUM, TVBO_SPECTRUM};
    const tvbo_job *job = worker->job;
    const size_t ranks = (size_t)tvbo_world_size();
    TVBO_SCOPED_ARENA(arena);
    tvbo_message *round = TVBO_NEW(&arena, tvbo_message, ranks);
    coordinator c = {.job = job,
                     .plans = plans,
                     .store = store,
                     .load = load,
                     .messages = request->messages,
                     .told = TVBO_NEW(&arena, bool, job->cell_count),
                     .busy_since = tvbo_doubles(&arena, ranks),
                     .last_commit = tvbo_clock()};
    TVBO_TRY(tvbo_arena_check(&arena, err));
    for (size_t i = 0; i < TVBO_COUNT_OF(phases); i++) {
        c.schedule = (tvbo_schedule){.ranks = ranks};
        TVBO_TRY(schedule_pending(&arena, &c, phases[i], request->shard, err));
        if (phases[i] == TVBO_REPLICATION)
            TVBO_TRY(schedule_pending(&arena, &c, TVBO_SETUP, request->shard, err));
        tvbo_schedule_sort(&c.schedule);
        c.progress = tvbo_progress_start(request->progress, tvbo_scopes[phases[i]].plural, ranks,
                                         c.schedule.rows, c.schedule.seconds_left);
        TVBO_TRY(run_phase(&c, worker, round, err));
    }
    return TVBO_OK;
}
