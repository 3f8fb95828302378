#include "parallel/farm.h"

#include <string.h>

enum { DISMISSED = -1 };
static const double SECONDS_BETWEEN_LOOKS = 1e-4, SECONDS_BETWEEN_WORKER_LOOKS = 0.02;
static const double SECONDS_TO_STOP = 0.4;

static void send(int rank, const tvbo_message *message)
{
    tvbo_world_send(rank, message, sizeof *message);
    tvbo_world_send(rank, message->payload, message->bytes);
    for (size_t i = 0; i < TVBO_PARCELS; i++)
        tvbo_world_send(rank, message->parcels[i].data, message->parcels[i].bytes);
}

static tvbo_status receive(tvbo_arena *arena, int rank, tvbo_message *message, tvbo_error *err)
{
    tvbo_world_receive(rank, message, sizeof *message);
    message->payload = message->bytes > 0 ? tvbo_arena_allocate(arena, message->bytes, 1) : NULL;
    TVBO_TRY(tvbo_arena_check(arena, err));
    tvbo_world_receive(rank, message->payload, message->bytes);
    for (tvbo_parcel *parcel = message->parcels; parcel < message->parcels + TVBO_PARCELS;
         parcel++) {
        parcel->data = parcel->bytes > 0 ? tvbo_arena_allocate(arena, parcel->bytes, 1) : NULL;
        parcel->lasts = false;
        TVBO_TRY(tvbo_arena_check(arena, err));
        tvbo_world_receive(rank, parcel->data, parcel->bytes);
    }
    return TVBO_OK;
}

static tvbo_status perform(const tvbo_performer *performer, tvbo_arena *arena,
                           const tvbo_message *task, tvbo_poll poll, tvbo_message *result,
                           tvbo_error *err)
{
    *result = *task;
    result->bytes = 0;
    result->payload = NULL;
    memset(result->parcels, 0, sizeof result->parcels);
    const double started = tvbo_clock();
    const tvbo_status status = performer->perform(performer->context, arena, task, poll, result);
    result->seconds = tvbo_clock() - started;
    if (status != TVBO_OK)
        *err = result->error;
    return status;
}

bool tvbo_stop_is_due(const tvbo_stopping *stopping, double now)
{
    return *stopping->interrupted || now >= stopping->deadline;
}

typedef struct farm {
    const tvbo_leader *leader;
    const tvbo_stopping *stopping;
    int busy;      /* other ranks that hold a task */
    bool in_group; /* another thread is in MPI, so this one must not be */
    double last_look;
    double stopped; /* when, or 0 */
    bool told;      /* whether the others know */
    tvbo_status status;
    tvbo_error *err;
} farm;

static tvbo_status next_task(farm *f, int rank, tvbo_arena *arena, tvbo_message *task)
{
    *task = (tvbo_message){0};
    return f->stopped > 0 ? TVBO_OK
                          : f->leader->next(f->leader->context, rank, arena, task, f->err);
}

static tvbo_status hand_out(farm *f, int rank)
{
    TVBO_SCOPED_ARENA(arena);
    tvbo_message task;
    TVBO_TRY(next_task(f, rank, &arena, &task));
    if (task.rows.count > 0) {
        send(rank, &task);
        f->busy++;
    }
    return TVBO_OK;
}

static void note_stop(farm *f, bool stop)
{
    if (stop && f->stopped == 0)
        f->stopped = tvbo_clock();
}

static void count_task(const tvbo_leader *leader, double started)
{
    leader->load->tasks++;
    leader->load->seconds += tvbo_clock() - started;
}

/* Each rank that is waiting gets its next task before its result is written. */
static tvbo_status serve_ranks(farm *f)
{
    for (int rank = 0, turns = f->busy; turns > 0 && tvbo_world_probe(&rank); turns--) {
        TVBO_SCOPED_ARENA(arena);
        tvbo_message result;
        const double started = tvbo_clock();
        TVBO_TRY(receive(&arena, rank, &result, f->err));
        f->busy--;
        note_stop(f, result.error.status == TVBO_STOPPED);
        TVBO_TRY(hand_out(f, rank));
        TVBO_TRY(f->leader->collect(f->leader->context, rank, &result, f->err));
        count_task(f->leader, started);
    }
    for (int rank = 1; f->stopped > 0 && !f->told && rank < tvbo_world_size(); rank++)
        tvbo_world_alert(rank);
    f->told = f->stopped > 0;
    return TVBO_OK;
}

