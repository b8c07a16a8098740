/* The ring reader: against the kernel, with page faults standing in for sampled loads, and against
 * a ring that the test fills for what only hardware causes. */
#include "unit.h"

#include "base/pages.h"
#include "sampling/hardware/channel.h"
#include "sampling/hardware/reader.h"

#include <string.h>
#include <unistd.h>

enum { FIELDS = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC };

static struct mt_channel channel;
static const struct mt_plan faults = {
    .root = "",
    .mechanism = MT_MECHANISM_PEBS,
    .count = 1,
    .channels = {{.bytes = 1,
                  .attributes = {.type = PERF_TYPE_SOFTWARE,
                                 .config = PERF_COUNT_SW_PAGE_FAULTS,
                                 .sample_period = 1,
                                 .sample_type = FIELDS,
                                 .disabled = 1,
                                 .exclude_kernel = 1}}}};

static void open_or_skip(void)
{
    struct mt_obstacle obstacle;
    mt_channel_close(&channel);
    if (!mt_channel_open(&channel, &faults, 0, &obstacle))
        skip();
}

/* Touches fresh pages, and returns how many samples name them, checking that they come in order. */
static size_t fault_and_read(size_t pages)
{
    size_t page = (size_t)getpagesize(), seen = 0;
    uint8_t *memory = mt_pages_get(pages * page);
    mt_channel_switch(&channel, true);
    for (size_t i = 0; i < pages; i++)
        ((volatile uint8_t *)memory)[i * page + i % 64] = 1;
    mt_channel_switch(&channel, false);
    for (struct mt_load_sample sample;
         mt_read_samples(&channel.ring, NULL, &faults, 0, &sample, 1);)
        if (sample.address - (uintptr_t)memory < pages * page) {
            assert_int_equal(sample.address, (uintptr_t)memory + seen * page + seen % 64);
            seen++;
        }
    mt_pages_put(memory, pages * page);
    return seen;
}

TEST(samples_keep_their_addresses_as_the_ring_wraps)
{
    open_or_skip();
    for (size_t total = 0; total < channel.ring.data_size / 8; total += 30)
        assert_int_equal(fault_and_read(30), 30);
    assert_true(channel.ring.page->data_head > 4 * channel.ring.data_size);
    assert_int_equal(channel.ring.losses.records, 0);
}

TEST(what_a_full_ring_loses_is_counted)
{
    open_or_skip();
    size_t pages = 400, seen = fault_and_read(pages);
    if (seen == pages) /* the ring is one page, and pages are large here */
        skip();
    assert_int_equal(fault_and_read(1), 1); /* the kernel tells of a loss with the next record */
    assert_true(channel.ring.losses.records >= pages - seen);
}

static struct perf_event_mmap_page header;
static uint8_t data[256], aux[64];

static struct mt_ring fake_ring(void)
{
    header = (struct perf_event_mmap_page){.data_head = 248, .data_tail = 248};
    return (struct mt_ring){&header, data, aux, sizeof data, sizeof aux, {0}};
}

static void put(uint32_t type, uint16_t mode, const uint64_t words[static 4])
{
    uint8_t record[sizeof(struct perf_event_header) + 4 * sizeof *words];
    struct perf_event_header start = {type, mode, sizeof record};
    memcpy(record, &start, sizeof start);
    memcpy(record + sizeof start, words, 4 * sizeof *words);
    for (size_t i = 0; i < sizeof record; i++)
        data[header.data_head++ % sizeof data] = record[i];
}

TEST(throttling_and_aux_gaps_are_counted)
{
    struct mt_ring ring = fake_ring();
    struct mt_record record;
    put(PERF_RECORD_THROTTLE, 0, (uint64_t[4]){0});
    put(PERF_RECORD_AUX, 0, (uint64_t[4]){0, 64, PERF_AUX_FLAG_TRUNCATED});
    put(PERF_RECORD_AUX, 0, (uint64_t[4]){64, 64, 0});
    put(PERF_RECORD_LOST_SAMPLES, 0, (uint64_t[4]){7});
    assert_false(mt_ring_next_sample(&ring, &record));
    assert_memory_equal(&ring.losses, (&(struct mt_ring_losses){7, 1, 1}), sizeof ring.losses);
}

TEST(a_damaged_header_empties_the_ring)
{
    struct mt_ring ring = fake_ring();
    struct mt_record record;
    memset(data, 0, sizeof data);
    header.data_head += 64;
    assert_false(mt_ring_next_sample(&ring, &record));
    assert_int_equal(header.data_tail, header.data_head);
    assert_int_equal(ring.losses.records, 1);
}

TEST(the_aux_area_wraps)
{
    struct mt_ring ring = fake_ring();
    uint8_t taken[24];
    for (int round = 0; round < 10; round++) {
        for (size_t i = 0; i < sizeof taken; i++, header.aux_head++)
            aux[header.aux_head % sizeof aux] = (uint8_t)header.aux_head;
        assert_int_equal(mt_ring_aux_waiting(&ring), sizeof taken);
        mt_ring_aux_take(&ring, taken, sizeof taken);
        for (size_t i = 0; i < sizeof taken; i++)
            assert_int_equal(taken[i], round * sizeof taken + i);
    }
}

TEST(ibs_keeps_only_the_users_stores_and_slow_loads)
{
    struct mt_plan plan = faults;
    struct mt_ring ring = fake_ring();
    struct mt_load_sample samples[5];
    uint64_t load = PERF_MEM_S(OP, LOAD), store = PERF_MEM_S(OP, STORE);
    plan.mechanism = MT_MECHANISM_IBS;
    plan.threshold = 10;
    put(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, (uint64_t[]){1, 64, 99, load});
    put(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, (uint64_t[]){2, 64, 9, load});
    put(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, (uint64_t[]){3, 64, 10, load});
    put(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, (uint64_t[]){4, 0, 0, PERF_MEM_S(OP, NA)});
    put(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, (uint64_t[]){5, 64, 0, store});
    assert_int_equal(mt_read_samples(&ring, NULL, &plan, 0, samples, 5), 2);
    assert_int_equal(samples[0].ip, 3);
    assert_int_equal(samples[1].ip, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_keep_their_addresses_as_the_ring_wraps),
        cmocka_unit_test(what_a_full_ring_loses_is_counted),
        cmocka_unit_test(throttling_and_aux_gaps_are_counted),
        cmocka_unit_test(a_damaged_header_empties_the_ring),
        cmocka_unit_test(the_aux_area_wraps),
        cmocka_unit_test(ibs_keeps_only_the_users_stores_and_slow_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
