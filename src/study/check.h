#pragma once

#include "study/planning.h"

/* Prints what a run would do and cost. Refuses a job whose longest task would outlast the deadline,
 * since no number of such runs would finish it. */
tvbo_status tvbo_print_check(const tvbo_request *request, const tvbo_job *job,
                             const tvbo_plans *plans, tvbo_error *err);
