/* The rules on sharing and MPI, on made-up profiles on either side of it. tests/e2e/findings.bats
 * runs real programs. */
#include "findings_job.h"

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
