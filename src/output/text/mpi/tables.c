/* The tables of routines: by name, by message size and by communicator size. */
#include "base/clock.h"
#include "base/settings.h"
#include "mpi/tally/routines.h"
#include "output/text/mpi/sections.h"

enum { SMALLEST_COMMUNICATOR_BIN = 4 };

static void add_to_groups(const struct mt_mpi_tally *tally, struct mt_mpi_sums *sums,
                          mt_mpi_groups_of *const *groups_of, struct mt_mpi_key key)
{
    uint32_t groups[MT_MOST_GROUPS];
    key.routine = tally->key.routine;
    for (size_t i = (*groups_of)(&tally->key, groups); i--;) {
        key.stack = groups[i];
        mt_mpi_sums_add(sums, tally, key);
    }
}

static void by_bin(const struct mt_mpi_tally *tally, struct mt_mpi_sums *sums,
                   const void *groups_of)
{
    add_to_groups(tally, sums, groups_of, (struct mt_mpi_key){.bin = tally->key.bin});
}

static void by_communicator(const struct mt_mpi_tally *tally, struct mt_mpi_sums *sums,
                            const void *groups_of)
{
    uint32_t size = tally->key.comm_size, limit = SMALLEST_COMMUNICATOR_BIN;
    while (limit < size)
        limit *= 2;
    if (size)
        add_to_groups(tally, sums, groups_of, (struct mt_mpi_key){.comm_size = limit});
}

struct mt_mpi_tables mt_mpi_tables_open(FILE *stream, mt_mpi_groups_of *groups_of)
{
    struct mt_mpi_tables tables = {mt_mpi_sum(by_bin, &groups_of),
                                   mt_mpi_sum(by_communicator, &groups_of),
                                   mt_clock_seconds_per_unit()};
    if (tables.by_bin.failed || tables.by_communicator.failed)
        fputs("Memory ran out, so calls are missing from these tables.\n", stream);
    return tables;
}

void mt_mpi_tables_close(struct mt_mpi_tables *tables)
{
    mt_mpi_sums_free(&tables->by_bin);
    mt_mpi_sums_free(&tables->by_communicator);
}

/* Takes the sums of the first routine off `run`, and adds them up. */
static struct mt_mpi_sum take_routine(struct mt_mpi_run *run)
{
    struct mt_mpi_sum total = {.key = run->first->key};
    for (; run->first != run->end && run->first->key.routine == total.key.routine; run->first++) {
        total.calls += run->first->calls;
        total.units += run->first->units;
        total.bytes += run->first->bytes;
    }
    return total;
}

static double mean_bytes(const struct mt_mpi_sum *sum)
{
    return sum->calls > 0 ? (double)sum->bytes / (double)sum->calls : 0;
}

static void print_rows(FILE *stream, const char *indent, struct mt_mpi_run run, double unit_s)
{
    while (run.first != run.end) {
        struct mt_mpi_sum routine = take_routine(&run);
        if (routine.key.routine != MT_MPI_SYNCHRONIZATION)
            fprintf(stream, "%s%-28s %12ld    %11.1f   %12.3f\n", indent,
                    mt_mpi_name(routine.key.routine), routine.calls, mean_bytes(&routine),
                    (double)routine.units * unit_s);
    }
}

void mt_print_routines(FILE *stream, const struct mt_mpi_tables *tables, uint32_t group)
{
    fputs(MT_LONG_RULE "MPI Routine                        #calls     avg. bytes      time(sec)\n",
          stream);
    fputs(MT_LONG_RULE, stream);
    print_rows(stream, "", mt_mpi_sums_of(&tables->by_bin, group), tables->unit_s);
    fputs(MT_LONG_RULE, stream);
}

struct times {
    double communication_s, synchronization_s, io_s;
    bool has_io;
};

