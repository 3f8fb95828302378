/* The rows that a result file still lacks are scheduled in passes and phases.
 *
 * A task that is stopped starts again from nothing, so one that is too long for the time limit
 * must not keep the others from running. The first pass therefore has the cells whose tasks are
 * sure to fit, and the second has the rest, cheapest first. */
#pragma once

#include "store/store.h"
#include "study/planning.h"
#include "study/schedule.h"

/* Set-ups go with the replications. Each later phase of a pass rests on those before it. */
enum { TVBO_PASSES = 2, TVBO_PHASES = 3 };
extern const tvbo_scope tvbo_phases[TVBO_PHASES];

typedef struct tvbo_agenda {
    tvbo_schedule schedules[TVBO_PASSES][TVBO_PHASES];
} tvbo_agenda;

/* Gives sorted schedules of the rows that are pending in the request's shard. A pilot has only the
 * replications of the cells that need one. */
tvbo_status tvbo_schedule_pending(tvbo_arena *arena, const tvbo_plans *plans, tvbo_store *store,
                                  const tvbo_request *request, tvbo_agenda *agenda,
                                  tvbo_error *err);
