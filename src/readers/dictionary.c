/* A hash table with linear probing, at most half full. */
#include "readers/dictionary.h"

#include "base/common.h"

#include <string.h>

typedef struct tvbo_slot {
    uint32_t hash; /* 0 in a free slot */
    int32_t number;
} tvbo_slot;

tvbo_dictionary tvbo_dictionary_start(tvbo_arena *scratch)
{
    return (tvbo_dictionary){.bytes = TVBO_LIST(scratch, char), .ends = TVBO_LIST(scratch, size_t)};
}

static uint32_t hash_of(const unsigned char *key, size_t size)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    uint64_t state = size;
    for (size_t i = 0; i < size; i++)
        state = (state ^ (state >> 29) ^ key[i]) * golden_ratio;
    return (uint32_t)(state >> 32) | 1U << 31;
}

static size_t start_of(const tvbo_dictionary *dictionary, size_t number)
{
    const size_t *ends = dictionary->ends.items;
    return number > 0 ? ends[number - 1] : 0;
}

const char *tvbo_dictionary_key(const tvbo_dictionary *dictionary, size_t number)
{
    return (const char *)dictionary->bytes.items + start_of(dictionary, number);
}

static bool is_key(const tvbo_dictionary *dictionary, size_t number, const void *key, size_t size)
{
    return start_of(dictionary, number + 1) - start_of(dictionary, number) == size &&
           memcmp(tvbo_dictionary_key(dictionary, number), key, size) == 0;
}

/* The slot that holds the key, else the free one where it belongs. */
static tvbo_slot *slot_for(const tvbo_dictionary *dictionary, uint32_t hash, const void *key,
                           size_t size)
{
    for (size_t i = hash;; i++) {
        tvbo_slot *slot = &dictionary->slots[i & (dictionary->slot_count - 1)];
        if (!slot->hash ||
            (key && slot->hash == hash && is_key(dictionary, (size_t)slot->number, key, size)))
            return slot;
    }
}

static tvbo_status grow(tvbo_dictionary *dictionary, tvbo_error *err)
{
    tvbo_dictionary larger = *dictionary;
    larger.slot_count = tvbo_max(64, 2 * dictionary->slot_count);
    larger.slots = TVBO_NEW(dictionary->bytes.arena, tvbo_slot, larger.slot_count);
    TVBO_TRY(tvbo_arena_check(dictionary->bytes.arena, err));
    for (size_t i = 0; i < dictionary->slot_count; i++)
        if (dictionary->slots[i].hash)
            *slot_for(&larger, dictionary->slots[i].hash, NULL, 0) = dictionary->slots[i];
    *dictionary = larger;
    return TVBO_OK;
}

tvbo_status tvbo_dictionary_add(tvbo_dictionary *dictionary, const void *key, size_t size,
                                int32_t *number, tvbo_error *err)
{
    const size_t count = tvbo_dictionary_size(dictionary);
    if (2 * count >= dictionary->slot_count)
        TVBO_TRY(grow(dictionary, err));
    const uint32_t hash = hash_of(key, size);
    tvbo_slot *slot = slot_for(dictionary, hash, key, size);
    if (!slot->hash) {
        TVBO_TRY(tvbo_list_append(&dictionary->bytes, key, size, err));
        TVBO_TRY(tvbo_list_append(&dictionary->ends, &dictionary->bytes.count, 1, err));
        *slot = (tvbo_slot){.hash = hash, .number = (int32_t)count};
    }
    *number = slot->number;
    return TVBO_OK;
}

tvbo_status tvbo_dictionary_add_text(tvbo_dictionary *dictionary, const char *text, int32_t *number,
                                     tvbo_error *err)
{
    return tvbo_dictionary_add(dictionary, text, strlen(text) + 1, number, err);
}

int32_t tvbo_dictionary_find(const tvbo_dictionary *dictionary, const void *key, size_t size)
{
    if (!dictionary->slots)
        return -1;
    const tvbo_slot *slot = slot_for(dictionary, hash_of(key, size), key, size);
    return slot->hash ? slot->number : -1;
}

int32_t tvbo_dictionary_find_text(const tvbo_dictionary *dictionary, const char *text)
{
    return tvbo_dictionary_find(dictionary, text, strlen(text) + 1);
}
