#include "base/packing.h"

#include "base/arena.h"

#include <string.h>

void *tvbo_place_array(tvbo_packing *packing, const void *array, size_t bytes)
{
    if (!array)
        return NULL;
    const size_t start = (packing->used + TVBO_ALIGNMENT - 1) / TVBO_ALIGNMENT * TVBO_ALIGNMENT;
    packing->used = start + bytes;
    if (!packing->bytes)
        return (void *)array;
    if (packing->copy)
        memcpy(packing->bytes + start, array, bytes);
    return packing->bytes + start;
}
