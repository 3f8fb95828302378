/* The recommendation is the place with the highest posterior mean, before the step's observation.
 * Its regret shows what a policy knows, apart from what it spends on exploring. */
#include "measure/measure.h"

enum { RECOMMENDED_REGRET };

static tvbo_status at_step(const tvbo_measuring *m, const tvbo_step *step, tvbo_error *err)
{
    (void)err;
    *(double *)m->state = step->recommended_regret;
    return TVBO_OK;
}

static void at_record(const tvbo_measuring *m, size_t place)
{
    if (m->history->count > 0)
        tvbo_put(m, RECOMMENDED_REGRET, place, *(double *)m->state);
}

const tvbo_measure tvbo_measure_recommended = {
    .option = {.name = "recommended"},
    .fields = {[RECOMMENDED_REGRET] = {"recommended_regret",
                                       "regret of the place with the highest posterior mean",
                                       .axes = {TVBO_AXIS_STEP}}},
    .state_bytes = sizeof(double),
    .at_step = at_step,
    .at_record = at_record};
