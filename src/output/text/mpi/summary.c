/* The summary of all ranks that ends rank 0's mpi_profile. */
#include "base/printable.h"
#include "output/text/mpi/sections.h"

enum { HISTOGRAM_BINS = 15, MOST_RANKS_WITHOUT_HISTOGRAM = 32 };

struct mt_rank_row mt_rank_while_collecting(const struct mt_profile *profile,
                                            const struct mt_rank_row *rank)
{
    struct mt_rank_row row = *rank;
    const struct mt_mpi_rank_row *idle = MT_PROFILE_FIND(profile, mpi_rank, .rank = rank->rank);
    if (idle) {
        row.elapsed_s = MT_MAX(row.elapsed_s - idle->after_s, row.collecting_s);
        row.user_s = MT_MAX(row.user_s - idle->after_user_s, 0);
        row.system_s = MT_MAX(row.system_s - idle->after_system_s, 0);
        row.switches -= MT_MIN(idle->after_switches, row.switches);
    }
    return row;
}

struct mt_short_host mt_short_host(const struct mt_profile *profile, uint64_t rank)
{
    const struct mt_rank_row *row = MT_PROFILE_FIND(profile, rank, .rank = rank);
    struct mt_short_host host;
    mt_printable(host.name, sizeof host.name,
                 row ? mt_profile_string(profile, row->host) : "unknown");
    host.name[strcspn(host.name, ".")] = '\0';
    return host;
}

static void print_largest(FILE *stream, const struct mt_profile *job)
{
    struct mt_rank_row largest = {0}, longest = {0};
    MT_EACH_ROW(row, job, rank) {
        struct mt_rank_row rank = mt_rank_while_collecting(job, row);
        if (rank.max_rss_kib > largest.max_rss_kib)
            largest = rank;
        if (rank.elapsed_s > longest.elapsed_s)
            longest = rank;
    }
    fprintf(stream, "  Rank %lu reported the largest memory utilization : %.2f MiB\n", largest.rank,
            (double)largest.max_rss_kib / 1024);
    fprintf(stream, "  Rank %lu reported the largest elapsed time : %.2f sec\n\n", longest.rank,
            longest.elapsed_s);
}

static void print_place(FILE *stream, const char *place, const struct mt_rank_time *holder)
{
    fprintf(stream, "  %-7s communication time = %.3f sec for task %lu\n", place,
            holder->communication_s, holder->rank);
}

static void print_io(FILE *stream, const struct mt_rank_time *times, size_t count)
{
    double least = times[0].io_s, most = 0, total = 0;
    for (size_t i = 0; i < count; i++) {
        least = MT_MIN(least, times[i].io_s);
        most = MT_MAX(most, times[i].io_s);
        total += times[i].io_s;
    }
    if (total > 0)
        fprintf(stream,
                "\n  minimum MPI-IO time = %.3f seconds\n  average MPI-IO time = %.3f seconds\n"
                "  maximum MPI-IO time = %.3f seconds\n",
                least, total / (double)count, most);
}

/* The first and last bins are centred on the least and the most time. */
static void print_histogram(FILE *stream, const struct mt_rank_time *times, size_t count,
                            const struct mt_standing *standing)
{
    double least = standing->least.communication_s;
    double width = (standing->most.communication_s - least) / (HISTOGRAM_BINS - 1);
    size_t ranks[HISTOGRAM_BINS] = {0};
    for (size_t i = 0; i < count; i++) {
        double bin = width > 0 ? (times[i].communication_s - least) / width + 0.5 : 0;
        ranks[MT_MIN((size_t)bin, HISTOGRAM_BINS - 1)]++;
    }
    fputs("Histogram of times spent in MPI\n    time-bin    #ranks\n", stream);
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        fprintf(stream, "%12.3f  %8zu\n", least + bin * width, ranks[bin]);
    fputs("\n\n", stream);
}

/* The gather leaves the rank table in rank order. */
static void print_ranks(FILE *stream, const struct mt_profile *job,
                        const struct mt_rank_time *times)
{
    int width = 0;
    MT_EACH_ROW(row, job, rank)
        width = MT_MAX(width, (int)strlen(mt_short_host(job, row->rank).name) + 2);
    fprintf(stream,
            "MPI timing summary for all ranks:\ntaskid %*s    cpu    comm(s)  elapsed(s)"
            "     user(s)   system(s)   size(MiB)    switches\n",
            width, "host");
    MT_EACH_ROW(row, job, rank) {
        struct mt_rank_row rank = mt_rank_while_collecting(job, row);
        fprintf(stream, "%6lu %*s %6lu %10.2f  %10.2f  %10.2f  %10.2f  %10.2f  %10lu\n", rank.rank,
                width, mt_short_host(job, rank.rank).name, rank.cpu,
                times[row - MT_ROWS(job, rank)].communication_s, rank.elapsed_s, rank.user_s,
                rank.system_s, (double)rank.max_rss_kib / 1024, rank.switches);
    }
}

void mt_print_all_ranks(FILE *stream, const struct mt_profile *job,
                        const struct mt_standing *standing)
{
    struct mt_buffer storage = {0};
    const struct mt_rank_time *times = mt_rank_times(job, &storage);
    size_t count = MT_ROW_COUNT(job, rank);
    if (!times)
        return;
    fputs(MT_SHORT_RULE "\nSummary for all tasks:\n\n", stream);
    print_largest(stream, job);
    print_place(stream, "minimum", &standing->least);
    print_place(stream, "median", &standing->median);
    print_place(stream, "maximum", &standing->most);
    print_io(stream, times, count);
    fputs("\n\n", stream);
    if (count > MOST_RANKS_WITHOUT_HISTOGRAM)
        print_histogram(stream, times, count, standing);
    print_ranks(stream, job, times);
    mt_buffer_free(&storage);
}
