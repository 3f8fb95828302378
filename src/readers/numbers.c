#include "readers/numbers.h"

#include "readers/words.h"

#include <string.h>

enum { MOST_NUMBER_BYTES = 128 };

static bool parse(const char *cell, double *value)
{
    if (tvbo_parse_real(cell, value))
        return true;
    size_t length = strlen(cell);
    const char *bracket = strchr(cell, '(');
    if (strncmp(cell, "np.", 3) == 0 && bracket && cell[length - 1] == ')') {
        cell = bracket + 1;
        length = strlen(cell) - 1;
    }
    if (length >= MOST_NUMBER_BYTES)
        return false;
    char plain[MOST_NUMBER_BYTES];
    memcpy(plain, cell, length);
    plain[length] = '\0';
    char *comma = strchr(plain, ',');
    if (comma)
        *comma = '.';
    return tvbo_parse_real(plain, value);
}

bool tvbo_is_number(const char *cell)
{
    double value = 0;
    return parse(cell, &value);
}

static bool may_group_thousands(const char *cell)
{
    cell += strspn(cell, "+-");
    const size_t leading = strspn(cell, TVBO_DIGITS);
    return *cell != '0' && leading >= 1 && leading <= 3 && cell[leading] == ',' &&
           strlen(cell + leading + 1) == 3;
}

tvbo_status tvbo_cell_number(const char *cell, char *decimal_mark, double *value, tvbo_error *err)
{
    if (!parse(cell, value))
        return tvbo_refuse_word(cell, "a number", err);
    const char *mark = strpbrk(cell, ".,");
    if (!mark)
        return TVBO_OK;
    if (*decimal_mark && *decimal_mark != *mark)
        return tvbo_refuse(err, "", "`%.80s` follows numbers whose decimal mark is `%c`", cell,
                           *decimal_mark);
    if (!*decimal_mark && may_group_thousands(cell))
        return tvbo_refuse(err, "",
                           "the comma in `%s` may mark decimals or thousands; write decimal "
                           "points, and no marks for thousands",
                           cell);
    *decimal_mark = *mark;
    return TVBO_OK;
}
