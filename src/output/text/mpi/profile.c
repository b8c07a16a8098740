#include "output/text/mpi/profile.h"

#include "base/settings.h"
#include "mpi/tally/writers.h"
#include "output/text/mpi/sections.h"
#include "runtime/session/output.h"

void (*mt_mpi_print_further_tables)(FILE *stream, const struct mt_profile *own);

struct subject {
    const struct mt_outcome *outcome;
    const struct mt_standing *standing;
};

static size_t all_calls(const struct mt_mpi_key *key, uint32_t groups[static MT_MOST_GROUPS])
{
    (void)key;
    groups[0] = 0;
    return 1;
}

static void print_heading(FILE *stream)
{
    bool stopped = mt_session.running ? !mt_session.collecting : mt_session.off_at_end;
    fprintf(stream, "Data for MPI rank %d of %d:%s\n", mt_session.identity.rank,
            mt_session.identity.size, mt_settings.by_communicator ? " (all communicators)" : "");
    fputs(stopped ? "Times from MPI_Pcontrol(1) to MPI_Pcontrol(0).\n"
                  : "Times from MPI_Init() to MPI_Finalize().\n",
          stream);
}

static void print_place(FILE *stream, const struct mt_rank_time *holder, const char *place)
{
    if (holder->rank == (uint64_t)mt_session.identity.rank)
        fprintf(stream, "MPI task %d of %d had the %s communication time.\n",
                mt_session.identity.rank, mt_session.identity.size, place);
}

static void print_usage(FILE *stream, const struct mt_profile *own)
{
    if (!MT_ROW_COUNT(own, rank))
        return;
    struct mt_rank_row rank = mt_rank_while_collecting(own, MT_ROWS(own, rank));
    fprintf(stream, "total elapsed time       = %.3f seconds.\n", rank.elapsed_s);
    if (mt_session.starts > 1)
        fprintf(stream, "exclusive elapsed time   = %.3f seconds.\n", rank.collecting_s);
    fprintf(stream, "user cpu time            = %.3f seconds.\n", rank.user_s);
    fprintf(stream, "system time              = %.3f seconds.\n", rank.system_s);
    fprintf(stream, "max resident set size    = %.3f MiB.\n", (double)rank.max_rss_kib / 1024);
}

static void print_estimate(FILE *stream, const struct mt_profile *own)
{
    MT_EACH_ROW(rank, own, mpi_rank)
        if (rank->untimed_polls)
            fprintf(stream, "The time of %lu polls is estimated from a sample, to within %.3f s.\n",
                    rank->untimed_polls, rank->time_error_s);
}

static void print(FILE *stream, const void *argument)
{
    const struct subject *subject = argument;
    const struct mt_standing *standing = subject->standing;
    print_heading(stream);
    struct mt_mpi_tables tables = mt_mpi_tables_open(stream, all_calls);
    mt_print_routines(stream, &tables, 0);
    if (standing) {
        print_place(stream, &standing->least, "minimum");
        print_place(stream, &standing->most, "maximum");
        print_place(stream, &standing->median, "median");
    }
    mt_print_communication_time(stream, &tables, 0);
    print_usage(stream, subject->outcome->own);
    mt_print_io_time(stream, &tables, 0);
    print_estimate(stream, subject->outcome->own);
    fputs("\n" MT_SHORT_RULE, stream);
    mt_print_distributions(stream, &tables, 0);
    mt_mpi_tables_close(&tables);

    if (mt_mpi_print_further_tables)
        mt_mpi_print_further_tables(stream, subject->outcome->own);
    if (mt_settings.by_call_stack)
        mt_print_call_stacks(stream);
    if (mt_settings.by_call_site)
        mt_print_call_sites(stream);
    if (subject->outcome->job && standing)
        mt_print_all_ranks(stream, subject->outcome->job, standing);
}

static void write_file(const struct mt_outcome *outcome, const struct mt_standing *standing)
{
    if (outcome->writing_rank)
        mt_output_text(print, &(struct subject){outcome, standing}, "mpi_profile.%s.%d",
                       mt_session.identity.job, mt_session.identity.rank);
}

static void write_alone(const struct mt_outcome *outcome, bool last)
{
    (void)last;
    write_file(outcome, NULL);
}

static void write_together(const struct mt_mpi_job_end *end)
{
    write_file(end->outcome, end->standing);
}

static void start(void)
{
    mt_mpi_writers[MT_MPI_PROFILE_FILE] = (struct mt_mpi_writer){write_alone, write_together};
}

MT_MODULE(mpi_profile) = {.start = start};
