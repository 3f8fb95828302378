/* A whole run: read the job, plan its cells, create or continue the file, run and summarise. */
#pragma once

#include "study/request.h"

/* On rank 0. A run that is stopped early succeeds, with an outcome that is not complete.
 * After success or TVBO_REFUSED the other ranks have been dismissed. After any other status they
 * may still be at work, and the run must be aborted. */
tvbo_status tvbo_study_lead(const tvbo_request *request, tvbo_outcome *outcome, tvbo_error *err);

/* On the other ranks. After a failure the run must be aborted. */
tvbo_status tvbo_study_serve(const tvbo_request *request, tvbo_error *err);
