/* Rank 0 hands out tasks as ranks become free, and works on them too: from inside its own task it
 * polls, collects results and hands out more. */
#pragma once

#include "base/arena.h"
#include "base/clock.h"

/* A task, or its result. The farm reads only the last two members. */
typedef struct tvbo_message {
    int kind;
    size_t cell, first, count;
    double seconds;   /* that the task took */
    tvbo_error error; /* the first that it met */
    size_t bytes;
    void *payload;
} tvbo_message;

typedef struct tvbo_performer {
    void *context;
    /* `result` starts as the task without its payload. Allocate the new one in `arena`. */
    void (*perform)(void *context, tvbo_arena *arena, const tvbo_message *task, tvbo_poll poll,
                    tvbo_message *result);
} tvbo_performer;

typedef struct tvbo_leader {
    void *context;
    /* False if nothing is left for that rank. The payload must outlive the task. */
    bool (*next)(void *context, int rank, tvbo_message *task);
    tvbo_status (*collect)(void *context, int rank, const tvbo_message *result, tvbo_error *err);
    tvbo_status (*tick)(void *context, tvbo_error *err); /* optional; called often */
} tvbo_leader;

/* On rank 0: runs until every task is collected. After a failure other ranks may still be busy, so
 * the run must be aborted. */
tvbo_status tvbo_farm_lead(const tvbo_leader *leader, const tvbo_performer *performer,
                           tvbo_error *err);

/* On the other ranks: performs tasks, through any number of tvbo_farm_lead, until dismissed. */
tvbo_status tvbo_farm_serve(const tvbo_performer *performer, tvbo_error *err);

/* On rank 0. */
void tvbo_farm_dismiss(void);

/* Collective: gives every rank rank 0's `*text`, which may be NULL. */
tvbo_status tvbo_farm_share(tvbo_arena *arena, const char **text, tvbo_error *err);
