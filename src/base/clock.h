#pragma once

#include "base/error.h"

/* Seconds from an arbitrary origin; never runs backwards. */
double tvbo_clock(void);

/* Sleeps a little longer each time, up to 2 ms; start with *pause at 0. */
void tvbo_idle(double *pause);

/* Long computations call this often, so that their caller can do other work or stop them. */
typedef struct tvbo_poll {
    bool (*go_on)(void *context); /* may be NULL */
    void *context;
} tvbo_poll;

static inline tvbo_status tvbo_yield(tvbo_poll poll, tvbo_error *err)
{
    if (poll.go_on && !poll.go_on(poll.context))
        return tvbo_fail(err, TVBO_STOPPED, "stopped");
    return TVBO_OK;
}