static struct times times_of(struct mt_mpi_run run, double unit_s)
{
    struct times times = {0};
    for (const struct mt_mpi_sum *sum = run.first; sum != run.end; sum++) {
        double seconds = (double)sum->units * unit_s;
        bool is_io = mt_mpi_is_io(sum->key.routine);
        times.has_io |= is_io;
        *(is_io ? &times.io_s : &times.communication_s) += seconds;
        times.synchronization_s += sum->key.routine == MT_MPI_SYNCHRONIZATION ? seconds : 0;
    }
    return times;
}

void mt_print_communication_time(FILE *stream, const struct mt_mpi_tables *tables, uint32_t group)
{
    struct times times = times_of(mt_mpi_sums_of(&tables->by_bin, group), tables->unit_s);
    if (mt_mpi_barriers_used)
        fprintf(stream, "synchronization time     = %.3f seconds.\n", times.synchronization_s);
    fprintf(stream, "total communication time = %.3f seconds%s.\n", times.communication_s,
            mt_mpi_barriers_used ? " (including synchronization)" : "");
}

void mt_print_io_time(FILE *stream, const struct mt_mpi_tables *tables, uint32_t group)
{
    struct times times = times_of(mt_mpi_sums_of(&tables->by_bin, group), tables->unit_s);
    if (times.has_io)
        fprintf(stream, "\ntotal MPI-IO time = %.3f seconds.\n", times.io_s);
}

static void print_sizes(FILE *stream, struct mt_mpi_run run, double unit_s)
{
    while (run.first != run.end) {
        const struct mt_mpi_sum *bin = run.first;
        if (!take_routine(&run).bytes)
            continue;
        fprintf(stream, "%-22s    #calls    avg. bytes      time(sec)\n",
                mt_mpi_name(bin->key.routine));
        for (; bin != run.first; bin++)
            if (bin->key.bin)
                fprintf(stream, "%20s%12ld   %11.1f   %12.3f\n", "", bin->calls, mean_bytes(bin),
                        (double)bin->units * unit_s);
        fputc('\n', stream);
    }
}

static void print_communicator_bin(FILE *stream, struct mt_mpi_run run, double unit_s)
{
    uint32_t limit = run.first->key.comm_size;
    int64_t calls = 0, ranks = 0, units = 0;
    for (const struct mt_mpi_sum *sum = run.first; sum != run.end; sum++) {
        calls += sum->calls;
        ranks += sum->ranks;
        units += sum->units;
    }
    fprintf(stream,
            "\n   " MT_LONG_RULE "   Data for communicator sizes %u to %u , avg size = %.2f:\n"
            "   " MT_LONG_RULE
            "   MPI Routine                        #calls      avg. bytes      time(sec)\n",
            limit == SMALLEST_COMMUNICATOR_BIN ? 0 : limit / 2 + 1, limit,
            (double)ranks / (double)MT_MAX(calls, 1));
    print_rows(stream, "   ", run, unit_s);
    fprintf(stream, "   MPI time for this communicator bin = %.3f sec.\n", (double)units * unit_s);
}

static void print_communicators(FILE *stream, struct mt_mpi_run run, double unit_s)
{
    fputs("   " MT_SHORT_RULE "   Profile data by communicator size:", stream);
    while (run.first != run.end) {
        struct mt_mpi_run bin = {run.first, run.first};
        while (bin.end != run.end && bin.end->key.comm_size == bin.first->key.comm_size)
            bin.end++;
        print_communicator_bin(stream, bin, unit_s);
        run.first = bin.end;
    }
    fputc('\n', stream);
}

void mt_print_distributions(FILE *stream, const struct mt_mpi_tables *tables, uint32_t group)
{
    fprintf(stream, "Message size distributions:%s\n\n",
            mt_settings.by_communicator ? " (all communicators)" : "");
    print_sizes(stream, mt_mpi_sums_of(&tables->by_bin, group), tables->unit_s);
    if (mt_settings.by_communicator)
        print_communicators(stream, mt_mpi_sums_of(&tables->by_communicator, group),
                            tables->unit_s);
}
