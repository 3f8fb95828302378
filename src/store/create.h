#pragma once

#include "store/h5.h"
#include "store/store.h"

/* Builds the file under another name and renames it, so that `path` never holds half a file and an
 * old one stays until the new one is whole. It stays open, and so locked, throughout. */
tvbo_status tvbo_create_file(const char *path, bool overwrite, const tvbo_contents *contents,
                             hid_t *file, tvbo_error *err);
