/* Joins one variant of each kind of section into every cell. */
#pragma once

#include "job/job.h"

/* Sets the job's cells from its variants. */
tvbo_status tvbo_make_cells(tvbo_arena *arena, const tvbo_document *document, tvbo_place place,
                            tvbo_job *job, tvbo_error *err);
