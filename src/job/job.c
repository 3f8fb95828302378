#include "job/job.h"

#include "job/files.h"
#include "job/inputs.h"
#include "job/syntax.h"
#include "policy/beta.h"
#include "time/kernel.h"

#include <string.h>

static tvbo_status add_missing_sections(tvbo_arena *arena, tvbo_document *document,
                                        tvbo_place place, tvbo_error *err)
{
    bool present[TVBO_KINDS] = {false};
    for (const tvbo_section *section = document->sections; section; section = section->next)
        present[section->kind] = true;
    for (tvbo_kind kind = 0; kind < TVBO_KINDS; kind++) {
        tvbo_section *added = NULL;
        if (!present[kind])
            TVBO_TRY(tvbo_document_open(arena, document, kind, TVBO_UNNAMED, place, &added, err));
    }
    return TVBO_OK;
}

static const tvbo_variant *running(const tvbo_variant *variant)
{
    while (variant && !tvbo_section_runs(&variant->settings))
        variant = variant->next;
    return variant;
}

static tvbo_status count_cells(const tvbo_variants variants[TVBO_KINDS], size_t *cells,
                               tvbo_error *err)
{
    double product = 1;
    for (tvbo_kind kind = 0; kind < TVBO_KINDS; kind++) {
        double count = 0;
        for (const tvbo_variant *v = running(variants[kind].first); v; v = running(v->next))
            count++;
        if (count == 0)
            return tvbo_refuse(err, "", "run: every [%s] section says no, so nothing would run",
                               tvbo_sections[kind].name);
        product *= count;
    }
    if (product > TVBO_MOST_CELLS)
        return tvbo_refuse(err, "", "the job has %.0f cells; the limit is %d", product,
                           TVBO_MOST_CELLS);
    *cells = (size_t)product;
    return TVBO_OK;
}

static void fill_cells(const tvbo_variants variants[TVBO_KINDS], tvbo_job *job)
{
    static const tvbo_kind fastest_first[TVBO_KINDS] = {TVBO_STUDY, TVBO_POLICY, TVBO_TIME,
                                                        TVBO_SPACE};
    const tvbo_variant *at[TVBO_KINDS];
    for (tvbo_kind kind = 0; kind < TVBO_KINDS; kind++)
        at[kind] = running(variants[kind].first);
    for (tvbo_job_cell *cell = job->cells; cell < job->cells + job->cell_count; cell++) {
        const tvbo_settings *settings[TVBO_KINDS];
        for (tvbo_kind kind = 0; kind < TVBO_KINDS; kind++) {
            cell->parts[kind] = at[kind];
            settings[kind] = &at[kind]->settings;
        }
        cell->cell = tvbo_cell_of(settings);
        for (size_t i = 0; i < TVBO_KINDS; i++) {
            const tvbo_kind kind = fastest_first[i];
            at[kind] = running(at[kind]->next);
            if (at[kind])
                break;
            at[kind] = running(variants[kind].first);
        }
    }
}

static void list_variants(const tvbo_variants variants[TVBO_KINDS], tvbo_job *job)
{
    tvbo_variant **end = &job->variants;
    for (tvbo_kind kind = 0; kind < TVBO_KINDS; kind++)
        for (*end = variants[kind].first; *end; end = &(*end)->next) {
            (*end)->index = job->variant_count++;
            (*end)->used = tvbo_section_runs(&(*end)->settings);
        }
}

static tvbo_status check_cell(const tvbo_job_cell *cell, tvbo_error *err)
{
    if (tvbo_beta_needs_cube(cell->cell.policy) &&
        tvbo_domain_of(cell->cell.space) != &tvbo_domain_cube) {
        tvbo_error_set(err, TVBO_REFUSED, tvbo_key_beta.name,
                       "lipschitz is for the cube alone; use theory on other domains");
        return tvbo_at_section(err, cell->parts[TVBO_POLICY]->section);
    }
    const tvbo_variant *study = cell->parts[TVBO_STUDY];
    const tvbo_time_kernel *kernel = tvbo_time_kernel_of(cell->cell.time);
    if (!kernel->per_step || !tvbo_settings_find(&study->settings, &tvbo_key_delta)->swept)
        return TVBO_OK;
    tvbo_error_set(err, TVBO_REFUSED, tvbo_key_delta.name,
                   "expected one value, since the %s kernel is defined per step and a sweep would "
                   "change nothing; use kernel = matern with nu = 1/2",
                   kernel->option.name);
    return tvbo_at_section(err, study->section);
}

