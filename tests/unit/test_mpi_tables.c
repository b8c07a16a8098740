/* On random jobs, the parts of every MPI table add up to their whole; and the rule for `imbalance`.
 */
#include "base/random.h"
#include "tests/programs/reports/made_up.h"
#include "tools/findings/findings.h"
#include "tools/waits/summary.h"
#include "unit.h"

#include <string.h>

enum { ELAPSED_S = 10 };

static struct mt_profile profile;
static struct mt_summary *summary;

static void summarise(void)
{
    summary = mt_summary_open(mt_view_open(&profile, NULL));
}

static void discard(void)
{
    struct mt_view *view = summary->view;
    mt_summary_close(summary);
    mt_view_close(view);
    mt_profile_free(&profile);
}

struct whole {
    double time_s, elapsed_s, wait_s, calls, bytes;
};

static void add_calls(uint64_t *random, uint64_t rank, const char *routine, double seconds,
                      struct whole *whole)
{
    mt_text name = mt_profile_text(&profile, routine);
    uint64_t calls = 1 + mt_random(random) % 100, offset = 1 + mt_random(random) % 3;
    mt_text module = mt_profile_text(&profile, offset == 1 ? "one" : "other");
    double wait_s = seconds * mt_random_unit(random);
    MT_PROFILE_ADD(&profile, mpi_call, rank, name, calls, 8 * calls, seconds);
    MT_PROFILE_ADD(&profile, mpi_site, rank, name, module, offset, calls, 8 * calls, seconds);
    MT_PROFILE_ADD(&profile, wait_site, name, module, offset, wait_s);
    MT_PROFILE_ADD(&profile, wait_rank, .rank = rank, .wait_s = wait_s,
                   .behind_work_s = wait_s / 8);
    whole->time_s += seconds;
    whole->wait_s += wait_s;
    whole->calls += (double)calls;
    whole->bytes += 8 * (double)calls;
}

/* Each of up to four threads spends up to the whole run in MPI. */
static void add_rank(uint64_t *random, uint64_t rank, struct whole *whole)
{
    static const char *const routines[] = {"MPI_Recv", "MPI_Allreduce", MT_SYNCHRONIZATION};
    double busiest_s = 0, io_s = 0;
    make_up_rank(&profile, rank, ELAPSED_S);
    for (uint64_t threads = 1 + mt_random(random) % 4; threads--;) {
        double communication_s = 0, own_io_s = ELAPSED_S / 4.0 * mt_random_unit(random);
        for (size_t i = 0; i < MT_LENGTH(routines); i++) {
            double seconds = ELAPSED_S / 4.0 * mt_random_unit(random);
            add_calls(random, rank, routines[i], seconds, whole);
            communication_s += seconds;
        }
        add_calls(random, rank, "MPI_File_write", own_io_s, whole);
        MT_PROFILE_ADD(&profile, mpi_rank, .rank = rank, .threads = 1,
                       .busiest_s = communication_s);
        busiest_s = fmax(busiest_s, communication_s);
        io_s += own_io_s;
    }
    whole->elapsed_s += fmin(busiest_s + io_s, ELAPSED_S);
}

static void assert_adds_up(const struct mt_calls *items, size_t count, const struct whole *whole)
{
    struct whole sum = {0};
    for (const struct mt_calls *calls = items; calls < items + count; calls++) {
        assert_true(calls->wait_s <= calls->time_s && calls->elapsed_s <= calls->time_s + 1e-9);
        assert_near(calls->mean_s * (double)calls->ranks, calls->time_s, 1e-6);
        sum = (struct whole){sum.time_s + calls->time_s, sum.elapsed_s + calls->elapsed_s,
                             sum.wait_s + calls->wait_s, sum.calls + (double)calls->calls,
                             sum.bytes + (double)calls->bytes};
    }
    assert_near(sum.time_s, whole->time_s, 1e-6);
    assert_near(sum.elapsed_s, whole->elapsed_s, 1e-6);
    assert_near(sum.wait_s, whole->wait_s, 1e-6);
    assert_near(sum.calls, whole->calls, 0);
    assert_near(sum.bytes, whole->bytes, 0);
    assert_true(sum.elapsed_s <= summary->ranks.collecting_s + 1e-6);
}

