/* A pilot keeps its replications in a result file of its own, beside the study's, so that it can be
 * stopped and continued like any other work. precision.h says what a pilot is for. */
#pragma once

#include "study/output.h"

#define TVBO_PILOT_SUFFIX ".tvbo-pilot"

typedef struct tvbo_pilot_run {
    tvbo_request request;
    tvbo_job job;
    tvbo_output output;
} tvbo_pilot_run;

/* Makes the pilot's file ready for writing. One that an earlier run of this job has left is
 * continued, and any other is replaced. Close its output whatever this returns. */
tvbo_status tvbo_pilot_open(tvbo_arena *arena, const tvbo_output *result, const tvbo_plans *plans,
                            const tvbo_survey *survey, tvbo_poll poll, tvbo_pilot_run *pilot,
                            tvbo_error *err);

/* Closes and deletes the pilot's file, if one is open. */
tvbo_status tvbo_pilot_remove(tvbo_pilot_run *pilot, tvbo_error *err);