static tvbo_status read_output(tvbo_arena *arena, const tvbo_section *study, tvbo_job *job,
                               tvbo_error *err)
{
    const tvbo_entry *entry = tvbo_section_find(study, tvbo_key_output.name);
    if (!entry)
        return TVBO_OK;
    char *text = tvbo_arena_copy(arena, entry->text, strlen(entry->text));
    TVBO_TRY(tvbo_arena_check(arena, err));
    job->output = tvbo_next_item(&text, ",");
    if (*job->output && !tvbo_next_item(&text, ","))
        return TVBO_OK;
    tvbo_error_set(err, TVBO_REFUSED, tvbo_key_output.name,
                   "expected one path; quote one that holds a comma");
    return tvbo_at_section(err, study);
}

static tvbo_status resolve(tvbo_arena *arena, tvbo_document *document, const char *source,
                           tvbo_job *job, tvbo_error *err)
{
    const tvbo_place whole_file = {.source = source};
    *job = (tvbo_job){.hashes = ""};
    TVBO_TRY(add_missing_sections(arena, document, whole_file, err));
    tvbo_variants variants[TVBO_KINDS] = {{0}};
    for (tvbo_section *section = document->sections; section; section = section->next)
        TVBO_TRY(tvbo_expand_section(arena, section, &variants[section->kind], err));
    if (count_cells(variants, &job->cell_count, err) != TVBO_OK)
        return tvbo_at_place(err, whole_file);

    job->cells = TVBO_NEW(arena, tvbo_job_cell, job->cell_count);
    TVBO_TRY(tvbo_arena_check(arena, err));
    fill_cells(variants, job);
    list_variants(variants, job);
    for (size_t i = 0; i < job->cell_count; i++)
        TVBO_TRY(check_cell(&job->cells[i], err));
    const tvbo_variant *study = job->cells[0].parts[TVBO_STUDY];
    job->replications = tvbo_settings_size(&study->settings, &tvbo_key_replications);
    TVBO_TRY(read_output(arena, study->section, job, err));
    return tvbo_document_print(arena, document, &job->text, err);
}

tvbo_status tvbo_job_read(tvbo_arena *arena, const char *path, size_t override_count,
                          const char *const *overrides, tvbo_job *job, tvbo_error *err)
{
    tvbo_document document = {0};
    TVBO_TRY(tvbo_read_job_file(arena, path, &document, err));
    for (size_t i = 0; i < override_count; i++) {
        char *text = tvbo_arena_copy(arena, overrides[i], strlen(overrides[i]));
        TVBO_TRY(tvbo_arena_check(arena, err));
        TVBO_TRY(tvbo_parse_override(arena, text, &document, err));
    }
    TVBO_TRY(tvbo_anchor_inputs(arena, &document, err));
    TVBO_TRY(resolve(arena, &document, path, job, err));
    return tvbo_read_inputs(arena, job, err);
}

tvbo_status tvbo_job_parse(tvbo_arena *arena, const char *text, tvbo_job *job, tvbo_error *err)
{
    char *copy = tvbo_arena_copy(arena, text, strlen(text));
    TVBO_TRY(tvbo_arena_check(arena, err));
    tvbo_document document = {0};
    TVBO_TRY(tvbo_parse_text(arena, copy, "job", &document, err));
    return resolve(arena, &document, "job", job, err);
}

tvbo_status tvbo_job_blame(const tvbo_job *job, size_t cell, tvbo_error *err)
{
    const tvbo_job_cell *blamed = &job->cells[cell];
    const tvbo_section *section = blamed->parts[TVBO_TIME]->section;
    tvbo_add_context(err, "cell %zu (time %s, n = %zu, delta = %g)", cell, section->name,
                     blamed->cell.n, blamed->cell.delta);
    for (tvbo_kind kind = 0; kind < TVBO_KINDS; kind++)
        if (tvbo_section_find(blamed->parts[kind]->section, err->key))
            section = blamed->parts[kind]->section;
    return tvbo_at_section(err, section);
}
