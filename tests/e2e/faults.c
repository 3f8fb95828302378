/* Preloaded to cause faults. The normal draw numbered TVBO_BAD_DRAW is NaN, and the disk is full
 * after TVBO_FULL_AFTER_SYNCS calls of fdatasync. */
#include <dlfcn.h>
#include <errno.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

double gsl_ran_gaussian_ziggurat(const gsl_rng *r, double sigma)
{
    static double (*real)(const gsl_rng *, double);
    static long countdown;
    if (!real) {
        const char *number = getenv("TVBO_BAD_DRAW");
        countdown = number ? strtol(number, NULL, 10) : 0;
        *(void **)&real = dlsym(RTLD_NEXT, "gsl_ran_gaussian_ziggurat");
    }
    const double value = real(r, sigma);
    return --countdown == 0 ? NAN : value;
}

static long syncs;

static int is_full(void)
{
    const char *after = getenv("TVBO_FULL_AFTER_SYNCS");
    return after && syncs >= strtol(after, NULL, 10);
}

int fdatasync(int fildes)
{
    syncs++;
    return (int)syscall(SYS_fdatasync, fildes);
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    if (!is_full())
        return syscall(SYS_pwrite64, fd, buf, n, offset);
    errno = ENOSPC;
    return -1;
}
