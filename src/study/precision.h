/* With `target_se`, a pilot chooses each cell's number of replications.
 *
 * A rule that stops once the standard error looks small is biased, because regret is skewed: a
 * sample that has missed the rare bad runs has both a low mean and a small error. So the pilot runs
 * on random streams of its own, and is left out of the result. */
#pragma once

#include "store/store.h"

/* Gives the number of replications in a cell's pilot. It is 0 if the job has no target, or if
 * `max_replications` leaves nothing to choose. */
size_t tvbo_pilot_size(const tvbo_job *job);

/* Tells whether a cell's count still awaits its pilot. */
bool tvbo_needs_pilot(const tvbo_job *job, size_t cell);

/* Takes in a cell's finished pilot from the pilot's file. */
tvbo_status tvbo_read_pilot(tvbo_store *store, tvbo_job *job, size_t cell, tvbo_error *err);

/* Raises a cell's replications to those that the target and its pilot call for. */
void tvbo_meet_target(tvbo_job *job, size_t cell);
