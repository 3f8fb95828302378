/* Which eigensolves stay on one rank, and how many ranks the others need. */
#pragma once

#include "parallel/machine.h"
#include "study/planning.h"

/* Changes routes to TVBO_BY_SCALAPACK where the job asks for that, where a matrix is too large for
 * one rank, or where most ranks would sit idle. Refuses a matrix that cannot fit. */
tvbo_status tvbo_place_matrices(const tvbo_job *job, const tvbo_machine *machine,
                                tvbo_plan *const *plans, tvbo_error *err);