static tvbo_status attend(farm *f)
{
    note_stop(f, tvbo_stop_is_due(f->stopping, tvbo_clock()));
    if (!f->in_group)
        TVBO_TRY(serve_ranks(f));
    f->last_look = tvbo_clock();
    return f->leader->tick(f->leader->context, f->err);
}

static void abandon_if_overdue(const farm *f)
{
    if (f->stopped > 0 && tvbo_clock() - f->stopped > SECONDS_TO_STOP)
        f->stopping->abandon(f->stopping->context, f->status == TVBO_OK ? NULL : f->err);
}

static bool attend_when_due(void *context)
{
    farm *f = context;
    if (f->status == TVBO_OK && tvbo_clock() - f->last_look > SECONDS_BETWEEN_LOOKS) {
        f->status = attend(f);
        note_stop(f, f->status != TVBO_OK);
    }
    abandon_if_overdue(f);
    return f->stopped == 0;
}

tvbo_status tvbo_farm_lead(const tvbo_leader *leader, const tvbo_performer *performer,
                           tvbo_error *err)
{
    farm f = {.leader = leader, .stopping = &performer->stopping, .err = err};
    note_stop(&f, tvbo_stop_is_due(f.stopping, tvbo_clock()));
    for (int rank = 1; rank < tvbo_world_size(); rank++)
        TVBO_TRY(hand_out(&f, rank));
    for (;;) {
        TVBO_SCOPED_ARENA(arena);
        tvbo_message task, result;
        TVBO_TRY(next_task(&f, 0, &arena, &task));
        if (task.rows.count == 0)
            break;
        f.in_group = task.group.size > 0;
        TVBO_TRY(perform(performer, &arena, &task, (tvbo_poll){attend_when_due, &f}, &result, err));
        f.in_group = false;
        TVBO_TRY(f.status);
        const double started = tvbo_clock();
        TVBO_TRY(leader->collect(leader->context, 0, &result, err));
        count_task(leader, started);
        TVBO_TRY(attend(&f));
    }
    for (double pause = 0; f.busy > 0; tvbo_idle(&pause)) {
        abandon_if_overdue(&f);
        TVBO_TRY(attend(&f));
    }
    return f.stopped > 0 ? tvbo_fail(err, TVBO_STOPPED, "stopped") : TVBO_OK;
}

typedef struct watch {
    const tvbo_stopping *stopping;
    double last_look;
    bool stopped;
} watch;

static bool keep_watch(void *context)
{
    watch *w = context;
    const double now = tvbo_clock();
    if (!w->stopped && now - w->last_look > SECONDS_BETWEEN_WORKER_LOOKS) {
        w->last_look = now;
        w->stopped = tvbo_stop_is_due(w->stopping, now) || tvbo_world_alerted();
    }
    return !w->stopped;
}

tvbo_status tvbo_farm_serve(const tvbo_performer *performer, tvbo_error *err)
{
    for (watch w = {.stopping = &performer->stopping};;) {
        TVBO_SCOPED_ARENA(arena);
        tvbo_message task, result;
        TVBO_TRY(receive(&arena, 0, &task, err));
        if (task.kind == DISMISSED) {
            tvbo_world_alerted(); /* leaves no message unread */
            return TVBO_OK;
        }
        const tvbo_poll poll = {task.group.size > 0 ? NULL : keep_watch, &w};
        TVBO_TRY(perform(performer, &arena, &task, poll, &result, err));
        send(0, &result);
    }
}

static void send_to_all(const tvbo_message *message)
{
    for (int rank = 1; rank < tvbo_world_size(); rank++)
        send(rank, message);
}

void tvbo_farm_dismiss(void)
{
    send_to_all(&(tvbo_message){.kind = DISMISSED});
}

tvbo_status tvbo_farm_share(tvbo_arena *arena, const char **text, tvbo_error *err)
{
    if (tvbo_world_rank() == 0) {
        send_to_all(
            &(tvbo_message){.bytes = *text ? strlen(*text) + 1 : 0, .payload = (void *)*text});
        return TVBO_OK;
    }
    tvbo_message message;
    TVBO_TRY(receive(arena, 0, &message, err));
    *text = message.payload;
    return TVBO_OK;
}
