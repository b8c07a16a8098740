/* The division of time and its findings, on made-up profiles of machines that tests cannot have.
 * tests/e2e/time.bats runs real programs. */
#include "tests/programs/reports/made_up.h"
#include "tools/time/rules.h"
#include "tools/time/summary.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

static struct mt_profile profile;
static struct mt_summary *summary;
static struct mt_findings findings;

/* A rank that runs for ten seconds, on the one host. */
static void add_rank(uint64_t rank, struct mt_time_spent spent, uint64_t team,
                     struct mt_placement_row placement)
{
    MT_PROFILE_ADD(&profile, rank, .rank = rank, .host = mt_profile_text(&profile, "node"),
                   .threads = team, .elapsed_s = 10, .collecting_s = 10);
    MT_PROFILE_ADD(&profile, time_rank, .rank = rank, .spent = spent, .mpi_split = true,
                   .kernel_sampled = true, .observed = true, .team = team);
    placement.rank = rank;
    mt_profile_add(&profile, MT_TABLE_placement, &placement);
}

static void judge(void)
{
    summary = calloc(1, sizeof *summary);
    *summary = (struct mt_summary){.view = mt_view_open(&profile, NULL),
                                   .profile = &profile,
                                   .caches = mt_profile_caches(&profile)};
    mt_ranks_open(&summary->ranks, &profile);
    mt_sum_time(summary);
    findings = (struct mt_findings){0};
    mt_find_lost_time(&findings, summary);
    mt_find_placement(&findings, summary);
}

static void finish(void)
{
    mt_findings_free(&findings);
    mt_time_summary_free(summary->time);
    mt_ranks_close(&summary->ranks);
    mt_view_close(summary->view);
    free(summary);
    mt_profile_free(&profile);
}

static void expect_one(const char *title, const char *remedy, double gain)
{
    judge();
    assert_int_equal(findings.count, 1);
    if (!strstr(findings.items[0].title, title) || !strstr(findings.items[0].remedy, remedy))
        fail_msg("%s: %s", findings.items[0].title, findings.items[0].remedy);
    assert_near(findings.items[0].gain.value, gain, 0.01);
    finish();
}

static void crowd(uint64_t ranks, uint64_t team, struct mt_placement_row placement,
                  const char *launcher)
{
    make_up_job(&profile, ranks);
    placement.launcher = mt_profile_text(&profile, launcher);
    for (uint64_t rank = 0; rank < ranks; rank++)
        add_rank(rank, (struct mt_time_spent){.compute = 5, .preempted = 5}, team, placement);
}

TEST(preemption_is_traced_to_its_cause_and_its_launcher)
{
    crowd(8, 1, (struct mt_placement_row){.cpus = {0xf}, .host_cpus = 4}, "openmpi");
    expect_one("more threads than CPUs", "ppr:4:node", 0.5);
    crowd(1, 4, (struct mt_placement_row){.cpus = {0x3}, .host_cpus = 64}, "slurm");
    expect_one("bound to", "--cpus-per-task=4", 0.5);
    crowd(2, 1, (struct mt_placement_row){.cpus = {0, 1}, .host_cpus = 128}, "hydra");
    expect_one("bound to", "-bind-to core:1", 0.5);
    crowd(4, 1,
          (struct mt_placement_row){
              .cpus = {0xff}, .host_cpus = 8, .quota_cpus = 2, .throttled_s = 9},
          "hydra");
    expect_one("cgroup", "-ppn 2", 0.5);
    crowd(4, 1, (struct mt_placement_row){.cpus = {0xff}, .host_cpus = 8}, "");
    expect_one("Something else", "--exclusive", 0.5);
}

static void pair(struct mt_time_spent first, struct mt_time_spent second)
{
    make_up_job(&profile, 2);
    add_rank(0, first, 1, (struct mt_placement_row){.cpus = {1}, .host_cpus = 2});
    add_rank(1, second, 1, (struct mt_placement_row){.cpus = {2}, .host_cpus = 2});
}

TEST(preemption_explains_only_the_waits_that_unequal_work_does_not)
{
    pair((struct mt_time_spent){.compute = 6, .preempted = 4},
         (struct mt_time_spent){.compute = 5, .mpi = 5, .mpi_waiting = 5});
    judge();
    assert_near(summary->time->wait_from_preemption_s, 4.0 / 2, 1e-9);
    assert_near(findings.items[0].gain.value, 0.4, 1e-9);
    finish();
}

