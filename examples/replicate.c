/* Runs replications through the library, and prints the regret per step of each.
 *
 *     cc -Iinclude examples/replicate.c -Lbuild/release -ltvbo -o replicate
 *     LD_LIBRARY_PATH=build/release ./replicate 8
 *
 * Once it is installed, `pkg-config --cflags --libs tvbo` gives those flags. */
#include <stdio.h>
#include <stdlib.h>
#include <tvbo.h>

enum { STEPS = 2000 };

int main(int argc, char **argv)
{
    const unsigned long replications = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    tvbo_reason why;
    tvbo_space_handle *space = tvbo_new_space("points = 256", &why);
    tvbo_time_handle *time = tvbo_new_time("kernel = rbf\nlengthscale = 1", &why);
    tvbo_cell_handle *cell =
        tvbo_new_cell(space, time, "n = 2000\ndelta = 0.1\n[policy]\nbeta = 2", &why);

    bool ok = cell != NULL;
    for (uint32_t replication = 0; ok && replication < replications; replication++) {
        double regret[STEPS], total = 0;
        ok = tvbo_run(cell, replication, (tvbo_outputs){.regret = regret}, &why);
        for (size_t i = 0; ok && i < STEPS; i++)
            total += regret[i];
        if (ok)
            printf("%.17g\n", total / STEPS);
    }
    if (!ok)
        fprintf(stderr, "%s\n", why.text);
    tvbo_free(cell);
    tvbo_free(time);
    tvbo_free(space);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
