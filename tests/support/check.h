/* cmocka, and what the unit tests share. */
#pragma once

#include "job/job.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

/* cmocka 2 deprecates some assertions in favour of ones that version 1 lacks. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <cmocka.h>

#define UNIT_TEST(name) static void name(void **state __attribute__((unused)))

#define assert_near(value, expected, tolerance)                                                    \
    check_near(value, expected, tolerance, #value, __FILE__, __LINE__)

/* The call may use `err`. */
#define assert_ok(call) check_ok(call, &err, __FILE__, __LINE__)

extern tvbo_error err;
extern tvbo_arena arena; /* released after each group of tests */

void check_near(double value, double expected, double tolerance, const char *text, const char *file,
                int line);
void check_ok(tvbo_status status, const tvbo_error *error, const char *file, int line);

int set_up(void **state);
int tear_down(void **state);

/* From the lines of a [space] or [time] section. */
const tvbo_settings *space_settings(const char *lines);
const tvbo_time *time_kernel(const char *lines, double tick);
