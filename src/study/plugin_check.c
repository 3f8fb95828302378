#include "study/plugin_check.h"

#include "base/list.h"
#include "base/plugin_file.h"
#include "python/modules.h"

#include <string.h>

static const tvbo_kind KINDS[] = {TVBO_OBJECTIVE, TVBO_POLICY};
enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS };

/* Gives the plug-in in Python of one part of a cell, or NULL if that has none. */
static const tvbo_value *plugin_of(const tvbo_job *job, size_t cell, tvbo_kind kind)
{
    const tvbo_value *plugin =
        tvbo_settings_find(&job->cells[cell].parts[kind]->settings, &tvbo_key_plugin);
    return plugin && tvbo_is_python(plugin) ? plugin : NULL;
}

/* Adds a plug-in to a list of hashes, and tells whether it was new. Check the arena afterwards. */
static bool is_first_use(const tvbo_value *plugin, tvbo_list *seen)
{
    for (size_t i = 0; plugin && i < seen->count; i++)
        if (((const uint64_t *)seen->items)[i] == plugin->owner)
            return false;
    return plugin && tvbo_list_append(seen, &plugin->owner, 1, &(tvbo_error){0}) == TVBO_OK;
}

/* Suggests redoing every section that uses a plug-in which the message names. */
static void suggest_redo(const tvbo_job *job, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    tvbo_patterns changes = {.texts = TVBO_NEW(&scratch, const char *, job->variant_count)};
    for (size_t cell = 0; changes.texts && cell < job->cell_count; cell++)
        for (size_t i = 0; i < KIND_COUNT; i++) {
            const tvbo_value *plugin = plugin_of(job, cell, KINDS[i]);
            if (!plugin || !strstr(err->message, plugin->text) ||
                tvbo_patterns_match(&changes, &job->cells[cell]))
                continue;
            changes.texts[changes.count] =
                tvbo_pattern_of(&scratch, job->cells[cell].parts[KINDS[i]]->section);
            changes.count += changes.texts[changes.count] != NULL;
        }
    tvbo_suggest_redo(changes, err);
}

static bool goes_on(void *stopping, double share)
{
    (void)share;
    return !tvbo_stop_is_due(stopping);
}

static tvbo_status load(tvbo_isolation *isolation, size_t cell, tvbo_error *err)
{
    tvbo_stopping stopping = *isolation->stopping;
    const tvbo_poll poll = {.go_on = goes_on, .context = &stopping};
    const tvbo_status status = tvbo_isolated_check(isolation, cell, poll, err);
    if (status == TVBO_OK || status == TVBO_STOPPED)
        return status;
    if (strstr(err->message, "has changed since"))
        suggest_redo(isolation->job, err);
    err->status = TVBO_REFUSED;
    return tvbo_job_blame(isolation->job, cell, err);
}

tvbo_status tvbo_check_plugins(tvbo_arena *arena, tvbo_isolation *isolation, tvbo_output *output,
                               tvbo_error *err)
{
    const tvbo_job *job = output->job;
    tvbo_list logged = TVBO_LIST(arena, uint64_t), loaded = logged;
    for (size_t kept = 0; kept < output->kept; kept++)
        for (size_t i = 0; i < KIND_COUNT; i++) {
            const tvbo_value *plugin = plugin_of(job, output->places[kept], KINDS[i]);
            if (is_first_use(plugin, &logged))
                TVBO_TRY(tvbo_module_log_add(isolation->module_log, output->header.modules,
                                             plugin->owner, err));
        }
    for (size_t cell = 0; cell < job->cell_count; cell++)
        for (size_t i = 0; i < KIND_COUNT; i++)
            if (is_first_use(plugin_of(job, cell, KINDS[i]), &loaded))
                TVBO_TRY(load(isolation, cell, err));
    char *modules = NULL;
    TVBO_TRY(tvbo_module_log_read(isolation->module_log, arena, &modules, err));
    return tvbo_join_modules(arena, modules, "", &output->modules, err);
}
