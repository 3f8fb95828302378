#include "base/settings.h"

#include <assert.h>

void tvbo_settings_add(tvbo_settings *settings, tvbo_value value)
{
    assert(settings->count < TVBO_MOST_SETTINGS);
    settings->values[settings->count++] = value;
}

const tvbo_value *tvbo_settings_find(const tvbo_settings *settings, const tvbo_key *key)
{
    for (size_t i = 0; i < settings->count; i++)
        if (settings->values[i].key == key)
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
