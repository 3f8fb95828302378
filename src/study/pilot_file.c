#include "study/pilot_file.h"

#include "base/text.h"
#include "study/precision.h"

#include <math.h>
#include <string.h>

static tvbo_status lock(tvbo_arena *arena, const tvbo_job *job, tvbo_poll poll,
                        tvbo_pilot_run *pilot, tvbo_error *err)
{
    pilot->job = *job;
    pilot->job.precision.target = NAN;
    pilot->job.cells = tvbo_arena_copy(arena, job->cells, job->cell_count * sizeof *job->cells);
    TVBO_TRY(tvbo_arena_check(arena, err));
    for (size_t cell = 0; cell < job->cell_count; cell++)
        pilot->job.cells[cell].replications =
            tvbo_needs_pilot(job, cell) ? tvbo_pilot_size(job) : 1;
    return tvbo_output_lock(arena, &pilot->request, &pilot->job, poll, &pilot->output, err);
}

/* The lock on the result keeps other runs away from its pilot. */
tvbo_status tvbo_pilot_open(tvbo_arena *arena, const tvbo_output *result, const tvbo_plans *plans,
                            const tvbo_survey *survey, tvbo_poll poll, tvbo_pilot_run *pilot,
                            tvbo_error *err)
{
    tvbo_request *request = &pilot->request;
    *request = *result->request;
    request->output = tvbo_format(arena, "%s" TVBO_PILOT_SUFFIX, result->path);
    request->shard = (tvbo_shard){0, 1};
    request->redo.count = 0;
    request->overwrite = false;
    request->is_pilot = true;
    const tvbo_poll locking = tvbo_poll_part(poll, 0, 0.2);
    tvbo_output *output = &pilot->output;
    tvbo_status status = lock(arena, result->job, locking, pilot, err);
    if (status == TVBO_REFUSED || (status == TVBO_OK && output->old &&
                                   strcmp(output->header.modules, result->modules) != 0)) {
        TVBO_TRY(tvbo_pilot_remove(pilot, err));
        status = lock(arena, result->job, locking, pilot, err);
    }
    TVBO_TRY(status);
    output->modules = result->modules;
    return tvbo_output_open(arena, output, plans, survey, tvbo_poll_part(poll, 0.2, 1), err);
}

tvbo_status tvbo_pilot_remove(tvbo_pilot_run *pilot, tvbo_error *err)
{
    const bool is_open = pilot->output.lock.path != NULL;
    const tvbo_status status = tvbo_output_close(&pilot->output, TVBO_OK, err);
    pilot->output = (tvbo_output){0};
    if (is_open)
        remove(pilot->request.output);
    return status;
}
