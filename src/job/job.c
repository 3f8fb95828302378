#include "job/job.h"

bool tvbo_settings_of_cell(const tvbo_job_cell *cell, tvbo_settings_set *used)
{
    used->count = 0;
    for (tvbo_kind kind = 0; kind < TVBO_KINDS; kind++)
        if (!tvbo_settings_set_add(used, &cell->parts[kind]->settings))
            return false;
    return true;
}

const tvbo_section *tvbo_section_with(const tvbo_job_cell *cell, const char *key,
                                      tvbo_kind otherwise)
{
    const tvbo_section *section = cell->parts[otherwise]->section;
    tvbo_settings_set used;
    tvbo_settings_of_cell(cell, &used);
    for (size_t i = 0; i < used.count; i++) /* A term or a model is blamed only as a last resort. */
        if (tvbo_section_find(used.settings[i]->variant->section, key))
            section = used.settings[i]->variant->section;
    for (tvbo_kind kind = 0; kind < TVBO_KINDS; kind++)
        if (tvbo_section_find(cell->parts[kind]->section, key))
            section = cell->parts[kind]->section;
    return section;
}

tvbo_status tvbo_job_blame(const tvbo_job *job, size_t cell, tvbo_error *err)
{
    const tvbo_job_cell *blamed = &job->cells[cell];
    tvbo_add_context(err, "cell %zu (time %s, n = %zu, delta = %g)", cell,
                     blamed->parts[TVBO_TIME]->section->name, blamed->cell.n,
                     blamed->cell.clock.delta);
    return tvbo_at_section(err, tvbo_section_with(blamed, err->key, TVBO_TIME));
}

const char *tvbo_label_of(const tvbo_variant *variant)
{
    const tvbo_value *label = tvbo_settings_find(&variant->settings, &tvbo_key_label);
    return label ? label->text : variant->section->name;
}
