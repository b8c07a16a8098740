/* The machine file, and which ceilings a report takes. Nothing here calibrates. */
#include "base/file.h"
#include "base/random.h"
#include "tests/programs/reports/made_up.h"
#include "tools/calibrate/machine_file.h"
#include "tools/calibrate/store.h"
#include "tools/cli/cli.h"
#include "tools/loops/loops.h"
#include "tools/summary/summary.h"
#include "unit.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>

static char folder[] = "/tmp/memtrace-machine-XXXXXX", *path;
static const char NAME[] = "Made-up CPU @ 3 GHz";

static struct mt_machine made_up_machine(bool busy, double add_s)
{
    struct mt_caches caches = {.count = 2, .levels = {{1, 32 << 10, 1}, {2, 1 << 20, 1}}};
    struct mt_machine machine = mt_machine_assumed(&caches, 512);
    memcpy(machine.processor.name, NAME, sizeof NAME);
    machine.assumed = false;
    machine.busy = busy;
    machine.add_s = add_s;
    return machine;
}

/* Returns whether the text is accepted, or else checks that the message holds `complaint`. */
static bool reads(const char *text, struct mt_machine *machine, const char *complaint)
{
    assert_int_equal(mt_file_save(path, text, strlen(text), MT_REPLACE_EXISTING), 0);
    char *problem = mt_machine_read(machine, path);
    if (problem && !strstr(problem, complaint))
        fail_msg("'%s' lacks '%s'", problem, complaint);
    bool accepted = !problem;
    free(problem);
    return accepted;
}

TEST(a_file_gives_back_the_machine_also_after_an_editor_on_windows)
{
    struct mt_machine machine = made_up_machine(true, 1e-9), read;
    char *text = mt_machine_text(&machine), *edited = mt_allocate(2 * strlen(text) + 4, 1);
    char *to = stpcpy(edited, "\xef\xbb\xbf");
    for (const char *from = text; *from; from++)
        to = *from == '\n' ? stpcpy(to, "\r\n") : mempcpy(to, from, 1);
    assert_true(reads(edited, &read, ""));
    char *again = mt_machine_text(&read);
    assert_string_equal(again, text);
    assert_int_equal(read.processor.vector_bits, 512);
    free(again);
    free(edited);
    free(text);
}

TEST(a_damaged_file_is_refused_or_still_gives_usable_ceilings)
{
    struct mt_machine machine = made_up_machine(false, 0), read;
    char *text = mt_machine_text(&machine);
    assert_false(reads(text, &read, "\"add_s\" is missing or impossible"));
    assert_false(reads("", &read, "not a machine file"));
    assert_false(reads("[1]", &read, "not a machine file"));
    assert_false(reads("{\"memtrace_machine\": 2}", &read, "another version"));
    uint64_t random = 1;
    machine.add_s = 1e-9;
    for (int round = 0; round < 300; round++) {
        free(text);
        text = mt_machine_text(&machine);
        text[mt_random(&random) % strlen(text)] = "0-9e\"]x"[mt_random(&random) % 7];
        if (!reads(text, &read, ""))
            continue;
        assert_true(mt_machine_core_share(&read, 4) > 0 && mt_machine_core_share(&read, 4) <= 1);
        for (size_t level = 0; level < read.level_count; level++)
            assert_true(mt_machine_bandwidth(&read, level, 4).read > 0);
    }
    free(text);
}

TEST(cores_that_share_a_level_each_get_a_part_of_it)
{
    struct mt_machine machine = made_up_machine(false, 1e-9);
    machine.cpus = 16;
    machine.levels[2].one_core.read = 10e9;
    machine.levels[2].all_cores.read = 40e9;
    assert_near(mt_machine_bandwidth(&machine, 2, 2).read, 10e9, 1);
    assert_near(mt_machine_bandwidth(&machine, 2, 8).read, 5e9, 1);
    assert_near(mt_machine_bandwidth(&machine, 2, 64).read, 2.5e9, 1);
}

/* Checks the ceilings, and the sentence about them, in the report of a job on the made-up CPU. */
static void expect_of_report(double add_s, const char *caveat)
{
    struct mt_profile profile;
    make_up_job(&profile, 1);
    make_up_rank(&profile, 0, 1);
    MT_PROFILE_ADD(&profile, processor, mt_profile_text(&profile, NAME), 512, 1);
    MT_PROFILE_ADD(&profile, block, .bytes = 4, .passes = {1});
    struct mt_view *view = mt_view_open(&profile, NULL);
    struct mt_summary *summary = mt_summary_open(view);
    assert_near(summary->loops->machine.assumed ? 0 : summary->loops->machine.add_s, add_s, 1e-15);
    assert_true(caveat ? strstr(summary->loops->caveat, caveat) != NULL : !summary->loops->caveat);
    mt_summary_close(summary);
    mt_view_close(view);
    mt_profile_free(&profile);
}

static void keep(bool busy, double add_s)
{
    struct mt_machine machine = made_up_machine(busy, add_s);
    free(mt_machine_keep(&machine));
}

TEST(a_busy_calibration_is_flagged_and_never_replaces_a_quiet_one)
{
    expect_of_report(0, "Run 'memtrace calibrate -o node.json'");
    keep(true, 3e-9);
    expect_of_report(3e-9, "measured while other work ran");
    keep(false, 1e-9);
    expect_of_report(1e-9, NULL);
    keep(true, 2e-9);
    expect_of_report(1e-9, NULL);
}

static int remove_one(const char *name, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_gives_back_the_machine_also_after_an_editor_on_windows),
        cmocka_unit_test(a_damaged_file_is_refused_or_still_gives_usable_ceilings),
        cmocka_unit_test(cores_that_share_a_level_each_get_a_part_of_it),
        cmocka_unit_test(a_busy_calibration_is_flagged_and_never_replaces_a_quiet_one),
    };
    if (!mkdtemp(folder) || setenv("XDG_CACHE_HOME", folder, 1) != 0)
        return 1;
    path = mt_sprintf("%s/machine.json", folder);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS);
    free(path);
    return failed;
}
