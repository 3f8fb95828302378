#include "study/worker.h"

enum { MOST_ROW_BYTES = 1 << 30 };

tvbo_rows tvbo_rows_of(const tvbo_message *message, const tvbo_layout *layout)
{
    return (tvbo_rows){.layout = layout,
                       .scope =
                           message->kind == TVBO_TASK_SET_UP ? TVBO_PER_CELL : TVBO_PER_REPLICATION,
                       .count = message->count,
                       .buffer = message->payload};
}

void tvbo_worker_release(tvbo_worker *worker)
{
    tvbo_arena_release(&worker->cell_arena);
    tvbo_arena_release(&worker->space_arena);
    *worker = (tvbo_worker){.job = worker->job};
}

static tvbo_status hold_space(tvbo_worker *worker, const tvbo_settings *settings, tvbo_error *err)
{
    if (worker->space_settings == settings)
        return TVBO_OK;
    tvbo_worker_release(worker);
    TVBO_TRY(tvbo_space_create(&worker->space_arena, settings, &worker->space, err));
    worker->space_settings = settings;
    return TVBO_OK;
}

static tvbo_status hold_cell(tvbo_worker *worker, const tvbo_message *task, tvbo_error *err)
{
    const tvbo_cell *cell = &worker->job->cells[task->cell].cell;
    if (worker->cell == cell)
        return TVBO_OK;
    TVBO_TRY(hold_space(worker, cell->space, err));
    worker->cell = NULL;
    tvbo_arena_release(&worker->cell_arena);
    void *packed = tvbo_arena_copy(&worker->cell_arena, task->payload, task->bytes);
    TVBO_TRY(tvbo_arena_check(&worker->cell_arena, err));
    worker->plan = tvbo_plan_unpack(packed);
    TVBO_TRY(tvbo_simulation_create(&worker->cell_arena, cell, &worker->space, &worker->plan,
                                    &worker->simulation, err));
    worker->cell = cell;
    return TVBO_OK;
}

/* A row travels as one message. */
static tvbo_status check_row_sizes(const tvbo_cell *cell, const tvbo_plan *plan, tvbo_error *err)
{
    const tvbo_layout layout = tvbo_layout_of(cell, plan);
    for (tvbo_scope scope = TVBO_PER_REPLICATION; scope <= TVBO_PER_CELL; scope++) {
        const size_t bytes =
            tvbo_rows_bytes(&(tvbo_rows){.layout = &layout, .scope = scope, .count = 1});
        if (bytes > MOST_ROW_BYTES)
            return tvbo_refuse(err, "trace", "one %s would store %.3g GB, and the limit is %.3g GB",
                               scope == TVBO_PER_CELL ? "cell's covariances" : "replication",
                               (double)bytes / 1e9, MOST_ROW_BYTES / 1e9);
    }
    return TVBO_OK;
}

static tvbo_status plan_cell(tvbo_worker *worker, tvbo_arena *arena, tvbo_message *result,
                             tvbo_error *err)
{
    const tvbo_cell *cell = &worker->job->cells[result->cell].cell;
    TVBO_TRY(hold_space(worker, cell->space, err));
    tvbo_plan plan = {.candidates = worker->space.count, .axes = worker->space.axes};
    TVBO_TRY(check_row_sizes(cell, &plan, err));
    TVBO_TRY(tvbo_plan_create(arena, cell, &worker->space, &plan, err));
    size_t bytes = 0;
    result->payload = tvbo_plan_pack(arena, &plan, &bytes);
    TVBO_TRY(tvbo_arena_check(arena, err));
    result->bytes = bytes;
    return TVBO_OK;
}

static tvbo_status fill_rows(tvbo_worker *worker, tvbo_arena *arena, const tvbo_message *task,
                             tvbo_poll poll, tvbo_message *result, tvbo_error *err)
{
    TVBO_TRY(hold_cell(worker, task, err));
    const tvbo_simulation *simulation = &worker->simulation;
    tvbo_rows rows = tvbo_rows_of(result, &simulation->layout);
    rows.buffer = result->payload = tvbo_arena_allocate(arena, tvbo_rows_bytes(&rows), 1);
    TVBO_TRY(tvbo_arena_check(arena, err));
    result->bytes = tvbo_rows_bytes(&rows);

    for (size_t row = 0; row < rows.count; row++) {
        tvbo_error failure;
        const size_t index = task->first + row;
        const tvbo_status status =
            rows.scope == TVBO_PER_CELL
                ? tvbo_set_up(simulation, poll, &rows, &failure)
                : tvbo_replicate(simulation, index, poll, &rows, row, &failure);
        tvbo_row_finish(&rows, row, status);
        if (status != TVBO_OK && err->status == TVBO_OK) {
            *err = failure;
            if (rows.scope == TVBO_PER_REPLICATION)
                tvbo_add_context(err, "replication %zu", index);
        }
        if (status == TVBO_STOPPED)
            break;
    }
    return err->status;
}

static void perform(void *context, tvbo_arena *arena, const tvbo_message *task, tvbo_poll poll,
                    tvbo_message *result)
{
    tvbo_error err = {0};
    const tvbo_status status = task->kind == TVBO_TASK_PLAN
                                   ? plan_cell(context, arena, result, &err)
                                   : fill_rows(context, arena, task, poll, result, &err);
    result->error = status == TVBO_OK ? (tvbo_error){0} : err;
}

tvbo_performer tvbo_worker_performer(tvbo_worker *worker)
{
    return (tvbo_performer){.context = worker, .perform = perform};
}
