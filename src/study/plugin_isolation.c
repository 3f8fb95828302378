#include "study/plugin_isolation.h"

#include "study/plugin_channel.h"
#include "study/progress.h"
#include "study/tasks.h"

#include <math.h>
#include <string.h>
#include <sys/socket.h>

static const double SECONDS_BETWEEN_POLLS = 2e-3, SECONDS_TO_LEAVE = 1;
static const double NOTABLE_SILENCE = 0.5; /* A stop mentions a call that has taken so long. */

static int end_host(tvbo_isolation *iso)
{
    iso->held = NULL;
    iso->host_is_used = false;
    return tvbo_child_end(&iso->host);
}

static tvbo_status explain_loss(tvbo_isolation *iso, tvbo_error *err)
{
    return tvbo_explain_plugin_end(end_host(iso), err);
}

static tvbo_status time_out(tvbo_isolation *iso, double silence, tvbo_error *err)
{
    end_host(iso);
    return tvbo_fail(err, TVBO_PLUGIN_TIMED_OUT,
                     "the plug-in has not returned for %s; if it is only slow, run again with a "
                     "longer --plugin-timeout",
                     tvbo_duration_of(silence).text);
}

static tvbo_status stop_host(tvbo_isolation *iso, double silence, tvbo_error *err)
{
    end_host(iso);
    if (silence < NOTABLE_SILENCE)
        return TVBO_STOPPED;
    tvbo_error_set(err, TVBO_STOPPED, "plugin", "stopped when the plug-in had not returned for %s",
                   tvbo_duration_of(silence).text);
    return TVBO_STOPPED;
}

/* Has the host perform a task. */
static tvbo_status converse(tvbo_isolation *iso, tvbo_arena *arena, const tvbo_message *task,
                            tvbo_poll poll, tvbo_message *result, tvbo_error *err)
{
    const int socket = iso->host.socket;
    if (!tvbo_channel_send(socket, task))
        return explain_loss(iso, err);
    tvbo_stopwatch watch = {0};
    for (double share = 0; share != TVBO_RESULT_FOLLOWS;) {
        const double silence = tvbo_stopwatch_read(&watch);
        if (tvbo_yield(poll, fmax(0, share), err) != TVBO_OK)
            return stop_host(iso, silence, err);
        if (tvbo_child_wait(&iso->host, SECONDS_BETWEEN_POLLS)) {
            if (!tvbo_socket_receive(socket, &share, sizeof share))
                return explain_loss(iso, err);
            watch = (tvbo_stopwatch){0};
            iso->is_debugged |= share == TVBO_DEBUGGER_STARTED;
        } else if (!iso->is_debugged && silence > iso->timeout) {
            return time_out(iso, silence, err);
        }
    }
    if (!tvbo_channel_receive(socket, arena, result))
        return explain_loss(iso, err);
    *err = result->error;
    return err->status;
}

/* The signal that stops a run may reach a plug-in's processes too, which is no fault of theirs. */
static tvbo_status ask_host(tvbo_isolation *iso, tvbo_arena *arena, const tvbo_message *task,
                            tvbo_poll poll, tvbo_message *result, tvbo_error *err)
{
    const tvbo_status status = converse(iso, arena, task, poll, result, err);
    if (status != TVBO_OK && status != TVBO_STOPPED && *iso->stopping->interrupted)
        return tvbo_fail(err, TVBO_STOPPED, "stopped");
    return status;
}

static tvbo_attachment as_attachment(const char *text)
{
    return (tvbo_attachment){.bytes = text ? strlen(text) + 1 : 0, .data = (void *)text};
}

static tvbo_status start_host(tvbo_isolation *iso, tvbo_error *err)
{
    if (iso->host.pid != 0)
        return TVBO_OK;
    TVBO_TRY(tvbo_child_start_with((char *[]){"tvbo_mc", TVBO_HOST_ARGUMENT, NULL},
                                   tvbo_ordinary_environment(), iso->module_log, &iso->host, err));
    const tvbo_job *job = iso->job;
    const tvbo_message greeting = {.attachments = {as_attachment(job->text),
                                                   as_attachment(job->hashes),
                                                   as_attachment(iso->python)}};
    tvbo_channel_send(iso->host.socket, &greeting); /* A failure shows at the first task. */
    return TVBO_OK;
}

