#include "study/precision.h"

#include "base/common.h"
#include "study/figures.h"

#include <math.h>

enum { LEAST_PILOT = 64 };
/* A sample of skewed values usually understates their variance, so the count has this margin. */
static const double VARIANCE_MARGIN = 2;

size_t tvbo_pilot_size(const tvbo_job *job)
{
    const size_t size = tvbo_max(LEAST_PILOT, job->replications);
    return isnan(job->precision.target) || size >= (size_t)job->precision.most ? 0 : size;
}

bool tvbo_needs_pilot(const tvbo_job *job, size_t cell)
{
    return (size_t)job->cells[cell].pilot.size < tvbo_pilot_size(job);
}

tvbo_status tvbo_read_pilot(tvbo_store *store, tvbo_job *job, size_t cell, tvbo_error *err)
{
    const tvbo_cell *own = &job->cells[cell].cell;
    const tvbo_summary_row row = {.n = (int64_t)own->n,
                                  .tick = own->clock.has_tick ? own->clock.tick : NAN};
    TVBO_SCOPED_ARENA(scratch);
    double *regrets = NULL;
    TVBO_TRY(tvbo_read_criterion(&scratch, store, cell, &row, "regret", &regrets, err));
    const tvbo_moments moments = tvbo_moments_of(tvbo_pilot_size(job), regrets);
    const double error = tvbo_moments_mean(&moments, 1, 0).standard_error;
    job->cells[cell].pilot =
        (tvbo_pilot){(int64_t)tvbo_pilot_size(job), error * sqrt((double)moments.count)};
    return TVBO_OK;
}

/* The count is 2 (s / target)², where s is the pilot's standard deviation. Failures may have left
 * s NaN, and fmax then gives the least count. */
void tvbo_meet_target(tvbo_job *job, size_t cell)
{
    const tvbo_precision_goal *goal = &job->precision;
    tvbo_job_cell *own = &job->cells[cell];
    const double ratio = own->pilot.deviation / goal->target,
                 count = fmax(LEAST_PILOT, ceil(VARIANCE_MARGIN * ratio * ratio));
    if (!isnan(goal->target))
        own->replications = tvbo_max(own->replications, (size_t)fmin(count, (double)goal->most));
}
