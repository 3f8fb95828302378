#include "base/clock.h"

#include <time.h>

double tvbo_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void tvbo_sleep(double seconds)
{
    const time_t whole = (time_t)seconds;
    const struct timespec span = {.tv_sec = whole,
                                  .tv_nsec = (long)(1e9 * (seconds - (double)whole))};
    nanosleep(&span, NULL);
}
