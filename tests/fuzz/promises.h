/* What the readers' libFuzzer targets share. */
#pragma once

#include "readers/readers.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool promise)
{
    if (!promise)
        abort();
}

static inline tvbo_file file_of(tvbo_arena *arena, const void *data, size_t size)
{
    return (tvbo_file){"input", tvbo_arena_copy(arena, data, size), size};
}

/* A failure must be a refusal that names the file. */
static inline bool accepted(tvbo_status status, const tvbo_error *err)
{
    require(status == TVBO_OK || (status == TVBO_REFUSED && strstr(err->message, "input")));
    return status == TVBO_OK;
}