TEST(routines_sites_and_ranks_have_the_same_totals)
{
    for (uint64_t job = 0, random = 1; job < 200; job++) {
        struct whole whole = {0};
        uint64_t size = 1 + mt_random(&random) % 9;
        make_up_job(&profile, size);
        for (uint64_t rank = 0; rank < size; rank++)
            add_rank(&random, rank, &whole);
        summarise();
        assert_adds_up(summary->routines.items, summary->routines.count, &whole);
        assert_adds_up(summary->sites.items, summary->sites.count, &whole);
        double time_s = 0;
        for (size_t i = 0; i < size; i++)
            time_s +=
                summary->ranks.items[i].time.communication_s + summary->ranks.items[i].time.io_s;
        assert_near(time_s, whole.time_s, 1e-6);
        const struct mt_wait_summary *waits = summary->waits;
        assert_near(waits->wait_s, whole.wait_s, 1e-6);
        assert_true(waits->serialisation <= 1 && waits->transfer <= 1);
        assert_near(summary->balance.load_balance * waits->serialisation * waits->transfer,
                    summary->balance.parallel_efficiency, 1e-9);
        discard();
    }
}

TEST(the_barriers_of_an_older_file_get_a_row)
{
    make_up_job(&profile, 1);
    make_up_rank(&profile, 0, ELAPSED_S);
    make_up_calls(&profile, 0, "MPI_Allreduce", 10, 8, 1);
    MT_PROFILE_ADD(&profile, mpi_rank, .threads = 1, .busiest_s = 5, .barrier_s = 4);
    summarise();
    assert_string_equal(summary->routines.items[0].routine, MT_SYNCHRONIZATION);
    assert_near(summary->routines.items[0].elapsed_s + summary->routines.items[1].elapsed_s, 5,
                1e-9);
    assert_true(isnan(summary->sites.items[0].wait_s));
    discard();
}

static void add_cause(const char *module, enum mt_time_part part, double caused_s, double seen_s,
                      double critical_s)
{
    uint64_t id = 1 + MT_ROW_COUNT(&profile, frame);
    MT_PROFILE_ADD(&profile, frame, .id = id, .module = mt_profile_text(&profile, module));
    MT_PROFILE_ADD(&profile, wait_cause, id, part, caused_s, seen_s, critical_s);
}

/* Two ranks take turns to spend 4 s in all on "extra" before the common work, and wait for 2 s
 * each. Meanwhile the late one is always in the common work. Returns the finding, or one without a
 * kind. */
static struct mt_finding imbalance_when_extra_is(enum mt_time_part part)
{
    make_up_job(&profile, 2);
    MT_PROFILE_ADD(&profile, pc, .samples = 1);
    for (uint64_t rank = 0; rank < 2; rank++) {
        make_up_rank(&profile, rank, ELAPSED_S);
        make_up_calls(&profile, rank, "MPI_Barrier", 10, 0, 2);
        MT_PROFILE_ADD(&profile, wait_rank, rank, 2, 0.1, 2, 2, 2, 0.01);
    }
    MT_PROFILE_ADD(&profile, wait_site, mt_profile_text(&profile, "MPI_Barrier"), 0, 1, 4);
    add_cause("extra", part, 0, 4, 4);
    add_cause("common", MT_TIME_COMPUTE, 4, 12, 6);
    summarise();
    struct mt_findings findings = mt_find(summary);
    struct mt_finding found = {0};
    for (size_t i = 0; i < findings.count; i++)
        if (strcmp(findings.items[i].kind, "imbalance") == 0)
            found = findings.items[i];
    mt_findings_free(&findings);
    return found;
}

TEST(the_cause_of_an_imbalance_is_the_extra_work_and_not_what_follows_it)
{
    struct mt_finding finding = imbalance_when_extra_is(MT_TIME_COMPUTE);
    assert_non_null(strstr(finding.cause.function, "extra"));
    assert_near(finding.gain.value, 0.2, 1e-9);
    assert_near(summary->balance.load_balance, 1, 1e-9);
    assert_near(summary->waits->serialisation, 0.8, 1e-9);
    assert_near(summary->waits->transfer, 1, 1e-9);
    discard();
}

TEST(waits_for_a_rank_that_had_no_cpu_are_no_imbalance)
{
    assert_null(imbalance_when_extra_is(MT_TIME_PREEMPTED).kind);
    discard();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(routines_sites_and_ranks_have_the_same_totals),
        cmocka_unit_test(the_barriers_of_an_older_file_get_a_row),
        cmocka_unit_test(the_cause_of_an_imbalance_is_the_extra_work_and_not_what_follows_it),
        cmocka_unit_test(waits_for_a_rank_that_had_no_cpu_are_no_imbalance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
