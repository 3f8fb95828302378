#include "base/settings.h"

#include <assert.h>
#include <string.h>

const tvbo_option tvbo_yes = {.name = "yes"}, tvbo_no = {.name = "no"};

bool tvbo_same_key(const tvbo_key *a, const tvbo_key *b)
{
    return a == b || (a->family && a->family == b->family && strcmp(a->name, b->name) == 0);
}

void tvbo_settings_add(tvbo_settings *settings, tvbo_value value)
{
    assert(settings->count < TVBO_MOST_SETTINGS);
    settings->values[settings->count++] = value;
}

const tvbo_value *tvbo_settings_find(const tvbo_settings *settings, const tvbo_key *key)
{
    for (size_t i = 0; i < settings->count; i++)
        if (tvbo_same_key(settings->values[i].key, key))
            return &settings->values[i];
    return NULL;
}

static const tvbo_value *required(const tvbo_settings *settings, const tvbo_key *key)
{
    const tvbo_value *value = tvbo_settings_find(settings, key);
    assert(value);
    return value;
}

double tvbo_settings_number(const tvbo_settings *settings, const tvbo_key *key)
{
    return required(settings, key)->number;
}

size_t tvbo_settings_size(const tvbo_settings *settings, const tvbo_key *key)
{
    return (size_t)required(settings, key)->number;
}

const tvbo_option *tvbo_settings_option(const tvbo_settings *settings, const tvbo_key *key)
{
    return required(settings, key)->option;
}

const void *tvbo_settings_data(const tvbo_settings *settings, const tvbo_key *key)
{
    const tvbo_value *value = tvbo_settings_find(settings, key);
    return value ? value->data : NULL;
}

bool tvbo_same_numbers(const tvbo_value *a, const tvbo_value *b)
{
    if (!a || !b || a->option != b->option || a->number != b->number || a->seed != b->seed ||
        a->words != b->words)
        return false;
    return a->words || (a->count == b->count &&
                        (!a->list || memcmp(a->list, b->list, a->count * sizeof *a->list) == 0));
}

static bool covers(const tvbo_settings *a, const tvbo_settings *b)
{
    for (const tvbo_value *value = a->values; value < a->values + a->count; value++) {
        const tvbo_value *other = tvbo_settings_find(b, value->key);
        if (value->key->is_inert)
            continue;
        if (!tvbo_same_numbers(value, other) ||
            (value->text && strcmp(value->text, other->text) != 0))
            return false;
        for (size_t i = 0; value->sections && i < value->count; i++)
            if (!covers(value->sections[i], other->sections[i]))
                return false;
    }
    return true;
}

bool tvbo_settings_agree(const tvbo_settings *a, const tvbo_settings *b)
{
    return a == b || (covers(a, b) && covers(b, a));
}
