/* Preloaded, this holds up the first read of the child that inspects a file, while another thread
 * spins as OpenBLAS's idle threads do. It then leaves a file named was_busy. */
#define _GNU_SOURCE /* NOLINT: RTLD_NEXT needs it. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/types.h>
#include <time.h>

ssize_t pread(int descriptor, void *buffer, size_t bytes, off_t offset);
ssize_t pread64(int descriptor, void *buffer, size_t bytes, off_t offset);

static void *spin(void *context)
{
    for (struct timespec used = {0}; used.tv_sec < 1;) {
        for (volatile int i = 0; i < 1000000; i++)
            continue;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
    FILE *mark = fopen("was_busy", "w");
    if (mark)
        fclose(mark);
    return context;
}

ssize_t pread64(int descriptor, void *buffer, size_t bytes, off_t offset)
{
    static bool has_spun;
    const bool is_child = strcmp(program_invocation_name, "tvbo_mc") == 0;
    pthread_t thread;
    if (is_child && !has_spun && pthread_create(&thread, NULL, spin, NULL) == 0) {
        has_spun = true;
        pthread_join(thread, NULL);
    }
    ssize_t (*real)(int, void *, size_t, off_t) = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "pread64");
    return real(descriptor, buffer, bytes, offset);
}

ssize_t pread(int descriptor, void *buffer, size_t bytes, off_t offset)
{
    return pread64(descriptor, buffer, bytes, offset);
}
