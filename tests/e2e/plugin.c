/* A plug-in for the tests. Its first parameter says how it behaves, and VERSION may be set. */
#include <math.h>
#include <stdlib.h>
#include <tvbo.h>

enum { ECHO, RANDOM, OUT_OF_RANGE };

static bool start(tvbo_view *view)
{
    view->state = calloc(1, sizeof(size_t));
    return view->state != NULL;
}

static void finish(tvbo_view *view)
{
    free(view->state);
}

/* Goes up or down from the last choice by the sign of its observation, and resets every 20 calls.
 */
static int64_t choose(tvbo_view *view)
{
    const size_t calls = ++*(size_t *)view->state, count = view->candidates;
    if (view->parameters[0] == RANDOM)
        return (int64_t)(view->uniform(view) * (double)count) * (view->normal(view) < 9);
    if (view->parameters[0] == OUT_OF_RANGE)
        return view->time > view->parameters[1] ? (int64_t)count : 0;
    view->reset = calls % 20 == 0;
    if (view->step == 1)
        return lround(view->points[count - 1]);
    const size_t last = (size_t)view->choices[view->step - 2];
    return (int64_t)((last + (view->observations[view->step - 2] > 0 ? 1 : count - 2)) % count);
}

#ifndef VERSION
#define VERSION TVBO_PLUGIN_VERSION
#endif

const tvbo_plugin tvbo_acquisition_plugin = {
    .version = VERSION, .choose = choose, .start = start, .finish = finish};
