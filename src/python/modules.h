/* A plug-in in Python consists of its file and every other that Python loads for it, outside the
 * installed libraries. Those others are its modules. Only running it shows what they are, so Python
 * appends them to a log that its rank owns, and the result file keeps all that any rank has logged.
 * The other side is analysis/tvbo_mc/plugin/modules.py.
 *
 * A list of modules has a line for each: the plug-in's `owner` hash, the file's name in quotes, and
 * the file's hash. When Python loads a plug-in, it refuses one whose lines in the log no longer
 * hold.
 */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* Creates an empty log, and gives its descriptor. */
tvbo_status tvbo_module_log_create(int *log, tvbo_error *err);

/* Appends those lines of a list that are about the plug-in with this hash. */
tvbo_status tvbo_module_log_add(int log, const char *modules, uint64_t plugin, tvbo_error *err);

tvbo_status tvbo_module_log_read(int log, tvbo_arena *arena, char **modules, tvbo_error *err);

/* Gives the lines of both lists, sorted and without repeats. It refuses a module that has two
 * hashes. */
tvbo_status tvbo_join_modules(tvbo_arena *arena, const char *first, const char *second,
                              const char **joined, tvbo_error *err);
