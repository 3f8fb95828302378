#include "readers/remarks.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void tvbo_remark(tvbo_remarks *remarks, const char *format, ...)
{
    char clause[sizeof remarks->text];
    va_list arguments;
    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(clause, sizeof clause, format, arguments);
    va_end(arguments);
    const char *joint = *remarks->text ? "; " : "";
    if (strlen(remarks->text) + strlen(joint) + length < sizeof remarks->text)
        tvbo_append(remarks->text, sizeof remarks->text, "%s%s", joint, clause);
}

void tvbo_remark_count(tvbo_remarks *remarks, const char *what, size_t count)
{
    if (count > 0)
        tvbo_remark(remarks, "%s: %zu", what, count);
}
