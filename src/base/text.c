#include "base/text.h"

#include <iconv.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void tvbo_append(char *buffer, size_t size, const char *format, ...)
{
    const size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer + used, size - used, format, arguments);
    va_end(arguments);
}

bool tvbo_is_utf8(const char *text)
{
    char *rest = (char *)text; /* iconv only reads it */
    size_t left = strlen(text);
    iconv_t converter = iconv_open("UTF-8", "UTF-8");
    while (left > 0) {
        char scrap[256], *out = scrap;
        size_t room = sizeof scrap;
        iconv(converter, &rest, &left, &out, &room);
        if (out == scrap)
            break;
    }
    iconv_close(converter);
    return left == 0;
}
