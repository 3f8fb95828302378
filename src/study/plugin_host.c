#include "study/plugin_host.h"

#include "job/loading.h"
#include "python/interpreter.h"
#include "study/plugin_channel.h"
#include "study/worker.h"

#include <stdlib.h>

static const double SECONDS_BETWEEN_BEATS = 0.02;

typedef struct host {
    int socket;
    double last_beat;
    bool *verified; /* for each of the job's inputs */
    tvbo_worker worker;
} host;

static bool beat(void *context, double share)
{
    host *h = context;
    const double now = tvbo_wall_time();
    if (now - h->last_beat < SECONDS_BETWEEN_BEATS)
        return true;
    h->last_beat = now;
    return tvbo_socket_send(h->socket, &share, sizeof share);
}

static void tell_of_debugger(void *context)
{
    tvbo_socket_send(((host *)context)->socket, &(double){TVBO_DEBUGGER_STARTED}, sizeof(double));
}

/* The bytes are checked here too, since the file may have been rebuilt since the run began. */
static tvbo_status load_plugin(host *h, size_t cell, tvbo_error *err)
{
    const tvbo_cell *own = &h->worker.job->cells[cell].cell;
    TVBO_TRY(tvbo_verify_plugins(h->worker.job, own, h->verified, err));
    return tvbo_load_plugins(own, err);
}

static bool answer(host *h, tvbo_arena *arena, const tvbo_message *task)
{
    tvbo_message result = tvbo_blank_result(task);
    h->last_beat = tvbo_wall_time();
    if (task->kind == TVBO_TASK_LOAD)
        load_plugin(h, task->cell, &result.error);
    else
        tvbo_perform(tvbo_worker_performer(&h->worker), arena, task,
                     (tvbo_poll){.go_on = beat, .context = h}, &result, &(tvbo_error){0});
    fflush(NULL); /* What the plug-in has printed would be lost in a later crash. */
    return tvbo_socket_send(h->socket, &(double){TVBO_RESULT_FOLLOWS}, sizeof(double)) &&
           tvbo_channel_send(h->socket, &result);
}

tvbo_status tvbo_host_plugins(tvbo_error *err)
{
    TVBO_SCOPED_ARENA(arena);
    host h = {.socket = tvbo_child_contain()};
    tvbo_message greeting;
    if (!tvbo_channel_receive(h.socket, &arena, &greeting))
        return tvbo_refuse(err, "", "only tvbo_mc itself uses " TVBO_HOST_ARGUMENT);
    if (greeting.attachments[2].data)
        setenv("TVBO_PYTHON", greeting.attachments[2].data, 0);
    tvbo_job job;
    TVBO_TRY(tvbo_job_recall(&arena, greeting.attachments[0].data, greeting.attachments[1].data,
                             &job, err));
    h.verified = TVBO_NEW(&arena, bool, job.input_count);
    TVBO_TRY(tvbo_arena_check(&arena, err));
    h.worker = (tvbo_worker){.job = &job};
    tvbo_python_set_host((tvbo_python_host){TVBO_CHILD_FILE, tell_of_debugger, &h});
    for (bool wanted = true; wanted;) {
        TVBO_SCOPED_ARENA(scratch);
        tvbo_message task;
        wanted = tvbo_channel_receive(h.socket, &scratch, &task) && answer(&h, &scratch, &task);
    }
    tvbo_worker_release(&h.worker);
    return TVBO_OK;
}
