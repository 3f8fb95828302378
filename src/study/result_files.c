#include "study/result_files.h"

#include "base/text.h"
#include "job/compare.h"
#include "job/loading.h"
#include "study/pilot_file.h"
#include "study/summary.h"

#include <unistd.h>

/* Sets damaged rows aside, and says so. A damaged frame is refused if it was opened to be read. */
static tvbo_status open_verified(tvbo_arena *arena, const tvbo_request *request, const char *path,
                                 tvbo_access mode, tvbo_store **store, tvbo_error *err)
{
    tvbo_damage damage;
    TVBO_TRY(tvbo_store_open(arena, path, mode, (tvbo_poll){0}, store, err));
    TVBO_TRY(tvbo_store_verify(*store, (tvbo_poll){0}, &damage, err));
    if (damage.appendix || (damage.frame && mode == TVBO_READ_ALL))
        return tvbo_refuse(
            err, "", "%s is damaged in its structure; to mend it, run its job on it again", path);
    tvbo_tell_damage(request->messages, path, &damage,
                     "that is left out until the job is run again");
    return TVBO_OK;
}

tvbo_status tvbo_show_status(const tvbo_request *request, tvbo_outcome *outcome, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(arena);
    const char *path = request->files[0],
               *pilot = tvbo_format(&arena, "%s" TVBO_PILOT_SUFFIX, path);
    TVBO_TRY(tvbo_arena_check(&arena, err));
    if (access(path, F_OK) != 0 && access(pilot, F_OK) == 0) {
        fprintf(request->table, "incomplete: the pilot for target_se has not finished\n");
        outcome->complete = false;
        return TVBO_OK;
    }
    tvbo_store *store = NULL;
    tvbo_status status = open_verified(&arena, request, path, TVBO_READ_ALL, &store, err);
    if (status == TVBO_OK)
        status = tvbo_summarise(store, false, (tvbo_poll){0}, request->table, outcome, err);
    tvbo_store_close(store, &(tvbo_error){0});
    return status;
}

typedef struct merging {
    const tvbo_request *request;
    tvbo_arena *arena;
    tvbo_output output;
    tvbo_header header; /* of the first shard, with every shard's builds */
    tvbo_job job;
    const char **holders; /* for each shard, its file or NULL */
} merging;

static tvbo_status start(merging *m, const char *path, const tvbo_store *shard,
                         const tvbo_header *header, tvbo_error *err)
{
    m->header = *header;
    m->holders = TVBO_NEW(m->arena, const char *, header->shard.of);
    if (tvbo_job_recall(m->arena, header->job, header->inputs, &m->job, err) != TVBO_OK)
        return tvbo_add_context(err, "%s", path);
    m->holders[header->shard.index] = path;
    TVBO_TRY(tvbo_store_clone(m->arena, &m->output.lock, shard, &m->output.store, err));
    TVBO_TRY(tvbo_store_add_modules(m->output.store, header->modules, err));
    TVBO_TRY(tvbo_store_erase_damage(m->output.store, shard, err));
    return tvbo_store_copy_appendix(m->output.store, shard, NULL, err);
}

/* Each shard runs the same pilot, but unlike processors or a timeout can change what it finds. */
static tvbo_status check_count(const merging *m, const char *path, const tvbo_store *shard,
                               size_t cell, size_t place, tvbo_error *err)
{
    const size_t theirs = tvbo_store_row_count(shard, cell, TVBO_REPLICATION),
                 ours = tvbo_store_row_count(m->output.store, place, TVBO_REPLICATION);
    if (theirs == 0 || theirs == ours)
        return TVBO_OK;
    return tvbo_refuse(err, "",
                       "cell %zu has %zu replications in %s, but %zu in %s; extend each shard to "
                       "the larger number, with `replications` in place of `target_se`",
                       cell, theirs, path, ours, m->request->files[1]);
}

