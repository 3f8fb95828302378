#include "readers/lines.h"

#include "base/common.h"

#include <string.h>
#include <strings.h>

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF", NO_BREAK_SPACE[] = "\xC2\xA0";

/* Moves past a line and its end, and gives the line's length. */
static size_t pass_line(const char **next)
{
    const size_t length = strcspn(*next, "\r\n");
    const char *end = *next + length;
    *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    return length;
}

tvbo_status tvbo_lines_open(tvbo_arena *scratch, tvbo_file file, tvbo_lines *lines, tvbo_error *err)
{
    *lines = (tvbo_lines){.name = file.name, .next = file.bytes, .end = file.bytes + file.size};
    TVBO_TRY(
        tvbo_at_line(lines, tvbo_check_limit(file.size, TVBO_MOST_INPUT_BYTES, "bytes", err), err));
    for (const char *next = file.bytes; *next; lines->total++)
        lines->longest = tvbo_max(lines->longest, pass_line(&next));
    lines->rest = lines->text = TVBO_NEW(scratch, char, lines->longest + 1);
    return tvbo_arena_check(scratch, err);
}

tvbo_status tvbo_lines_expect_text(const tvbo_lines *lines, tvbo_error *err)
{
    if (memchr(lines->next, '\0', (size_t)(lines->end - lines->next)))
        return tvbo_refuse(err, "", "%s is binary, compressed or UTF-16; expected text in UTF-8",
                           lines->name);
    return TVBO_OK;
}

static void copy_with_plain_spaces(const char *line, size_t length, char *out)
{
    for (size_t i = 0; i < length; i++, out++) {
        *out = line[i];
        if (line[i] == NO_BREAK_SPACE[0] && line[i + 1] == NO_BREAK_SPACE[1]) {
            *out = ' ';
            i++;
        }
    }
    *out = '\0';
}

bool tvbo_next_line(tvbo_lines *lines)
{
    if (strncmp(lines->next, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        lines->next += strlen(BYTE_ORDER_MARK);
    const char *start = lines->next;
    const size_t length = pass_line(&lines->next);
    copy_with_plain_spaces(start, length, lines->text);
    lines->rest = lines->text;
    lines->number += *start != '\0';
    return *start != '\0';
}

bool tvbo_next_filled_line(tvbo_lines *lines, char comment)
{
    while (tvbo_next_line(lines)) {
        char *mark = strchr(lines->text, comment);
        if (mark)
            *mark = '\0';
        if (lines->text[strspn(lines->text, TVBO_BLANKS)])
            return true;
    }
    return false;
}

char *tvbo_next_word(tvbo_lines *lines)
{
    char *word = lines->rest + strspn(lines->rest, TVBO_BLANKS);
    char *end = word + strcspn(word, TVBO_BLANKS);
    lines->rest = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

tvbo_status tvbo_expect_line_end(tvbo_lines *lines, tvbo_error *err)
{
    const char *word = tvbo_next_word(lines);
    return *word ? tvbo_refuse(err, "", "expected the line to end before `%.80s`", word) : TVBO_OK;
}

bool tvbo_line_may_be_cut(const tvbo_lines *lines)
{
    return lines->next == lines->end && !strchr("\r\n", lines->end[-1]);
}

tvbo_status tvbo_at_line(const tvbo_lines *lines, tvbo_status status, tvbo_error *err)
{
    if (status != TVBO_OK && lines->number > 0)
        tvbo_add_context(err, "%s:%zu", lines->name, lines->number);
    else if (status != TVBO_OK)
        tvbo_add_context(err, "%s", lines->name);
    return status;
}

tvbo_status tvbo_check_limit(size_t count, size_t most, const char *things, tvbo_error *err)
{
    return count > most ? tvbo_refuse(err, "", "over the limit of %zu %s", most, things) : TVBO_OK;
}

tvbo_status tvbo_check_room(const tvbo_lines *lines, size_t count, size_t least_bytes_each,
                            const char *things, tvbo_error *err)
{
    const size_t room = (size_t)(lines->end - lines->next) + 1; /* the last line may have no end */
    if (count > room / least_bytes_each)
        return tvbo_refuse(err, "", "the file is too short for %zu %s; is it cut off?", count,
                           things);
    return TVBO_OK;
}

bool tvbo_has_extension(const char *name, const char *extension)
{
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, extension) == 0;
}
