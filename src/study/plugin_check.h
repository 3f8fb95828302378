/* Before any work, rank 0 loads each plug-in in Python, to learn whether its code has changed since
 * the result file was begun. python/modules.h says how that is told. */
#pragma once

#include "study/output.h"
#include "study/plugin_isolation.h"

/* Refuses a changed plug-in if the output keeps any cell of it, and sets the output's modules. */
tvbo_status tvbo_check_plugins(tvbo_arena *arena, tvbo_isolation *isolation, tvbo_output *output,
                               tvbo_error *err);
