#include "tools/summary/ranks.h"

#include "base/sort.h"
#include "tools/cli/cli.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { RANGES_NAMED = 12 };

static int by_rank(const void *left, const void *right)
{
    const struct mt_rank *a = left, *b = right;
    return MT_COMPARE(a->row->rank, b->row->rank);
}

static uint64_t count_hosts(const struct mt_profile *profile)
{
    struct mt_table hosts = {.row_size = sizeof(mt_text), .key_size = sizeof(mt_text)};
    MT_EACH_ROW(row, profile, rank)
        mt_checked(mt_table_get(&hosts, &row->host));
    uint64_t count = hosts.count;
    mt_table_free(&hosts);
    return count;
}

static void find_missing(struct mt_ranks *ranks, uint64_t size)
{
    ranks->missing.items = mt_allocate(ranks->count + 1, sizeof *ranks->missing.items);
    uint64_t expected = 0;
    for (size_t i = 0; i <= ranks->count && expected < size; i++) {
        uint64_t next = i < ranks->count ? MT_MIN(ranks->items[i].row->rank, size) : size;
        if (next > expected)
            ranks->missing.items[ranks->missing.count++] =
                (struct mt_rank_range){expected, next - 1};
        ranks->missing_count += next - expected;
        expected = MT_MAX(next + 1, next);
    }
}

void mt_ranks_open(struct mt_ranks *ranks, const struct mt_profile *profile)
{
    size_t count = MT_ROW_COUNT(profile, rank);
    *ranks = (struct mt_ranks){.items = mt_allocate(count, sizeof *ranks->items),
                               .count = count,
                               .hosts = count_hosts(profile),
                               .positions = mt_allocate(count, sizeof *ranks->positions)};
    const struct mt_rank_row *rows = MT_ROWS(profile, rank);
    struct mt_buffer storage = {0};
    const struct mt_rank_time *times = count ? mt_checked(mt_rank_times(profile, &storage)) : NULL;
    for (size_t i = 0; i < count; i++) {
        ranks->items[i] = (struct mt_rank){&rows[i], times[i]};
        ranks->elapsed_s = fmax(ranks->elapsed_s, rows[i].elapsed_s);
        ranks->collecting_s += rows[i].collecting_s;
    }
    mt_buffer_free(&storage);
    qsort(ranks->items, count, sizeof *ranks->items, by_rank);
    for (size_t i = 0; i < count; i++)
        ranks->positions[ranks->items[i].row - rows] = i;
    find_missing(ranks, mt_profile_job(profile)->size);
}

void mt_ranks_close(struct mt_ranks *ranks)
{
    free(ranks->items);
    free(ranks->missing.items);
    free(ranks->positions);
}

static char *ranges_text(const struct mt_rank_range *ranges, size_t count, uint64_t total)
{
    if (!count)
        return NULL;
    char text[RANGES_NAMED * 48], *end = text;
    for (size_t i = 0; i < count && i < RANGES_NAMED; i++) {
        end += sprintf(end, "%s%" PRIu64, i ? ", " : "", ranges[i].first);
        if (ranges[i].last > ranges[i].first)
            end += sprintf(end, "-%" PRIu64, ranges[i].last);
    }
    if (count > RANGES_NAMED)
        return mt_sprintf("ranks %s, ... (%" PRIu64 " in all)", text, total);
    return mt_sprintf("%s %s", total == 1 ? "rank" : "ranks", text);
}

char *mt_missing_ranks_text(const struct mt_ranks *ranks)
{
    return ranges_text(ranks->missing.items, ranks->missing.count, ranks->missing_count);
}

char *mt_ranks_ending_text(const struct mt_ranks *ranks, enum mt_ending ending)
{
    struct mt_rank_range *ranges = mt_allocate(ranks->count, sizeof *ranges);
    size_t count = 0, total = 0;
    for (size_t i = 0; i < ranks->count; i++) {
        const struct mt_rank_row *row = ranks->items[i].row;
        if (row->ending != ending)
            continue;
        if (!count || ranges[count - 1].last + 1 != row->rank)
            ranges[count++].first = row->rank;
        ranges[count - 1].last = row->rank;
        total++;
    }
    char *text = ranges_text(ranges, count, total);
    free(ranges);
    return text;
}

/* ranks->count for a row whose rank did not report. */
static size_t position_of(const struct mt_ranks *ranks, const struct mt_profile *profile,
                          const uint64_t *row)
{
    const struct mt_rank_row *rank = MT_PROFILE_FIND(profile, rank, .rank = *row);
    return rank ? ranks->positions[rank - MT_ROWS(profile, rank)] : ranks->count;
}

/* A counting sort. starts[p + 1] is where position p's next row goes, and so ends as its end. */
struct mt_rows_by_rank mt_rows_by_rank(const struct mt_ranks *ranks,
                                       const struct mt_profile *profile, enum mt_table_id table)
{
    const struct mt_table *rows = &profile->tables[table];
    struct mt_rows_by_rank index = {mt_allocate(rows->count, sizeof(void *)),
                                    mt_allocate(ranks->count + 3, sizeof(size_t))};
    for (size_t i = 0; i < rows->count; i++)
        index.starts[position_of(ranks, profile, mt_table_at(rows, i)) + 2]++;
    for (size_t p = 2; p < ranks->count + 2; p++)
        index.starts[p] += index.starts[p - 1];
    for (size_t i = 0; i < rows->count; i++) {
        const void *row = mt_table_at(rows, i);
        index.rows[index.starts[position_of(ranks, profile, row) + 1]++] = row;
    }
    return index;
}

void mt_rows_by_rank_free(struct mt_rows_by_rank *index)
{
    free(index->rows);
    free(index->starts);
}
