#include "parallel/machine.h"

#include "parallel/world.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static const double USABLE_SHARE = 0.8, MEBIBYTE = 1 << 20;
/* Addresses that OpenBLAS and a second thread will reserve. OpenBLAS retries for ever without its.
 */
static const double RESERVED_BYTES = 256 << 20;

/* These give NaN, which fmin passes over, where there is no positive number. */
static double number_in(const char *text)
{
    const double number = text ? strtod(text, NULL) : 0;
    return number > 0 ? number : NAN;
}

static double number_in_file(const char *path)
{
    char line[64] = "";
    FILE *file = fopen(path, "r");
    if (!file)
        return NAN;
    const double number = number_in(fgets(line, sizeof line, file));
    fclose(file);
    return number;
}

tvbo_machine tvbo_machine_survey(void)
{
    const double page = (double)sysconf(_SC_PAGESIZE);
    double node = page * (double)sysconf(_SC_PHYS_PAGES);
    node = fmin(node, number_in_file("/sys/fs/cgroup/memory.max"));
    node = fmin(node, MEBIBYTE * number_in(getenv("SLURM_MEM_PER_NODE")));
    node = fmin(node, MEBIBYTE * number_in(getenv("SLURM_MEM_PER_CPU")) *
                          number_in(getenv("SLURM_CPUS_ON_NODE")));

    const int sharing = tvbo_world_node_size();
    double own = INFINITY;
    struct rlimit addresses;
    if (getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY)
        own = fmin(own, (double)addresses.rlim_cur - RESERVED_BYTES -
                            page * number_in_file("/proc/self/statm"));
    return (tvbo_machine){.ranks = (size_t)tvbo_world_size(),
                          .node_ranks = (size_t)sharing,
                          .rank_bytes = tvbo_world_least(USABLE_SHARE * fmin(own, node / sharing)),
                          .spare_bytes = (1 - USABLE_SHARE) / 2 * fmin(own, node)};
}
