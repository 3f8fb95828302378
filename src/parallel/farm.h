/* Rank 0 hands out tasks as ranks become free, and works on them too: from inside its own task it
 * polls, collects results and hands out more. */
#pragma once

#include "base/arena.h"
#include "base/clock.h"
#include "base/range.h"
#include "parallel/world.h"

#include <stdatomic.h>

/* Bytes that go with a task, and are too many to copy into its payload. */
typedef struct tvbo_parcel {
    int kind;
    size_t bytes;
    void *data;
    bool lasts; /* past the task; never once it has been sent */
} tvbo_parcel;

enum { TVBO_PARCELS = 2 };

/* A task, or its result. The farm reads only the count of rows, `group`, `error` and the bytes.
 */
typedef struct tvbo_message {
    int kind;
    size_t cell;
    tvbo_range rows;
    tvbo_group group;   /* the ranks that share the task; of size 0 if it is one rank's alone */
    size_t input_start; /* where the second part of the payload begins */
    double planned_seconds, seconds; /* by the cost formula, and as it turned out */
    tvbo_error error;                /* the first that it met */
    size_t bytes;
    void *payload;
    tvbo_parcel parcels[TVBO_PARCELS];
} tvbo_message;

/* Any rank that sees the deadline or the flag stops all of them. */
typedef struct tvbo_stopping {
    double deadline; /* by tvbo_clock */
    const atomic_bool *interrupted;
    /* On rank 0, when some task does not stop within a moment. `failure` is NULL unless the stop
     * was for one. It must not return. */
    void (*abandon)(void *context, const tvbo_error *failure);
    void *context;
} tvbo_stopping;

bool tvbo_stop_is_due(const tvbo_stopping *stopping, double now);

typedef struct tvbo_performer {
    tvbo_stopping stopping;
    void *context;
    /* `result` starts as the task without its payload. Allocate the new one in `arena`.
     * Returning a failure, which is `result->error`, ends the run. */
    tvbo_status (*perform)(void *context, tvbo_arena *arena, const tvbo_message *task,
                           tvbo_poll poll, tvbo_message *result);
} tvbo_performer;

/* What rank 0 has spent on handing out tasks and taking in their results. */
typedef struct tvbo_load {
    size_t tasks;
    double seconds;
} tvbo_load;

typedef struct tvbo_leader {
    void *context;
    tvbo_load *load; /* is added to */
    /* Leaves the task's rows empty if nothing is left for that rank. A payload may go in `arena`.
     */
    tvbo_status (*next)(void *context, int rank, tvbo_arena *arena, tvbo_message *task,
                        tvbo_error *err);
    tvbo_status (*collect)(void *context, int rank, const tvbo_message *result, tvbo_error *err);
    tvbo_status (*tick)(void *context, tvbo_error *err); /* called often */
} tvbo_leader;

/* On rank 0: runs until every task is collected. Gives TVBO_STOPPED, with all ranks idle, if it was
 * stopped. After another failure other ranks may still be busy, so the run must be aborted. */
tvbo_status tvbo_farm_lead(const tvbo_leader *leader, const tvbo_performer *performer,
                           tvbo_error *err);

/* On the other ranks: performs tasks, through any number of tvbo_farm_lead, until dismissed. */
tvbo_status tvbo_farm_serve(const tvbo_performer *performer, tvbo_error *err);

/* On rank 0. */
void tvbo_farm_dismiss(void);

/* Collective: gives every rank rank 0's `*text`, which may be NULL. */
tvbo_status tvbo_farm_share(tvbo_arena *arena, const char **text, tvbo_error *err);
