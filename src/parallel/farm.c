#include "parallel/farm.h"

#include <string.h>

enum { DISMISSED = -1 };
static const double SECONDS_BETWEEN_LOOKS = 1e-4;

static void send(int rank, const tvbo_message *message)
{
    tvbo_world_send(rank, message, sizeof *message);
    if (message->bytes > 0)
        tvbo_world_send(rank, message->payload, message->bytes);
}

static tvbo_status receive(tvbo_arena *arena, int rank, tvbo_message *message, tvbo_error *err)
{
    tvbo_world_receive(rank, message, sizeof *message);
    message->payload = NULL;
    if (message->bytes == 0)
        return TVBO_OK;
    message->payload = tvbo_arena_allocate(arena, message->bytes, 1);
    TVBO_TRY(tvbo_arena_check(arena, err));
    tvbo_world_receive(rank, message->payload, message->bytes);
    return TVBO_OK;
}

static tvbo_status perform(const tvbo_performer *performer, tvbo_arena *arena,
                           const tvbo_message *task, tvbo_poll poll, tvbo_message *result,
                           tvbo_error *err)
{
    *result = *task;
    result->bytes = 0;
    result->payload = NULL;
    const double started = tvbo_clock();
    const tvbo_status status = performer->perform(performer->context, arena, task, poll, result);
    result->seconds = tvbo_clock() - started;
    if (status != TVBO_OK)
        *err = result->error;
    return status;
}

typedef struct farm {
    const tvbo_leader *leader;
    int busy; /* other ranks that hold a task */
    double last_look;
    tvbo_status status;
    tvbo_error *err;
} farm;

static tvbo_status hand_out(farm *f, int rank)
{
    TVBO_SCOPED_ARENA(arena);
    tvbo_message task = {0};
    TVBO_TRY(f->leader->next(f->leader->context, rank, &arena, &task, f->err));
    if (task.count > 0) {
        send(rank, &task);
        f->busy++;
    }
    return TVBO_OK;
}

/* Serves every rank that is waiting. Each gets its next task before its result is written. */
static tvbo_status attend(farm *f)
{
    const tvbo_leader *leader = f->leader;
    for (int rank = 0, turns = f->busy; turns > 0 && tvbo_world_probe(&rank); turns--) {
        TVBO_SCOPED_ARENA(arena);
        tvbo_message result;
        TVBO_TRY(receive(&arena, rank, &result, f->err));
        f->busy--;
        TVBO_TRY(hand_out(f, rank));
        TVBO_TRY(leader->collect(leader->context, rank, &result, f->err));
    }
    f->last_look = tvbo_clock();
    return leader->tick ? leader->tick(leader->context, f->err) : TVBO_OK;
}

static bool attend_when_due(void *context)
{
    farm *f = context;
    if (f->status == TVBO_OK && tvbo_clock() - f->last_look > SECONDS_BETWEEN_LOOKS)
        f->status = attend(f);
    return f->status == TVBO_OK;
}

tvbo_status tvbo_farm_lead(const tvbo_leader *leader, const tvbo_performer *performer,
                           tvbo_error *err)
{
    farm f = {.leader = leader, .err = err};
    for (int rank = 1; rank < tvbo_world_size(); rank++)
        TVBO_TRY(hand_out(&f, rank));
    for (;;) {
        TVBO_SCOPED_ARENA(arena);
        tvbo_message task = {0}, result;
        TVBO_TRY(leader->next(leader->context, 0, &arena, &task, err));
        if (task.count == 0)
            break;
        TVBO_TRY(perform(performer, &arena, &task, (tvbo_poll){attend_when_due, &f}, &result, err));
        TVBO_TRY(f.status);
        TVBO_TRY(leader->collect(leader->context, 0, &result, err));
        TVBO_TRY(attend(&f));
    }
    for (double pause = 0; f.busy > 0;) {
        tvbo_idle(&pause);
        TVBO_TRY(attend(&f));
    }
    return TVBO_OK;
}

tvbo_status tvbo_farm_serve(const tvbo_performer *performer, tvbo_error *err)
{
    for (;;) {
        TVBO_SCOPED_ARENA(arena);
        tvbo_message task;
        TVBO_TRY(receive(&arena, 0, &task, err));
        if (task.kind == DISMISSED)
            return TVBO_OK;
        tvbo_message result;
        TVBO_TRY(perform(performer, &arena, &task, (tvbo_poll){0}, &result, err));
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