static void sleep_for(double seconds)
{
    MT_PROFILE_ADD(&profile, time_place, .kind = MT_SAMPLED_BLOCKED, .is_main = true,
                   .call = mt_profile_text(&profile, "nanosleep"), .samples = 100,
                   .seconds = seconds);
}

TEST(a_loss_on_a_rank_that_would_only_wait_longer_is_no_finding)
{
    pair((struct mt_time_spent){.compute = 10},
         (struct mt_time_spent){.compute = 2, .blocked = 4, .mpi = 4, .mpi_waiting = 4});
    sleep_for(4);
    judge();
    assert_int_equal(findings.count, 0);
    finish();
    pair((struct mt_time_spent){.compute = 6, .blocked = 4},
         (struct mt_time_spent){.compute = 6, .blocked = 4});
    sleep_for(8);
    expect_one("sleeps", "sleep", 0.4);
}

TEST(what_one_rank_does_not_know_is_unknown_for_the_job_and_still_adds_up)
{
    pair((struct mt_time_spent){.compute = 5, .blocked = 2, .mpi = 3, .mpi_waiting = 1},
         (struct mt_time_spent){.compute = 5, .off_cpu = 4, .mpi = 1});
    MT_PROFILE_FIND(&profile, time_rank, .rank = 1)->mpi_split = false;
    judge();
    const struct mt_division *job = &summary->time->job;
    assert_near(summary->time->ranks[0].time.part_s[MT_SHOWN_MPI_TRANSFER], 2, 1e-9);
    assert_true(isnan(job->part_s[MT_SHOWN_BLOCKED]) && isnan(job->part_s[MT_SHOWN_PREEMPTED]));
    assert_true(isnan(job->part_s[MT_SHOWN_MPI_WAIT]) && isnan(job->part_s[MT_SHOWN_MPI_TRANSFER]));
    assert_near(job->part_s[MT_SHOWN_COMPUTE], 5, 1e-9);
    assert_near(job->unsplit_off_cpu_s, 3, 1e-9);
    assert_near(job->unsplit_mpi_s, 2, 1e-9);
    finish();
}

static void streaming_job(uint64_t remote_samples)
{
    make_up_job(&profile, 1);
    add_rank(0, (struct mt_time_spent){.compute = 10}, 1, (struct mt_placement_row){0});
    make_up_loop(&profile, "loop", 100, 0,
                 (struct mt_locality){.accesses = 1e9, .reuse = {8e8}, .beyond = 2e8});
    MT_PROFILE_ADD(&profile, numa, .distance = 10, .samples = 1000 - remote_samples);
    MT_PROFILE_ADD(&profile, numa, .memory_node = 1, .distance = 20, .samples = remote_samples);
}

TEST(remote_memory_counts_by_its_distance)
{
    streaming_job(1000);
    expect_one("remote NUMA", "OMP_PROC_BIND", 1.0 / 3);
    streaming_job(10);
    judge();
    assert_int_equal(findings.count, 0);
    finish();
}

TEST(the_slices_of_a_rank_that_ended_early_join_the_longer_ones)
{
    enum { SHORT_NS = 1 << 23 };
    pair((struct mt_time_spent){.compute = 10}, (struct mt_time_spent){.blocked = 10});
    for (uint64_t i = 0; i < 200; i++) {
        MT_PROFILE_ADD(&profile, time_slice, .length_ns = SHORT_NS, .index = i, .spent.blocked = 1);
        MT_PROFILE_ADD(&profile, time_slice, .length_ns = 4 * (uint64_t)SHORT_NS, .index = i,
                       .spent.compute = 4);
    }
    judge();
    const struct mt_time_slice *slices = summary->time->timeline.items;
    assert_int_equal(summary->time->timeline.count, 200);
    assert_near(slices[49].time.part_s[MT_SHOWN_BLOCKED], 2, 1e-9);
    assert_near(slices[50].time.part_s[MT_SHOWN_BLOCKED], 0, 0);
    assert_near(slices[50].time.part_s[MT_SHOWN_COMPUTE], 2, 1e-9);
    assert_true(isnan(slices[0].rss_bytes));
    finish();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(preemption_is_traced_to_its_cause_and_its_launcher),
        cmocka_unit_test(preemption_explains_only_the_waits_that_unequal_work_does_not),
        cmocka_unit_test(a_loss_on_a_rank_that_would_only_wait_longer_is_no_finding),
        cmocka_unit_test(what_one_rank_does_not_know_is_unknown_for_the_job_and_still_adds_up),
        cmocka_unit_test(remote_memory_counts_by_its_distance),
        cmocka_unit_test(the_slices_of_a_rank_that_ended_early_join_the_longer_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
