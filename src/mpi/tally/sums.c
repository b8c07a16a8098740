#include "mpi/tally/sums.h"

#include "base/sort.h"
#include "mpi/tally/routines.h"

void mt_mpi_sums_add(struct mt_mpi_sums *sums, const struct mt_mpi_tally *tally,
                     struct mt_mpi_key key)
{
    struct mt_mpi_sum *sum = mt_table_get(&sums->table, &key);
    if (!sum) {
        sums->failed = true;
        return;
    }
    sum->calls += tally->calls;
    sum->units += tally->units;
    sum->bytes += tally->bytes;
    sum->ranks += tally->calls * tally->key.comm_size;
}

static int in_report_order(const void *left, const void *right)
{
    const struct mt_mpi_key *a = left, *b = right;
    int order[] = {
        MT_COMPARE(a->stack, b->stack),   MT_COMPARE(a->comm_size, b->comm_size),
        MT_COMPARE(a->caller, b->caller), mt_mpi_event_id(a->routine) - mt_mpi_event_id(b->routine),
        a->routine - b->routine,          a->bin - b->bin};
    for (size_t i = 0; i < MT_LENGTH(order); i++)
        if (order[i])
            return order[i];
    return 0;
}

struct mt_mpi_sums mt_mpi_sum(mt_mpi_grouping *grouping, const void *argument)
{
    struct mt_mpi_sums sums = {.table = MT_TABLE_OF(struct mt_mpi_sum, calls, 0)};
    MT_EACH_THREAD(thread) {
        const struct mt_mpi_thread *state = mt_mpi_current_state(thread);
        if (!state)
            continue;
        for (struct mt_mpi_tallies each = mt_mpi_tallies_of(state); mt_mpi_tallies_next(&each);)
            grouping(&each.tally, &sums, argument);
    }
    sums.items = (struct mt_mpi_sum *)sums.table.rows;
    for (size_t i = 0; sums.items && i < sums.table.count; i++)
        if (sums.items[i].calls > 0 || sums.items[i].bytes)
            sums.items[sums.count++] = sums.items[i];
    mt_sort(sums.items, sums.count, sizeof *sums.items, in_report_order);
    return sums;
}

void mt_mpi_sums_free(struct mt_mpi_sums *sums)
{
    mt_table_free(&sums->table);
    sums->items = NULL;
    sums->count = 0;
}

static size_t sums_before(const struct mt_mpi_sums *sums, uint64_t group)
{
    size_t low = 0, high = sums->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sums->items[middle].key.stack < group)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct mt_mpi_run mt_mpi_sums_of(const struct mt_mpi_sums *sums, uint32_t group)
{
    if (!sums->count)
        return (struct mt_mpi_run){NULL, NULL};
    return (struct mt_mpi_run){sums->items + sums_before(sums, group),
                               sums->items + sums_before(sums, group + UINT64_C(1))};
}
