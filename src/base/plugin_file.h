/* A plug-in is a user's shared object or file of Python, which the key `plugin` names. */
#pragma once

#include "base/settings.h"

extern const tvbo_key tvbo_key_plugin;

/* Tells whether the value is of that key, and names a file of Python. */
bool tvbo_is_python(const tvbo_value *value);

/* Finds a structure of tvbo.h in the object, and refuses one whose first member is not this
 * or an earlier version of the interface. The object stays loaded, so this is quick after the first
 * time. */
tvbo_status tvbo_find_in_plugin(const tvbo_settings *settings, const char *symbol,
                                const void **found, tvbo_error *err);
