#include "readers/attributes.h"

#include "readers/cells.h"
#include "readers/words.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

bool tvbo_is_attributes(const char *cell)
{
    return cell[0] == '{' && cell[strlen(cell) - 1] == '}';
}

/* The first of `stops` outside strings and brackets, or NULL. */
static const char *find_outside(const char *text, const char *stops)
{
    while (text && *text && !strchr(stops, *text))
        text = strchr("\"'([{", *text) ? tvbo_pass_literal(text) : text + 1;
    return text && *text ? text : NULL;
}

tvbo_status tvbo_find_attribute(const char *cell, const char *name, tvbo_attribute *attribute,
                                tvbo_error *err)
{
    *attribute = (tvbo_attribute){0};
    if (!tvbo_is_attributes(cell))
        return tvbo_refuse_word(cell, "attributes in braces", err);
    const size_t length = strlen(name);
    for (const char *key = cell + 1; *(key += strspn(key, " ,")) != '}';) {
        const char *colon = find_outside(key, ":}"), *end = find_outside(colon, ",}");
        if (!end || *colon != ':')
            return tvbo_refuse_word(cell, "attributes such as {'weight': 2.0}", err);
        if ((size_t)(colon - key) == length + 2 && strncasecmp(key + 1, name, length) == 0) {
            const char *value = colon + 1 + strspn(colon + 1, " ");
            if ((size_t)(end - value) >= sizeof attribute->value)
                return tvbo_refuse_word(value, "a number", err);
            snprintf(attribute->value, sizeof attribute->value, "%.*s", (int)(end - value), value);
            attribute->found = true;
        } else {
            attribute->others++;
        }
        key = end;
    }
    return TVBO_OK;
}
