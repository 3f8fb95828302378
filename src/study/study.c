#include "study/study.h"

#include "base/aside.h"
#include "study/check.h"
#include "study/output.h"
#include "study/placement.h"
#include "study/progress.h"
#include "study/running.h"
#include "study/summary.h"

#include <math.h>

typedef struct study {
    const tvbo_request *request;
    tvbo_arena *arena;
    tvbo_worker worker;
    tvbo_output output;
    tvbo_outcome outcome;
    tvbo_load load;
    double started;
} study;

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void say_how_to_continue(const tvbo_request *request, bool file_is_ours)
{
    fprintf(request->messages,
            "tvbo_mc: stopped early; to continue, run the same command again%s\n",
            request->overwrite && file_is_ours ? " without --overwrite" : "");
}

/* Saves and summarises what there is, after a run that ended or was stopped. */
static tvbo_status conclude(study *s, tvbo_error *err)
{
    const tvbo_request *request = s->request;
    tvbo_store *store = s->output.store;
    if (store) {
        TVBO_TRY(tvbo_store_commit(store, err));
        TVBO_TRY(tvbo_summarise(store, true, request->table, &s->outcome, err));
    }
    if (!s->outcome.complete && !request->check)
        say_how_to_continue(request, store != NULL);
    else if (s->outcome.complete && request->progress)
        fprintf(request->progress, "wrote %s in %s; rank 0 dealt out %zu tasks, at %.0f µs each\n",
                s->output.path, tvbo_duration_of(tvbo_clock() - s->started).text, s->load.tasks,
                1e6 * s->load.seconds / fmax(1, (double)s->load.tasks));
    return TVBO_OK;
}

static void abandon(void *context, const tvbo_error *failure)
{
    study *s = context;
    tvbo_error err = failure ? *failure : (tvbo_error){0};
    const tvbo_status status = failure ? failure->status : conclude(s, &err);
    s->request->abandon(tvbo_output_close(&s->output, status, &err), &s->outcome, &err);
}

static tvbo_stopping stopping_of(const tvbo_request *request, study *s)
{
    return (tvbo_stopping){.deadline = request->check ? INFINITY : request->deadline,
                           .interrupted = request->interrupted,
                           .abandon = abandon,
                           .context = s};
}

typedef struct opening {
    study *s;
    const tvbo_plans *plans;
    tvbo_status status;
    tvbo_error *err;
} opening;

static void open_output(void *context)
{
    opening *o = context;
    o->status = tvbo_output_open(o->s->arena, &o->s->output, o->plans, o->err);
}

/* A large file takes long to create, and until it is in place there is nothing to save. */
static bool leave_if_due(void *context)
{
    const study *s = context;
    if (tvbo_stop_is_due(&s->worker.stopping, tvbo_clock())) {
        remove(s->output.claim.draft);
        say_how_to_continue(s->request, false);
        s->request->abandon(TVBO_OK, &s->outcome, NULL);
    }
    return true;
}

static tvbo_status conduct(study *s, tvbo_error *err)
{
    const tvbo_request *request = s->request;
    const tvbo_job *job = s->worker.job;
    const tvbo_machine machine = tvbo_machine_survey();
    if (!request->check)
        TVBO_TRY(tvbo_output_claim(s->arena, request, job, &s->output, err));
    tvbo_outcome before = {0};
    if (s->output.same_job && s->output.header.complete)
        TVBO_TRY(tvbo_outcome_in(s->output.old, job->cell_count, request->shard, &before, err));
    if (before.complete && before.failures == 0) {
        if (request->progress)
            fprintf(request->progress, "%s is complete already\n", s->output.path);
        return tvbo_summarise(s->output.old, false, request->table, &s->outcome, err);
    }

    tvbo_plans plans;
    TVBO_TRY(tvbo_check_start(&machine, err));
    TVBO_TRY(tvbo_plan_study(s->arena, &s->worker, request, machine.spare_bytes, &plans, err));
    TVBO_TRY(tvbo_place_cells(job, &machine, plans.plans, err));
    if (request->check) {
        s->outcome.complete = true;
        return tvbo_print_check(request, job, &plans, err);
    }

    opening o = {.s = s, .plans = &plans, .err = err};
    tvbo_run_watched(open_output, &o, (tvbo_poll){leave_if_due, s});
    TVBO_TRY(o.status);
    if (request->progress)
        fprintf(request->progress, "%s %s: %zu cell%s of %zu replication%s, on %zu rank%s\n",
                s->output.old ? "continuing" : "starting", s->output.path, job->cell_count,
                plural(job->cell_count), job->replications, plural(job->replications),
                machine.ranks, plural(machine.ranks));
    TVBO_TRY(tvbo_run_cells(&s->worker, &plans, s->output.store, request, &s->load, err));
    return conclude(s, err);
}

tvbo_status tvbo_study_lead(const tvbo_request *request, tvbo_outcome *outcome, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(arena);
    tvbo_job job;
    tvbo_status status = tvbo_job_read(&arena, request->files[0], request->override_count,
                                       request->overrides, &job, err);
    const char *text = status == TVBO_OK ? job.text : NULL;
    TVBO_TRY(tvbo_farm_share(&arena, &text, err));
    TVBO_TRY(status);

    study s = {.request = request, .arena = &arena, .started = tvbo_clock()};
    s.worker = (tvbo_worker){.job = &job, .stopping = stopping_of(request, &s)};
    status = conduct(&s, err);
    if (status == TVBO_STOPPED)
        status = conclude(&s, err);
    tvbo_worker_release(&s.worker);
    status = tvbo_output_close(&s.output, status, err);
    if (status == TVBO_OK || status == TVBO_REFUSED)
        tvbo_farm_dismiss();
    *outcome = s.outcome;
    return status;
}

tvbo_status tvbo_study_serve(const tvbo_request *request, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(arena);
    const char *text = NULL;
    TVBO_TRY(tvbo_farm_share(&arena, &text, err));
    if (!text)
        return TVBO_OK;
    tvbo_job job;
    TVBO_TRY(tvbo_job_parse(&arena, text, &job, err));
    tvbo_machine_survey();
    tvbo_worker worker = {.job = &job, .stopping = stopping_of(request, NULL)};
    const tvbo_performer performer = tvbo_worker_performer(&worker);
    const tvbo_status status = tvbo_farm_serve(&performer, err);
    tvbo_worker_release(&worker);
    return status;
}
