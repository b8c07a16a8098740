#include "unit.h"

#include "base/format.h"
#include "base/random.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define assert_like_printf(...)                                                                    \
    do {                                                                                           \
        char ours[256], theirs[256];                                                               \
        size_t length = mt_format(ours, sizeof ours, __VA_ARGS__);                                 \
        assert_int_equal(length, snprintf(theirs, sizeof theirs, __VA_ARGS__));                    \
        assert_string_equal(ours, theirs);                                                         \
    } while (0)

TEST(numbers_come_out_as_from_printf)
{
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        uint64_t value = mt_random(&seed) >> i % 64;
        assert_like_printf("%d %u %x", (int)value, (unsigned)value, (unsigned)value);
        assert_like_printf("%ld %lu %zu %lx", (long)value, value, (size_t)value, value);
        assert_like_printf("%016lx %9u %02u", value, (unsigned)value, (unsigned)value % 100);
        assert_like_printf("%06d %6d", (int)(value % 2000) - 999, (int)(value % 2000) - 999);
    }
    assert_like_printf("%d %ld %lu %x", INT_MIN, LONG_MIN, ULONG_MAX, 0);
}

TEST(text_comes_out_as_from_printf)
{
    static const char unended[] = {'a', 'b'};
    assert_like_printf("100%% %s|%s|", "of %d", "");
    assert_like_printf("%.*s|%.*s|%.*s|", 2, unended, 0, "abc", 9, "abc");
}

TEST(a_result_is_cut_to_fit_and_always_ended)
{
    for (size_t size = 1; size < 12; size++) {
        char text[16];
        memset(text, '#', sizeof text);
        size_t length = mt_format(text, size, "%s%04d", "abcd", 12);
        assert_int_equal(length, MT_MIN(size - 1, (size_t)8));
        assert_memory_equal(text, "abcd0012", length);
        assert_true(text[length] == '\0' && text[size] == '#');
    }
}

TEST(every_error_number_has_a_text)
{
    assert_string_equal(mt_error_text(ENOSPC), "No space left on device");
    assert_string_equal(mt_error_text(-1), "Unknown error");
    assert_string_equal(mt_error_text(100000), "Unknown error");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_come_out_as_from_printf),
        cmocka_unit_test(text_comes_out_as_from_printf),
        cmocka_unit_test(a_result_is_cut_to_fit_and_always_ended),
        cmocka_unit_test(every_error_number_has_a_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
