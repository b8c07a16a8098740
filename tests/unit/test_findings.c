/* The rules on sharing and MPI, on made-up profiles on either side of it. tests/e2e/findings.bats
 * runs real programs. */
#include "tests/programs/reports/made_up.h"
#include "tools/findings/findings.h"
#include "unit.h"

#include <stdio.h>
#include <string.h>

static struct mt_profile profile;

static void start_job(uint64_t size)
{
    make_up_job(&profile, size);
    for (uint64_t rank = 0; rank < size; rank++)
        make_up_rank(&profile, rank, 10);
}

/* Ends the job. `expected` has "KIND PERCENT" for each finding, with "?" if it is tentative. */
static void expect(const char *expected)
{
    struct mt_view *view = mt_view_open(&profile, NULL);
    struct mt_summary *summary = mt_summary_open(view);
    struct mt_findings findings = mt_find(summary);
    char seen[256] = "";
    for (size_t i = 0; i < findings.count; i++)
        snprintf(seen + strlen(seen), sizeof seen - strlen(seen), "%s%s %.0f%s", i ? ", " : "",
                 findings.items[i].kind, 100 * findings.items[i].share,
                 findings.items[i].tentative ? "?" : "");
    mt_findings_free(&findings);
    mt_summary_close(summary);
    mt_view_close(view);
    mt_profile_free(&profile);
    assert_string_equal(seen, expected);
}

static void expect_of_waits(uint64_t size, double others_s, const char *expected)
{
    start_job(4);
    MT_PROFILE_ADD(&profile, job, .size = size);
    for (uint64_t rank = 0; rank < 4; rank++)
        make_up_calls(&profile, rank, "MPI_Barrier", 10, 0, rank == 2 ? 1 : others_s);
    expect(expected);
}

TEST(imbalance_costs_the_mean_wait_of_a_complete_job)
{
    expect_of_waits(4, 5, "imbalance 30");
    expect_of_waits(4, 1.2, "");
    expect_of_waits(5, 5, "");
}

static void expect_of_messages(const char *routine, uint64_t calls, uint64_t size,
                               const char *expected)
{
    start_job(1);
    make_up_calls(&profile, 0, routine, calls, size, 1);
    make_up_calls(&profile, 0, "MPI_Waitall", calls, 0, 3);
    expect(expected);
}

TEST(messages_are_a_fault_if_both_tiny_and_many)
{
    expect_of_messages("MPI_Send", 1000000, 8, "tiny-messages 10");
    expect_of_messages("MPI_Isend", 1000000, 8, "tiny-messages 40");
    expect_of_messages("MPI_Send", 1000000, 8192, "");
    expect_of_messages("MPI_Send", 2000, 8, "");
    expect_of_messages("MPI_Iprobe", 1000000, 0, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(imbalance_costs_the_mean_wait_of_a_complete_job),
        cmocka_unit_test(messages_are_a_fault_if_both_tiny_and_many),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