static tvbo_status add(merging *m, const char *path, tvbo_store *shard, const tvbo_header *header,
                       tvbo_error *err)
{
    const char *first = m->request->files[1];
    TVBO_SCOPED_ARENA(scratch);
    tvbo_job job;
    size_t *places = NULL;
    if (tvbo_job_recall(&scratch, header->job, header->inputs, &job, err) != TVBO_OK ||
        tvbo_job_match(&scratch, &m->job, first, &job, path, &places, err) != TVBO_OK ||
        tvbo_job_match(&scratch, &job, path, &m->job, first, &places, err) != TVBO_OK)
        return tvbo_add_context(err, "shards of different jobs");
    if (job.cells->cell.measures != m->job.cells->cell.measures)
        return tvbo_refuse(err, "",
                           "%s and %s have different measures; run each shard with the same "
                           "`measure` and `compare`",
                           first, path);
    if (header->shard.of != m->header.shard.of)
        return tvbo_refuse(err, "", "%s is one of %zu shards, but %s is one of %zu", first,
                           m->header.shard.of, path, header->shard.of);
    if (m->holders[header->shard.index])
        return tvbo_refuse(err, "", "%s and %s are both shard %zu", m->holders[header->shard.index],
                           path, header->shard.index);
    if (tvbo_store_add_modules(m->output.store, header->modules, err) != TVBO_OK)
        return tvbo_add_context(err, "%s", path);
    for (size_t cell = 0; cell < job.cell_count; cell++)
        TVBO_TRY(check_count(m, path, shard, cell, places[cell], err));
    m->holders[header->shard.index] = path;
    m->header.builds = tvbo_join_builds(m->arena, m->header.builds, header->builds);
    TVBO_TRY(tvbo_arena_check(m->arena, err));
    for (size_t cell = 0; cell < job.cell_count; cell++)
        TVBO_TRY(tvbo_store_copy_cell(m->output.store, places[cell], shard, cell, err));
    TVBO_TRY(tvbo_store_copy_appendix(m->output.store, shard, places, err));
    return tvbo_store_commit(m->output.store, err);
}

static tvbo_status take_in(merging *m, const char *path, tvbo_error *err)
{
    tvbo_store *shard = NULL;
    tvbo_header header;
    /* The merged file takes its frame from the first shard. */
    tvbo_status status = open_verified(m->arena, m->request, path,
                                       m->holders ? TVBO_READ_ROWS : TVBO_READ_ALL, &shard, err);
    if (status == TVBO_OK)
        status = tvbo_store_check_extensible(shard, err);
    if (status == TVBO_OK)
        status = tvbo_store_read_header(shard, m->arena, &header, err);
    if (status == TVBO_OK)
        status =
            m->holders ? add(m, path, shard, &header, err) : start(m, path, shard, &header, err);
    tvbo_store_close(shard, &(tvbo_error){0});
    return status;
}

static tvbo_status merge(merging *m, tvbo_outcome *outcome, tvbo_error *err)
{
    const tvbo_request *request = m->request;
    const char *path = request->files[0];
    TVBO_TRY(tvbo_file_lock_take(path, &m->output.lock, err));
    if (m->output.lock.exists && !request->overwrite)
        return tvbo_refuse(
            err, "", "%s exists; name a new file first, or discard it with --overwrite", path);
    if (m->output.lock.exists) { /* only a whole result is replaced */
        TVBO_TRY(tvbo_output_open_old(m->arena, &m->output, TVBO_READ_ROWS, (tvbo_poll){0}, err));
        TVBO_TRY(tvbo_store_read_header(m->output.old, m->arena, &m->output.header, err));
        if (m->output.header.shard.of > 1)
            return tvbo_refuse(err, "", "%s is a shard; name the new file first", path);
    }
    for (size_t i = 1; i < request->file_count; i++)
        TVBO_TRY(take_in(m, request->files[i], err));

    char missing[512] = "";
    for (size_t index = 0; m->holders && index < m->header.shard.of; index++)
        if (!m->holders[index])
            tvbo_append(missing, sizeof missing, "%s%zu", *missing ? ", " : "", index);
    if (*missing)
        fprintf(request->messages, "tvbo_mc: of %zu shards, these are missing: %s\n",
                m->header.shard.of, missing);
    m->header.shard = (tvbo_shard){0, 1};
    TVBO_TRY(tvbo_store_publish(m->output.store, &m->header, &m->output.lock, err));
    return tvbo_summarise(m->output.store, true, (tvbo_poll){0}, request->table, outcome, err);
}

tvbo_status tvbo_merge(const tvbo_request *request, tvbo_outcome *outcome, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(arena);
    merging m = {.request = request, .arena = &arena, .output.request = request};
    return tvbo_output_close(&m.output, merge(&m, outcome, err), err);
}
