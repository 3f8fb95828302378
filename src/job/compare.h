/* A job may continue the result of another only if it keeps all that the other has computed. */
#pragma once

#include "job/patterns.h"

/* Sets (*places)[i] to where cell i of `old` is in `job`. Refuses if it is not there, or if `job`
 * has fewer replications, naming the key with both values. `holder` and `subject` name the two
 * jobs. */
tvbo_status tvbo_job_match(tvbo_arena *arena, const tvbo_job *old, const char *holder,
                           const tvbo_job *job, const char *subject, size_t **places,
                           tvbo_error *err);

/* Gives patterns that match every cell of `old` which is not in `job`, one for each section that
 * has changed. It gives none if anything else has changed, or if memory runs out. */
tvbo_patterns tvbo_job_changes(tvbo_arena *arena, const tvbo_job *old, const tvbo_job *job);

/* Tells whether two cells that match also have the same labels, baseline and `compare`. */
bool tvbo_shown_alike(const tvbo_job_cell *old, const tvbo_job_cell *cell);
