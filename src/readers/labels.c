#include "readers/labels.h"

#include "readers/remarks.h"
#include "readers/words.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const double LARGEST_EXACT = 9e15; /* doubles hold every integer up to here */

const char *tvbo_as_integer(const char *label, char buffer[TVBO_INTEGER_BYTES])
{
    const char *digits = label + (*label == '-'), *end = digits + strspn(digits, TVBO_DIGITS);
    if (end > digits && !*end)
        return label;
    double value = 0;
    const bool as_float = *end == '.' || strncasecmp(end, "e+", 2) == 0;
    if (!as_float || !tvbo_parse_real(label, &value) || fabs(value) > LARGEST_EXACT ||
        value != floor(value))
        return NULL;
    snprintf(buffer, TVBO_INTEGER_BYTES, "%lld", (long long)value);
    return buffer;
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Compares digits, as an id may be too long for any integer type. */
static int by_value(const void *a, const void *b)
{
    const char *x = *(const char *const *)a, *y = *(const char *const *)b;
    const int sign = *x == '-' ? -1 : 1;
    if ((*x == '-') != (*y == '-'))
        return sign;
    x += strspn(x, "-0");
    y += strspn(y, "-0");
    const int order = strlen(x) == strlen(y) ? strcmp(x, y) : (int)strlen(x) - (int)strlen(y);
    return order != 0 ? sign * order : by_bytes(a, b);
}

static size_t count_words(const tvbo_dictionary *labels, const char **example)
{
    char buffer[TVBO_INTEGER_BYTES];
    size_t words = 0;
    for (size_t i = 0; i < tvbo_dictionary_size(labels); i++)
        if (!tvbo_as_integer(tvbo_dictionary_key(labels, i), buffer) && words++ == 0)
            *example = tvbo_dictionary_key(labels, i);
    return words;
}

void tvbo_remark_on_odd_labels(const tvbo_dictionary *labels, tvbo_remarks *remarks)
{
    const char *example = NULL;
    const size_t words = count_words(labels, &example);
    if (words > 0 && 2 * words < tvbo_dictionary_size(labels))
        tvbo_remark(remarks, "labels that are no integers, such as `%s`: %zu", example, words);
}

tvbo_status tvbo_sort_labels(tvbo_arena *arena, const tvbo_dictionary *seen,
                             const char *const **labels, size_t *count, int32_t *place_of,
                             tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    const char *word = NULL;
    const bool integers = count_words(seen, &word) == 0;
    tvbo_dictionary final = tvbo_dictionary_start(&scratch);
    for (size_t i = 0; i < tvbo_dictionary_size(seen); i++) {
        char buffer[TVBO_INTEGER_BYTES];
        const char *label = tvbo_dictionary_key(seen, i);
        label = integers ? tvbo_as_integer(label, buffer) : label;
        TVBO_TRY(tvbo_dictionary_add_text(&final, label, &place_of[i], err));
    }

    *count = tvbo_dictionary_size(&final);
    const char *text = tvbo_list_copy(arena, &final.bytes);
    const char **sorted = TVBO_NEW(arena, const char *, *count);
    int32_t *ranks = TVBO_NEW(&scratch, int32_t, *count);
    TVBO_TRY(tvbo_arena_check(arena, err));
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    for (size_t i = 0; i < *count; i++, text += strlen(text) + 1)
        sorted[i] = text;
    qsort(sorted, *count, sizeof *sorted, integers ? by_value : by_bytes);
    for (size_t i = 0; i < *count; i++)
        ranks[tvbo_dictionary_find_text(&final, sorted[i])] = (int32_t)i;
    for (size_t i = 0; i < tvbo_dictionary_size(seen); i++)
        place_of[i] = ranks[place_of[i]];
    *labels = sorted;
    return TVBO_OK;
}

tvbo_status tvbo_number_labels(tvbo_arena *arena, size_t count, size_t first,
                               const int32_t *numbers, const char *const **labels, tvbo_error *err)
{
    const size_t width = sizeof "2147483648";
    char *text = TVBO_NEW(arena, char, width *count);
    const char **numbered = TVBO_NEW(arena, const char *, count);
    TVBO_TRY(tvbo_arena_check(arena, err));
    for (size_t i = 0; i < count; i++, text += width) {
        snprintf(text, width, "%u", (unsigned)(first + (numbers ? (size_t)numbers[i] : i)));
        numbered[i] = text;
    }
    *labels = numbered;
    return TVBO_OK;
}
