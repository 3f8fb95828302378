/* Errors travel up as a status and a message; only the top of the program prints or exits. */
#pragma once

#include <stdbool.h>

/* Result files store 0 to 6 as `failure`, so those values are fixed. */
typedef enum tvbo_status {
    TVBO_OK = 0,
    TVBO_OUT_OF_MEMORY = 1,
    TVBO_LOST_PRECISION = 2,
    TVBO_NOT_FINITE = 3,
    TVBO_SAMPLER_FAILED = 4,
    TVBO_PLUGIN_FAILED = 5,
    TVBO_PLUGIN_TIMED_OUT = 6,
    TVBO_LAST_STORED_STATUS = TVBO_PLUGIN_TIMED_OUT,
    TVBO_REFUSED, /* The request is malformed, or past a limit. */
    TVBO_IO_FAILED,
    TVBO_STOPPED /* A poll asked for it. */
} tvbo_status;

/* Tells whether a failure ends the whole run. Any other costs only the row in which it happens. */
static inline bool tvbo_ends_run(tvbo_status status)
{
    return status == TVBO_REFUSED || status == TVBO_IO_FAILED;
}

typedef struct tvbo_error {
    tvbo_status status;
    char key[48]; /* the name of the setting to blame, or empty */
    char message[1024];
} tvbo_error;

#define TVBO_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Returns from the calling function unless the call succeeds. */
#define TVBO_TRY(call)                                                                             \
    do {                                                                                           \
        const tvbo_status tried = (call);                                                          \
        if (tried != TVBO_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

/* Puts `?` for control characters other than tabs and line ends, so that a user's text cannot steer
 * the terminal. tvbo_error_set does this itself. */
void tvbo_mask_controls(char *text);

TVBO_PRINTF(4)
void tvbo_error_set(tvbo_error *err, tvbo_status status, const char *key, const char *format, ...);

/* These fill `err` and give its status. They are macros, so that static analysis sees the value. */
#define tvbo_fail(err, status, ...) (tvbo_error_set(err, status, "", __VA_ARGS__), status)
#define tvbo_refuse(err, key, ...)                                                                 \
    (tvbo_error_set(err, TVBO_REFUSED, key, __VA_ARGS__), TVBO_REFUSED)

/* Puts "context: " before the message, and returns the status. */
TVBO_PRINTF(2) tvbo_status tvbo_add_context(tvbo_error *err, const char *format, ...);

/* Sets the key to blame, and returns the status. */
tvbo_status tvbo_blame_key(tvbo_error *err, const char *key);
