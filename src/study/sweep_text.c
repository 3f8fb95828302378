#include "study/sweep_text.h"

#include "job/document.h"

#include <string.h>

/* Tells whether a key starts here, in a row's `sweep`. Names and paths there may hold blanks. */
static bool starts_key(const char *text)
{
    const size_t word = strspn(text, "abcdefghijklmnopqrstuvwxyz_");
    tvbo_kind kind = 0;
    while (kind < TVBO_KINDS && !(strlen(tvbo_sections[kind].name) == word &&
                                  strncmp(text, tvbo_sections[kind].name, word) == 0))
        kind++;
    return word > 0 &&
           (text[word] == '=' || (text[word] == '.' && kind < TVBO_KINDS && strchr(text, '=')));
}

bool tvbo_next_swept(const char **rest, char key[TVBO_FIELD_BYTES], char value[TVBO_FIELD_BYTES])
{
    const char *equals = strchr(*rest, '='), *end = equals;
    if (!equals)
        return false;
    while (*end && !(*end == ' ' && starts_key(end + 1)))
        end++;
    snprintf(key, TVBO_FIELD_BYTES, "%.*s", (int)(equals - *rest), *rest);
    const char *start = end - equals > TVBO_FIELD_BYTES ? end - TVBO_FIELD_BYTES + 1 : equals + 1;
    snprintf(value, TVBO_FIELD_BYTES, "%.*s", (int)(end - start), start);
    *rest = end + (*end != '\0');
    return true;
}

const char *tvbo_swept_value(const char *rest, const char *wanted, char value[TVBO_FIELD_BYTES])
{
    char key[TVBO_FIELD_BYTES];
    while (tvbo_next_swept(&rest, key, value))
        if (strcmp(key, wanted) == 0)
            return value;
    return "";
}
