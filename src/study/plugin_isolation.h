/* A rank runs no plug-in's code itself. It passes such a cell's replications, one at a time, to a
 * host process of its own, so that a crash, an exit or a hang costs only that replication. The
 * whole replication runs in the host, so a step costs no more there. The other side is in
 * plugin_host.h. The host starts when it is first needed, and runs until tvbo_isolation_end. */
#pragma once

#include "base/child.h"
#include "job/job.h"
#include "measure/fields.h"
#include "parallel/performer.h"

/* Set the first five members, and leave the rest zero. */
typedef struct tvbo_isolation {
    const tvbo_job *job;
    const tvbo_stopping *stopping;
    double timeout;     /* After so many seconds in one call, a plug-in's replication fails. */
    const char *python; /* rank 0's TVBO_PYTHON, or NULL; a launcher may not pass it on */
    int module_log;     /* See python/modules.h. */
    tvbo_child host;
    bool host_is_used;     /* It has run a replication, which may have damaged it. */
    const tvbo_cell *held; /* the cell that the host is ready to run, or NULL */
    bool is_debugged;      /* Someone is at a debugger's prompt, so no silence is a hang. */
} tvbo_isolation;

/* Has the host load the cell's plug-in, and refuses one that cannot be used. */
tvbo_status tvbo_isolated_check(tvbo_isolation *isolation, size_t cell, tvbo_poll poll,
                                tvbo_error *err);

/* Has the host fill row `row` of a task. */
tvbo_status tvbo_isolated_fill(tvbo_isolation *isolation, const tvbo_message *task,
                               tvbo_supplies supplies, tvbo_poll poll, const tvbo_rows *rows,
                               size_t row, tvbo_error *err);

/* Lets the host end, if there is one. */
void tvbo_isolation_end(tvbo_isolation *isolation);
