#include "unit.h"

#include "base/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct mt_settings parsed;
static char expected[128];

static bool parse(const char *name, const char *value)
{
    return mt_settings_parse(&parsed, name, value, expected, sizeof expected);
}

/* Loads the settings from this environment alone, and returns what that wrote to standard error. */
#define load(warn, ...) load_from(warn, (char *[]){__VA_ARGS__, NULL})

static const char *load_from(bool warn, char **environment)
{
    static char messages[1024];
    char **own = environ;
    int capture = memfd_create("stderr", 0), original = dup(STDERR_FILENO);
    dup2(capture, STDERR_FILENO);
    environ = environment;
    errno = EDOM;
    mt_settings_load(warn);
    int error = errno;
    environ = own;
    dup2(original, STDERR_FILENO);
    ssize_t size = pread(capture, messages, sizeof messages - 1, 0);
    messages[MT_MAX(size, 0)] = '\0';
    close(capture);
    close(original);
    assert_int_equal(error, EDOM);
    return messages;
}

TEST(switches_take_the_usual_words_in_any_case)
{
    static const char *const words[] = {"no",  "yes",   "FALSE", "True", " Off",
                                        "on ", "0\r\n", "\t1",   "N",    "y"};
    for (size_t i = 0; i < MT_LENGTH(words); i++) {
        assert_true(parse("MEMTRACE_GATHER", words[i]));
        assert_int_equal(parsed.gather, i % 2);
    }
    assert_false(parse("MEMTRACE_GATHER", "maybe"));
    assert_string_equal(expected, "yes or no");
    assert_true(parsed.gather);
}

TEST(numbers_must_be_whole_words_within_their_range)
{
    static const char *const bad[] = {"", "-1", "1e16", "2.5", "7x", "1 2", "1,000", "nan", "inf"};
    assert_true(parse("MEMTRACE_PERIOD", " 1E6\r"));
    for (size_t i = 0; i < MT_LENGTH(bad); i++)
        assert_false(parse("MEMTRACE_PERIOD", bad[i]));
    assert_int_equal(parsed.period, 1000000);
    assert_true(parse("MEMTRACE_OVERHEAD", "2.5"));
    assert_near(parsed.overhead, 2.5, 0);
}

TEST(a_number_may_have_the_unit_of_its_setting_and_no_other)
{
    assert_true(parse("MEMTRACE_OVERHEAD", "5%") && parse("MEMTRACE_PERIOD", "2.5M"));
    assert_true(parse("MEMTRACE_OBJECT_SIZE", "64k") && parse("MEMTRACE_BUFFER_SIZE", "1 MiB\r"));
    assert_true(parse("MEMTRACE_TRACE_LIMIT", "2GB") && parse("MEMTRACE_SAVE_INTERVAL", "2min"));
    assert_near(parsed.overhead, 5, 0);
    assert_int_equal(parsed.period, 2500000);
    assert_int_equal(parsed.object_size, 65536);
    assert_int_equal(parsed.buffer_size, 1 << 20);
    assert_int_equal(parsed.trace_limit, 2048);
    assert_near(parsed.save_interval, 120, 0);
    assert_false(parse("MEMTRACE_OVERHEAD", "5k") || parse("MEMTRACE_OBJECT_SIZE", "5%"));
    assert_false(parse("MEMTRACE_BUFFER_SIZE", "k") || parse("MEMTRACE_BUFFER_SIZE", "2G"));
    assert_string_equal(expected, "a whole number of bytes from 256 to 1073741824");
}

TEST(a_choice_is_matched_whole_and_can_be_named_again)
{
    char name[16];
    assert_true(parse("MEMTRACE_SOURCE", "PT-Time "));
    assert_int_equal(parsed.source, MT_SOURCE_PT_TIME);
    assert_false(parse("MEMTRACE_SOURCE", "pt"));
    assert_false(parse("MEMTRACE_SOURCE", "soft|pt-load"));
    mt_settings_choice_name("MEMTRACE_SOURCE", MT_SOURCE_NONE, name, sizeof name);
    assert_string_equal(name, "none");
    mt_settings_choice_name("MEMTRACE_SOURCE", 99, name, sizeof name);
    assert_string_equal(name, "");
}

TEST(text_is_trimmed_and_outlives_the_environment)
{
    char entry[] = "TRACE_DIR= my results\r";
    assert_string_equal(load(true, entry, "SAVE_LIST= ", "MEMTRACE_OVERHEAD="), "");
    memset(entry, 0, sizeof entry);
    assert_string_equal(mt_settings.output_folder, "my results");
    assert_null(mt_settings.save_list);
}

TEST(a_bad_value_gives_one_warning_and_the_default)
{
    const char *messages = load(true, "MEMTRACE_OVERHEAD=lots", "MEMTRACE_PERIOD=5");
    assert_non_null(strstr(messages, "MEMTRACE_OVERHEAD is \"lots\""));
    assert_string_equal(strchr(messages, '\n'), "\n");
    assert_near(mt_settings.overhead, 3, 0);
    assert_int_equal(mt_settings.period, 5);
    assert_string_equal(load(false, "MEMTRACE_OVERHEAD=lots", "MEMTRACE_X=1"), "");
}

TEST(a_misspelt_name_gets_a_suggestion)
{
    assert_non_null(strstr(load(true, "MEMTRACE_OVERHAED=1"), "did you mean MEMTRACE_OVERHEAD?"));
    assert_non_null(strstr(load(true, "memtrace_period=1"), "did you mean MEMTRACE_PERIOD?"));
    assert_string_equal(load(true, "OTHER_TOOL=1"), "");
}

TEST(every_row_has_help_and_a_name_of_its_own)
{
    for (size_t i = 0; i < mt_setting_count; i++) {
        const struct mt_setting *row = &mt_setting_rows[i];
        assert_true(*row->help && row->low <= row->high);
        for (size_t j = 0; row->type != MT_SETTING_GROUP && j < i; j++)
            assert_string_not_equal(row->name, mt_setting_rows[j].name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(switches_take_the_usual_words_in_any_case),
        cmocka_unit_test(numbers_must_be_whole_words_within_their_range),
        cmocka_unit_test(a_number_may_have_the_unit_of_its_setting_and_no_other),
        cmocka_unit_test(a_choice_is_matched_whole_and_can_be_named_again),
        cmocka_unit_test(text_is_trimmed_and_outlives_the_environment),
        cmocka_unit_test(a_bad_value_gives_one_warning_and_the_default),
        cmocka_unit_test(a_misspelt_name_gets_a_suggestion),
        cmocka_unit_test(every_row_has_help_and_a_name_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
