/* cmocka, with the headers that it needs first, and the assertions that it lacks. */
#ifndef GESTUS_TESTS_CHECK_H
#define GESTUS_TESTS_CHECK_H

#include "bml/math/tick.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* cmocka leaves the test by longjmp; the abort tells the static analyser that nothing follows. */
#define assert_that(condition, ...)                                                                                    \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            print_error(__VA_ARGS__);                                                                                  \
            print_error("\n");                                                                                         \
            fail();                                                                                                    \
            abort();                                                                                                   \
        }                                                                                                              \
    } while (0)

#define assert_near(actual, expected, tolerance)                                                                       \
    do {                                                                                                               \
        double actual_ = (actual), expected_ = (expected);                                                             \
        assert_that(fabs(actual_ - expected_) <= (tolerance), "%s is %g, not %g", #actual, actual_, expected_);        \
    } while (0)

#define assert_contains(string, part)                                                                                  \
    do {                                                                                                               \
        const char *string_ = (string);                                                                                \
        assert_that(string_ != NULL && strstr(string_, part) != NULL, "\"%s\" lacks \"%s\"",                           \
                    string_ != NULL ? string_ : "(null)", part);                                                       \
    } while (0)

#endif
