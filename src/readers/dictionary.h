/* Numbers distinct keys from 0, in the order in which they first appear. */
#pragma once

#include "readers/list.h"

#include <stdint.h>

typedef struct tvbo_dictionary {
    tvbo_list bytes; /* the keys, end to end */
    tvbo_list ends;  /* of each key in `bytes` */
    size_t slot_count;
    struct tvbo_slot *slots;
} tvbo_dictionary;

tvbo_dictionary tvbo_dictionary_start(tvbo_arena *scratch);

static inline size_t tvbo_dictionary_size(const tvbo_dictionary *dictionary)
{
    return dictionary->ends.count;
}

/* Gives the key's number, and keeps a copy of the key if it is new. */
tvbo_status tvbo_dictionary_add(tvbo_dictionary *dictionary, const void *key, size_t size,
                                int32_t *number, tvbo_error *err);

/* A key that is absent has the number −1. */
int32_t tvbo_dictionary_find(const tvbo_dictionary *dictionary, const void *key, size_t size);

/* The same for strings. */
tvbo_status tvbo_dictionary_add_text(tvbo_dictionary *dictionary, const char *text, int32_t *number,
                                     tvbo_error *err);
int32_t tvbo_dictionary_find_text(const tvbo_dictionary *dictionary, const char *text);

/* Valid until the next key is added. */
const char *tvbo_dictionary_key(const tvbo_dictionary *dictionary, size_t number);
