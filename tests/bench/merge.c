/* Times the gather of a job too large to run. Usage: merge PART RANKS OUTPUT
 *
 * Every rank is a copy of the one in PART, with six neighbours. In the binomial tree, rank 0 merges
 * at each level a subtree as large as all that it holds so far, and which was finished at the same
 * time. So encoding and decoding a renumbered copy at each level is the gather's critical path,
 * without the network. */
#include "base/clock.h"
#include "base/file.h"
#include "base/sort.h"
#include "mpi/tally/tree.h"
#include "profile/codec.h"
#include "tools/cli/cli.h"
#include "tools/cli/load.h"

#include <string.h>

/* Renumbers a row's ranks. False if the row then lies past the job. */
static bool shift_row(enum mt_table_id table, uint64_t *values, uint64_t by, uint64_t size)
{
    const struct mt_schema *schema = &mt_schemas[table];
    for (size_t i = 0; i < schema->column_count; values += schema->columns[i++].count) {
        const char *name = schema->columns[i].name;
        if (schema->columns[i].kind != MT_COLUMN_KEY || *values == MT_OTHER_RANKS)
            continue;
        if (strcmp(name, "peer") == 0)
            *values = (*values + by) % size;
        else if (strcmp(name, "rank") == 0 && (*values += by) >= size)
            return false;
    }
    return true;
}

/* The copy is fit only to be encoded: its tables can no longer be searched. */
static void copy_shifted(struct mt_profile *copy, const struct mt_profile *from, uint64_t by,
                         uint64_t size)
{
    mt_profile_init(copy);
    mt_profile_merge(copy, from);
    for (int id = 0; id < MT_TABLE_COUNT; id++) {
        struct mt_table *table = &copy->tables[id];
        uint32_t kept = 0;
        for (size_t i = 0; i < table->count; i++)
            if (shift_row(id, mt_table_at(table, i), by, size))
                memmove(mt_table_at(table, kept++), mt_table_at(table, i), table->row_size);
        table->count = kept;
    }
}

static int longest_first(const void *left, const void *right)
{
    const struct mt_mpi_site_row *a = left, *b = right;
    return MT_COMPARE(b->time_s, a->time_s);
}

/* What the rank would have sent in a job of this size. */
static void load_first_rank(struct mt_profile *job, const char *path, uint64_t size)
{
    static const int64_t steps[] = {1, -1, 20, -20, 400, -400};
    struct mt_profile part;
    mt_load(&part, path);
    MT_ROWS(&part, job)->size = size;
    struct mt_mpi_site_row *sites = MT_ROWS(&part, mpi_site);
    mt_sort(sites, MT_ROW_COUNT(&part, mpi_site), sizeof *sites, longest_first);
    for (size_t i = mt_tree_row_budget((int)size); i < MT_ROW_COUNT(&part, mpi_site); i++)
        sites[i].rank = MT_OTHER_RANKS;
    mt_profile_init(job);
    mt_profile_merge(job, &part);
    mt_profile_free(&part);
    for (size_t i = 0; i < MT_LENGTH(steps); i++)
        MT_PROFILE_ADD(job, mpi_peer, .peer = (size + (uint64_t)steps[i]) % size, .messages = 1000,
                       .bytes = 8000000);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        mt_fail("usage: merge PART RANKS OUTPUT");
    uint64_t size = (uint64_t)mt_option_integer("RANKS", argv[2], 1000, 10000000), ns = 0;
    struct mt_profile job, subtree;
    struct mt_buffer bytes = {0};
    int levels = 0;
    load_first_rank(&job, argv[1], size);
    for (uint64_t held = 1; held < size; held *= 2, levels++) {
        copy_shifted(&subtree, &job, held, size);
        uint64_t began = mt_clock_ns();
        mt_profile_encode(&subtree, &bytes);
        mt_profile_free(&subtree);
        if (mt_profile_decode(&job, bytes.bytes, bytes.size) != MT_DECODE_OK)
            mt_fail("the merge failed");
        mt_buffer_free(&bytes);
        ns += mt_clock_ns() - began;
    }
    uint64_t began = mt_clock_ns();
    mt_profile_encode(&job, &bytes);
    if (MT_ROW_COUNT(&job, rank) != size ||
        mt_file_save(argv[3], bytes.bytes, bytes.size, MT_REPLACE_EXISTING) != 0)
        mt_fail("cannot write %s", argv[3]);
    ns += mt_clock_ns() - began;
    size_t held_bytes = 0;
    for (int id = 0; id < MT_TABLE_COUNT; id++)
        held_bytes += (size_t)job.tables[id].count * job.tables[id].row_size +
                      job.tables[id].slot_count * sizeof(uint32_t);
    printf("%8lu %7d %8.2f s %8.0f MiB %8.1f MiB", size, levels, 1e-9 * (double)ns,
           (double)(held_bytes + bytes.size) / (1 << 20), (double)bytes.size / (1 << 20));
    return 0;
}
