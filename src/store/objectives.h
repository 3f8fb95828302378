/* Cells that differ only in policy face the same objectives, so a traced one is stored once. Their
 * groups have hard links to one dataset, and to its checksums. This header is private to its
 * folder.
 *
 * A row has no flag of its own. The first replication to finish writes it, and it is left alone
 * for as long as it agrees with its checksum. So it is on the disk before the flag of any
 * replication that rests on it, and neither a failure nor other rounding in another cell changes
 * it.
 *
 * Only a dataset with the attribute `shared` is treated so. One without it belongs to one cell, and
 * is written with that cell's rows. Version 0.3.0 wrote those for cells that it took over from
 * 0.2.0, which drew other objectives from the same seeds. */
#pragma once

#include "job/job.h"
#include "store/h5.h"

#define TVBO_OBJECTIVE_FIELD "objective"
#define TVBO_OBJECTIVE_CHECKSUM "objective_checksum"

/* Gives an earlier cell of the job that differs from this one in nothing but policy, or else this
 * one. */
size_t tvbo_earlier_with_objective(const tvbo_job *job, size_t cell);

/* Makes the dataset that has just been created in a cell's group ready to be shared. */
void tvbo_objective_offer(hid_t group, tvbo_h5_scale replication);

/* Gives a cell's group the objective of the cell at `path`. */
void tvbo_objective_link(hid_t group, const char *path);

bool tvbo_objective_is_shared(hid_t group);

/* In a draft, leaves a cell with an objective of its own, which starts as a copy. */
void tvbo_objective_unshare(hid_t group);

/* Writes the objectives of some replications, where the file needs them. */
tvbo_status tvbo_objective_write(hid_t group, tvbo_range where, const tvbo_rows *rows,
                                 const int8_t *flags, tvbo_error *err);
