/* The verdict on a setting says which of its tuned policies is best, and which others might be.
 *
 * The best has the least mean on the replications that all have. The others are judged by Gupta's
 * subset selection. Of k policies, one is a contender unless its paired t statistic against some
 * other exceeds the one-sided quantile at 5%/(k − 1). So the truly best is a contender at least 95%
 * of the time, as far as the t statistics follow Student's law. */
#pragma once

#include "study/tuning.h"

/* Fills in a record for each of a setting's tuned policies. */
tvbo_status tvbo_judge(size_t count, const tvbo_picks *policies, tvbo_tuned *records,
                       tvbo_error *err);
