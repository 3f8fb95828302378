/* A summary row describes one cell and its results. Regrets and bounds are per step, and NaN where
 * they do not apply. */
#pragma once

#include "job/job.h"
#include "numerics/moments.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>

typedef struct tvbo_comparison {
    int64_t even, odd; /* the cells that those replications are compared with, or −1 */
    tvbo_estimate difference;
} tvbo_comparison;

#define TVBO_NO_COMPARISON ((tvbo_comparison){-1, -1, {NAN, NAN}})

typedef struct tvbo_summary_row {
    const char *objective, *space, *time, *policy, *kernel_class, *acquisition, *beta_rule, *sweep,
        *engine_used, *prediction;
    int64_t n, replications;
    int64_t first_baseline; /* as a job cell's `baseline` */
    tvbo_precision_goal precision;
    tvbo_pilot pilot;
    double delta, horizon, beta;
    double tick; /* NaN if the job gives none */

    /* From here on are the results, which alone change once the file is made. */
    int64_t done, failed, pairs;
    tvbo_estimate mean_regret, late_regret, growth_exponent, lower_bound, count, count_exponent;
    tvbo_comparison comparison, held_comparison;
    tvbo_estimate held_regret;                  /* per unit of time */
    tvbo_estimate fixed_regret, uniform_regret; /* per row of a table */
    double regret_floor, upper_bound, steps_taken;
} tvbo_summary_row;

static inline bool tvbo_has_swept_baseline(const tvbo_summary_row *rows, size_t cell)
{
    const int64_t first = rows[cell].first_baseline;
    return first >= 0 && rows[first].first_baseline == first;
}
