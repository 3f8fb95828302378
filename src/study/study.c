#include "study/study.h"

#include "study/placement.h"
#include "study/progress.h"
#include "study/running.h"
#include "study/summary.h"

#include <limits.h>
#include <string.h>

/* jobs/table1.cfg gives table1.h5. */
static void default_output(const char *job_path, char *path, size_t size)
{
    const char *slash = strrchr(job_path, '/'), *name = slash ? slash + 1 : job_path;
    const char *dot = strrchr(name, '.');
    snprintf(path, size, "%.*s.h5", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)),
             name);
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Collective. Only spectra need it, and no cell's measures differ from the first's. */
static tvbo_machine survey(const tvbo_job *job)
{
    return job->cells[0].cell.measures & TVBO_MEASURE_TIME_SPECTRUM ? tvbo_machine_survey()
                                                                    : (tvbo_machine){0};
}

typedef struct study {
    const tvbo_request *request;
    const char *path;
    tvbo_arena *arena;
    tvbo_worker worker;
    tvbo_plans plans;
    tvbo_summary_row *summary;
    tvbo_store *store;
} study;

static tvbo_status prepare(study *s, tvbo_error *err)
{
    const tvbo_job *job = s->worker.job;
    const tvbo_machine machine = survey(job);
    TVBO_TRY(tvbo_store_check_path(s->path, s->request->overwrite, err));
    TVBO_TRY(tvbo_plan_study(s->arena, &s->worker, s->request->progress, &s->plans, err));
    TVBO_TRY(tvbo_place_matrices(job, &machine, s->plans.plans, err));
    s->summary = TVBO_NEW(s->arena, tvbo_summary_row, job->cell_count);
    TVBO_TRY(tvbo_arena_check(s->arena, err));
    for (size_t cell = 0; cell < job->cell_count; cell++)
        TVBO_TRY(
            tvbo_summary_label(s->arena, job, cell, s->plans.plans[cell], &s->summary[cell], err));
    const tvbo_contents contents = {.job = job,
                                    .plans = s->plans.plans,
                                    .labels = s->summary,
                                    .mpi_version = tvbo_mpi_version()};
    return tvbo_store_create(s->arena, s->path, s->request->overwrite, &contents, &s->store, err);
}

static tvbo_status conduct(study *s, size_t *failures, tvbo_error *err)
{
    const tvbo_job *job = s->worker.job;
    FILE *progress = s->request->progress;
    const double started = tvbo_clock();
    const size_t ranks = (size_t)tvbo_world_size();
    TVBO_TRY(prepare(s, err));
    if (progress)
        fprintf(progress, "%s: %zu cell%s of %zu replication%s on %zu rank%s\n",
                s->request->job_path, job->cell_count, plural(job->cell_count), job->replications,
                plural(job->replications), ranks, plural(ranks));
    TVBO_TRY(tvbo_run_cells(&s->worker, &s->plans, s->store, progress, s->request->messages,
                            failures, err));
    for (size_t cell = 0; cell < job->cell_count; cell++)
        TVBO_TRY(tvbo_summary_measure(s->store, job, cell, s->plans.plans[cell], &s->summary[cell],
                                      err));
    TVBO_TRY(tvbo_store_complete(s->store, job->cell_count, s->summary, err));
    if (progress)
        fprintf(progress, "wrote %s in %s\n", s->path,
                tvbo_duration_of(tvbo_clock() - started).text);
    tvbo_summary_print(s->request->table, job->cell_count, s->summary);
    return TVBO_OK;
}

tvbo_status tvbo_study_lead(const tvbo_request *request, size_t *failures, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(arena);
    tvbo_job job;
    tvbo_status status = tvbo_job_read(&arena, request->job_path, request->override_count,
                                       request->overrides, &job, err);
    const char *text = status == TVBO_OK ? job.text : NULL;
    TVBO_TRY(tvbo_farm_share(&arena, &text, err));
    TVBO_TRY(status);

    char fallback[PATH_MAX];
    default_output(request->job_path, fallback, sizeof fallback);
    const char *named = request->output ? request->output : job.output;
    study s = {.request = request,
               .path = named ? named : fallback,
               .arena = &arena,
               .worker = {.job = &job}};
    status = conduct(&s, failures, err);
    tvbo_worker_release(&s.worker);
    const tvbo_status closed =
        tvbo_store_close(s.store, status == TVBO_OK ? err : &(tvbo_error){0});
    status = status == TVBO_OK ? closed : status;
    if (status == TVBO_OK || status == TVBO_REFUSED)
        tvbo_farm_dismiss();
    return status;
}

tvbo_status tvbo_study_serve(tvbo_error *err)
{
    TVBO_SCOPED_ARENA(arena);
    const char *text = NULL;
    TVBO_TRY(tvbo_farm_share(&arena, &text, err));
    if (!text)
        return TVBO_OK;
    tvbo_job job;
    TVBO_TRY(tvbo_job_parse(&arena, text, &job, err));
    survey(&job);
    tvbo_worker worker = {.job = &job};
    const tvbo_performer performer = tvbo_worker_performer(&worker);
    const tvbo_status status = tvbo_farm_serve(&performer, err);
    tvbo_worker_release(&worker);
    return status;
}
