#include "base/aside.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct aside {
    void (*work)(void *context);
    void *context;
    atomic_bool done;
} aside;

static void *run(void *argument)
{
    aside *a = argument;
    a->work(a->context);
    a->done = true;
    return NULL;
}

void tvbo_run_aside(void (*work)(void *context), void *context, tvbo_poll poll)
{
    aside a = {.work = work, .context = context};
    pthread_t thread;
    if (!poll.go_on || pthread_create(&thread, NULL, run, &a) != 0) {
        work(context);
        return;
    }
    for (double pause = 0; !a.done; tvbo_idle(&pause))
        poll.go_on(poll.context);
    pthread_join(thread, NULL);
}
