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

/* A tuned policy is a [policy] section at its best values for one setting; see study/tuning.h. All
 * its cells have the same record of it. */
typedef struct tvbo_tuned {
    int64_t even, odd;    /* the cells whose even and odd replications make it up, or −1 */
    int64_t best_cell;    /* on all the replications, or −1 */
    int64_t at_edge;      /* 1 if that cell is at an end of a sweep */
    int64_t replications; /* that all the setting's tuned policies have */
    tvbo_estimate value, score;
    int64_t is_best, is_contender; /* The second is −1 where there is no test. */
} tvbo_tuned;

typedef struct tvbo_summary_row {
    const char *objective, *space, *time, *policy, *kernel_class, *acquisition, *beta_rule, *sweep,
        *engine_used, *prediction;
    const char *compare, *labels[TVBO_KINDS];
    int64_t n, replications;
    int64_t setting, is_at_end; /* as in a job's cell */
    int64_t first_baseline;     /* as a job cell's `baseline` */
    tvbo_precision_goal precision;
    tvbo_pilot pilot;
    double delta, horizon, beta;
    double tick; /* NaN if the job gives none */

    /* From here on are the results, which alone change once the file is made. */
    int64_t done, failed, pairs;
    tvbo_estimate mean_regret, late_regret, growth_exponent, lower_bound, count, count_exponent;
    tvbo_comparison comparison, held_comparison;
    tvbo_estimate value, difference; /* of the criterion; the second is from the baseline's */
    tvbo_estimate score, after_start, simple_regret, offline_error, recommended_regret, seconds;
    tvbo_tuned tuned;
    tvbo_estimate held_regret;                  /* per unit of time */
    tvbo_estimate fixed_regret, uniform_regret; /* per tick */
    double regret_floor, upper_bound, steps_taken;
} tvbo_summary_row;

/* Sets all of a row's results to NaN, or −1 for integers. */
void tvbo_blank_results(tvbo_summary_row *row);

static inline bool tvbo_has_swept_baseline(const tvbo_summary_row *rows, size_t cell)
{
    const int64_t first = rows[cell].first_baseline;
    return first >= 0 && rows[first].first_baseline == first;
}
