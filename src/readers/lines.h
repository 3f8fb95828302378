/* A file's text, line by line and word by word. */
#pragma once

#include "readers/readers.h"

#define TVBO_BLANKS " \t\f\v"

/* A copy reads on by itself, but shares `text`. */
typedef struct tvbo_lines {
    const char *name;       /* of the file */
    const char *next, *end; /* of its unread bytes */
    size_t total, longest;  /* the number of lines, and the bytes in the longest */
    size_t number;          /* of the current line, from 1 */
    char *text;             /* of the current line; the caller may change it */
    char *rest;             /* of `text`, after the words taken */
} tvbo_lines;

/* The lines end at the first zero byte, so that a binary file may start with some. */
tvbo_status tvbo_lines_open(tvbo_arena *scratch, tvbo_file file, tvbo_lines *lines,
                            tvbo_error *err);

/* Refuses a zero byte in the unread part. */
tvbo_status tvbo_lines_expect_text(const tvbo_lines *lines, tvbo_error *err);

/* Takes LF, CRLF and CR for line ends, drops a byte order mark, and makes no-break spaces plain.
 * False at the end. */
bool tvbo_next_line(tvbo_lines *lines);

/* The next line that has a word before `comment`, cut there. */
bool tvbo_next_filled_line(tvbo_lines *lines, char comment);

/* The current line's next word; empty after the last. */
char *tvbo_next_word(tvbo_lines *lines);

tvbo_status tvbo_expect_line_end(tvbo_lines *lines, tvbo_error *err);

/* Whether the current line is the last, and has no line end. */
bool tvbo_line_may_be_cut(const tvbo_lines *lines);

/* Passes `status` on, with "file:line: " before the message of a failure. */
tvbo_status tvbo_at_line(const tvbo_lines *lines, tvbo_status status, tvbo_error *err);

/* Refuses a count of `things` past the limit, or one that the unread bytes cannot hold. */
tvbo_status tvbo_check_limit(size_t count, size_t most, const char *things, tvbo_error *err);
tvbo_status tvbo_check_room(const tvbo_lines *lines, size_t count, size_t least_bytes_each,
                            const char *things, tvbo_error *err);

/* In any case; `extension` includes the dot. */
bool tvbo_has_extension(const char *name, const char *extension);
