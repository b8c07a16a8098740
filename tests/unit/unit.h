/* cmocka, with the headers that it needs first. */
#ifndef MT_TESTS_UNIT_H
#define MT_TESTS_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_near(value, expected, tolerance)                                                    \
    do {                                                                                           \
        double seen_ = (value), expected_ = (expected);                                            \
        if (!(fabs(seen_ - expected_) <= (tolerance)))                                             \
            fail_msg("%s is %g, not %g", #value, seen_, expected_);                                \
    } while (0)

#endif
