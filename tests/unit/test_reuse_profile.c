/* The text of reuse_profile, and the figures and tables that it shares with memtrace report. */
#include "output/text/figures.h"
#include "output/text/grid.h"
#include "output/text/locality_text.h"
#include "output/text/reuse_profile.h"
#include "tests/programs/reports/made_up.h"
#include "unit.h"

#include <regex.h>

static char text[1 << 14];

static const char *module_as_function(void *profile, mt_text module, uint64_t offset)
{
    return offset ? mt_profile_string(profile, module) : "";
}

static void print_job(double windows)
{
    struct mt_profile profile;
    struct mt_locality memory = made_up_locality(MT_PATTERN_STRIDED, 0.25, 8 * MIB, 0.5);
    memory.windows = windows;
    make_up_job(&profile, 1);
    make_up_loop(&profile, "ns::solve", 100, 8, memory);
    MT_PROFILE_ADD(&profile, sampling, .source = mt_profile_text(&profile, "soft"), .cpu_s = 10.2,
                   .added_s = 0.2);
    MT_PROFILE_ADD(&profile, note, mt_profile_text(&profile, "watchpoints are taken"), 3, 5, 3);
    FILE *stream = fmemopen(text, sizeof text, "w");
    mt_print_reuse_profile(stream, &profile, &(struct mt_namer){module_as_function, &profile});
    fclose(stream);
    mt_profile_free(&profile);
}

static void assert_shows(const char *pattern)
{
    regex_t compiled;
    assert_int_equal(regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB), 0);
    int status = regexec(&compiled, text, 0, NULL, 0);
    regfree(&compiled);
    if (status != 0)
        fail_msg("/%s/ is not in:\n%s", pattern, text);
}

TEST(it_can_be_read_alone)
{
    print_job(100);
    assert_shows("L2 +1 MiB +25.0% +2[0-4]\\.[0-9]% to 2[5-9]\\.[0-9]% +250 M");
    assert_shows("L3 +32 MiB +0% ");
    assert_shows("131072-262143 +16 MiB +25.0% +#{10} +0%$");
    assert_shows("100% +1.00 G +25.0% +25.0% +0% +50.0% +ns::solve$");
    assert_shows("added an estimated 2.0%");
    assert_shows("watchpoints are taken \\(rank 5 and 2 others\\)");
    assert_shows("memtrace report memtrace.4711.data");
}

TEST(the_overhead_includes_the_wrappers_and_the_start_and_end)
{
    struct mt_profile profile;
    make_up_job(&profile, 1);
    MT_PROFILE_ADD(&profile, sampling, .cpu_s = 10.6, .added_s = 0.1);
    MT_PROFILE_ADD(&profile, rank, .upkeep_s = 0.2, .start_end_s = 0.4);
    MT_PROFILE_ADD(&profile, mpi_rank, .wrappers_s = 0.3);
    assert_near(mt_profile_overhead(&profile).mean, 0.1, 1e-9);
    assert_near(mt_profile_overhead(&profile).running, 0.06, 1e-9);
    mt_profile_free(&profile);
}

TEST(a_short_run_gets_no_interval)
{
    print_job(2);
    assert_shows("L2 +1 MiB +25.0% +too short to tell");
    assert_shows("25.0%\\? .*ns::solve$");
}

TEST(figures_round_into_the_next_unit)
{
    assert_string_equal(mt_count(9999).text, "9999");
    assert_string_equal(mt_count(999600).text, "1.00 M");
    assert_string_equal(mt_bytes(1023).text, "1023 B");
    assert_string_equal(mt_bytes(1.5 * MIB).text, "1.5 MiB");
    assert_string_equal(mt_seconds(0.9999).text, "1.00 s");
    assert_string_equal(mt_seconds(0.0123).text, "12.3 ms");
    assert_string_equal(mt_percent(1e-6).text, "<0.01%");
    assert_string_equal(mt_share(1, 0).text, "-");
}

TEST(a_grid_aligns_characters_drops_empty_columns_and_keeps_text_harmless)
{
    struct mt_grid grid = {0};
    MT_GRID_ROW(&grid, "name", "unused", ">n");
    MT_GRID_ROW(&grid, "größe", "", "10");
    MT_GRID_ROW(&grid, "a\tb", "", "5");
    FILE *stream = fmemopen(text, sizeof text, "w");
    mt_grid_print(&grid, stream);
    fclose(stream);
    assert_string_equal(text, "  name     n\n  größe   10\n  a\\x09b   5\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_can_be_read_alone),
        cmocka_unit_test(the_overhead_includes_the_wrappers_and_the_start_and_end),
        cmocka_unit_test(a_short_run_gets_no_interval),
        cmocka_unit_test(figures_round_into_the_next_unit),
        cmocka_unit_test(a_grid_aligns_characters_drops_empty_columns_and_keeps_text_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