tvbo_status tvbo_isolated_check(tvbo_isolation *iso, size_t cell, tvbo_poll poll, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    tvbo_message result;
    TVBO_TRY(start_host(iso, err));
    const tvbo_message task = {.kind = TVBO_TASK_LOAD, .cell = cell};
    const tvbo_status status = ask_host(iso, &scratch, &task, poll, &result, err);
    if (status == TVBO_OK || status == TVBO_STOPPED || status == TVBO_REFUSED)
        return status;
    tvbo_add_context(err, "while it was being loaded");
    return tvbo_blame_key(err, "plugin");
}

/* A task with no rows makes the host ready for the cell. */
static tvbo_status prepare_host(tvbo_isolation *iso, const tvbo_message *task,
                                tvbo_supplies supplies, tvbo_poll poll, tvbo_error *err)
{
    const tvbo_cell *cell = &iso->job->cells[task->cell].cell;
    if (iso->held == cell)
        return TVBO_OK;
    iso->held = NULL;
    TVBO_TRY(tvbo_isolated_check(iso, task->cell, poll, err));
    TVBO_SCOPED_ARENA(scratch);
    tvbo_message order = *task, result;
    order.rows.count = 0;
    order.attachments[TVBO_TRUE_SPACE] = tvbo_attach_space(&scratch, supplies.truth);
    order.attachments[TVBO_MODEL_SPACE] = supplies.model == supplies.truth
                                              ? (tvbo_attachment){0}
                                              : tvbo_attach_space(&scratch, supplies.model);
    for (size_t i = 0; i < cell->term_space_count; i++)
        order.attachments[TVBO_FIRST_TERM_SPACE + i] =
            tvbo_attach_space(&scratch, supplies.terms[i]);
    order.attachments[TVBO_RECORDING] = tvbo_attach_recording(supplies.recording);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    TVBO_TRY(ask_host(iso, &scratch, &order, poll, &result, err));
    iso->held = cell;
    return TVBO_OK;
}

static tvbo_status run_row(tvbo_isolation *iso, const tvbo_message *task, tvbo_poll poll,
                           const tvbo_rows *rows, size_t row, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    const tvbo_message order = {.kind = task->kind,
                                .cell = task->cell,
                                .rows = {tvbo_range_at(task->rows, row), 1, 1},
                                .is_pilot = task->is_pilot};
    tvbo_message result = {0};
    iso->host_is_used = true;
    TVBO_TRY(ask_host(iso, &scratch, &order, poll, &result, err));
    tvbo_list curves = tvbo_curves_in(&result, rows->layout);
    tvbo_rows source = tvbo_rows_of(&result, rows->layout);
    source.curves = &curves;
    tvbo_row_copy(rows, row, &source, 0);
    return tvbo_arena_check(rows->curves->arena, err);
}

tvbo_status tvbo_isolated_fill(tvbo_isolation *iso, const tvbo_message *task,
                               tvbo_supplies supplies, tvbo_poll poll, const tvbo_rows *rows,
                               size_t row, tvbo_error *err)
{
    const bool used_before = iso->host_is_used;
    tvbo_status status = prepare_host(iso, task, supplies, tvbo_poll_part(poll, 0, 0), err);
    if (status == TVBO_OK)
        status = run_row(iso, task, poll, rows, row, err);
    /* An earlier replication may have done the damage, so only a crash in a new host counts. */
    if (status == TVBO_PLUGIN_FAILED && iso->host.pid == 0 && used_before)
        return tvbo_isolated_fill(iso, task, supplies, poll, rows, row, err);
    return status;
}

void tvbo_isolation_end(tvbo_isolation *iso)
{
    if (iso->host.pid != 0 && shutdown(iso->host.socket, SHUT_WR) == 0)
        tvbo_child_wait(&iso->host, SECONDS_TO_LEAVE); /* The plug-in's destructors run. */
    end_host(iso);
}
