/* The load balance, and the summary of all ranks. */
#include "output/text/mpi/sections.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static struct mt_profile job;

static void add_time(uint64_t rank, const char *routine, double seconds)
{
    MT_PROFILE_ADD(&job, mpi_call, .rank = rank, .routine = mt_profile_text(&job, routine),
                   .calls = 1, .time_s = seconds);
}

/* A job of 10 s in which rank r waits r * step_s. */
static void make_job(uint64_t size, double step_s)
{
    mt_profile_init(&job);
    MT_PROFILE_ADD(&job, job, .size = size, .uses_mpi = 1);
    for (uint64_t rank = 0; rank < size; rank++) {
        MT_PROFILE_ADD(&job, rank, .rank = rank, .host = mt_profile_text(&job, "node.cluster"),
                       .elapsed_s = 10, .collecting_s = 10, .max_rss_kib = 1024 + rank);
        add_time(rank, "MPI_Barrier", (double)rank * step_s);
    }
}

TEST(the_efficiencies_multiply_and_file_time_is_work)
{
    struct mt_balance balance;
    make_job(4, 2);
    add_time(0, "MPI_Send", 1);
    add_time(0, "MPI_File_write", 5);
    assert_true(mt_balance_of(&job, &balance));
    assert_near(balance.mean_work_s, (9 + 8 + 6 + 4) / 4.0, 1e-12);
    assert_near(balance.load_balance, 0.75, 1e-12);
    assert_near(balance.communication_efficiency, 0.9, 1e-12);
    assert_near(balance.parallel_efficiency, 0.675, 1e-12);
    assert_int_equal(balance.awaited_count, 2);
    assert_int_equal(balance.awaited[0].rank, 0);
    mt_profile_free(&job);
}

TEST(of_several_threads_the_one_that_waits_longest_counts)
{
    struct mt_balance balance;
    make_job(1, 0);
    add_time(0, "MPI_Recv", 12);
    MT_PROFILE_ADD(&job, mpi_rank, .rank = 0, .threads = 4, .busiest_s = 3);
    assert_true(mt_balance_of(&job, &balance));
    assert_near(balance.communication_efficiency, 0.7, 1e-12);
    mt_profile_free(&job);
}

TEST(a_large_job_gets_a_histogram)
{
    struct mt_standing standing;
    char *text;
    size_t size;
    make_job(43, 0.1);
    assert_true(mt_standing_of(&job, &standing));
    FILE *stream = open_memstream(&text, &size);
    mt_print_all_ranks(stream, &job, &standing);
    fclose(stream);
    assert_non_null(strstr(text, "  median  communication time = 2.100 sec for task 21\n"));
    assert_non_null(strstr(text, "  Rank 42 reported the largest memory utilization : 1.04 MiB\n"));
    assert_non_null(strstr(text, "#ranks\n       0.000         2\n       0.300         3\n"));
    assert_non_null(strstr(text, "       4.200         2\n\n\nMPI timing summary"));
    assert_non_null(strstr(text, "\n    42   node      0       4.20       10.00 "));
    free(text);
    mt_profile_free(&job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_efficiencies_multiply_and_file_time_is_work),
        cmocka_unit_test(of_several_threads_the_one_that_waits_longest_counts),
        cmocka_unit_test(a_large_job_gets_a_histogram),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
