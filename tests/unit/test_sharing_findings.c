/* The findings of false and true sharing, on made-up profiles. */
#include "tests/programs/reports/made_up.h"
#include "tools/findings/findings.h"
#include "unit.h"

#include <string.h>

struct made_up_sharing {
    bool is_false;
    uint64_t observed;
    double invalidations;
    bool on_two_lines;
    bool alone; /* the rest of the run is one tick, with no accesses */
};

struct sharing_verdict {
    size_t count;
    bool is_false, tentative;
    struct mt_gain gain;
};

/* Two threads run for 10 s. A billion accesses take 10 CPU seconds where they share, and 0.5 s for
 * each billion elsewhere, so a repair should save 9.5 of the 20 CPU seconds. */
static struct sharing_verdict judge(struct made_up_sharing sharing)
{
    struct mt_profile profile;
    make_up_job(&profile, 1);
    make_up_rank(&profile, 0, 10);
    struct mt_locality near = made_up_locality(MT_PATTERN_CONSTANT, 0, 0, 1);
    for (int i = 0; i < 20 && !sharing.alone; i++)
        make_up_loop(&profile, "rest", 50, 0, near);
    if (sharing.alone)
        make_up_loop(&profile, "rest", 1, 0, (struct mt_locality){0});
    near.accesses = near.reuse[0] = 0.5e9;
    for (int half = 0; half < 2; half++) {
        const char *loop = half && sharing.on_two_lines ? "other" : "loop";
        make_up_loop(&profile, loop, 500, 0, near);
        MT_PROFILE_ADD(&profile, sharing, .module = mt_profile_text(&profile, loop), .offset = 100,
                       .object = mt_profile_text(&profile, "array"), .is_false = sharing.is_false,
                       .observed = sharing.observed / 2,
                       .invalidations = sharing.invalidations / 2);
    }
    struct mt_view *view = mt_view_open(&profile, NULL);
    struct mt_summary *summary = mt_summary_open(view);
    struct mt_findings findings = mt_find(summary);
    struct sharing_verdict verdict = {0};
    for (const struct mt_finding *at = findings.items; at < findings.items + findings.count; at++)
        if (strstr(at->kind, "-sharing"))
            verdict = (struct sharing_verdict){
                verdict.count + 1, strcmp(at->kind, "false-sharing") == 0, at->tentative, at->gain};
    mt_findings_free(&findings);
    mt_summary_close(summary);
    mt_view_close(view);
    mt_profile_free(&profile);
    return verdict;
}

TEST(both_kinds_gain_the_time_that_their_accesses_would_not_need)
{
    for (int kind = 0; kind < 4; kind++) {
        struct sharing_verdict verdict =
            judge((struct made_up_sharing){kind & 1, 100, 1e9, .on_two_lines = kind & 2});
        assert_int_equal(verdict.count, 1);
        assert_int_equal(verdict.is_false, kind & 1);
        assert_false(verdict.tentative);
        assert_near(verdict.gain.value, 9.5 / 20, 0.001);
        assert_true(0 < verdict.gain.low && verdict.gain.low < verdict.gain.value &&
                    verdict.gain.value < verdict.gain.high && verdict.gain.high < 0.55);
    }
}

TEST(a_stray_tick_elsewhere_does_not_make_the_usual_access_seem_slow)
{
    struct made_up_sharing sharing = {true, 100, 1e9, .alone = true};
    assert_true(judge(sharing).gain.value > 0.9);
}

TEST(a_few_invalidations_gain_only_what_they_can_have_cost)
{
    assert_near(judge((struct made_up_sharing){true, 100, 1e7, .on_two_lines = false}).gain.value,
                1.0 / 20, 0.001);
    assert_int_equal(judge((struct made_up_sharing){true, 100, 1e3, .on_two_lines = false}).count,
                     0);
    assert_int_equal(judge((struct made_up_sharing){false, 100, 1e6, .on_two_lines = false}).count,
                     0);
}

TEST(sharing_that_was_seldom_seen_is_tentative)
{
    assert_true(judge((struct made_up_sharing){true, 2, 1e9, .on_two_lines = false}).tentative);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_kinds_gain_the_time_that_their_accesses_would_not_need),
        cmocka_unit_test(a_stray_tick_elsewhere_does_not_make_the_usual_access_seem_slow),
        cmocka_unit_test(a_few_invalidations_gain_only_what_they_can_have_cost),
        cmocka_unit_test(sharing_that_was_seldom_seen_is_tentative),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
