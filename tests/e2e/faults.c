/* Preloaded to make one replication fail: the normal draw numbered TVBO_BAD_DRAW is NaN. */
#include <dlfcn.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>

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
