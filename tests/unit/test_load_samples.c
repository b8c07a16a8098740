/* Decoding of load samples. PEBS has a real recording; for SPE, records written here from the
 * architecture's packet formats stand in. */
#include "recordings.h"

#include "base/random.h"
#include "sampling/hardware/history.h"
#include "sampling/hardware/spe.h"

/* A line is "[CPU] SECONDS.NANOSECONDS: ADDRESS SOURCE |OP LOAD|LVL LEVEL ... LATENCY IP". */
static void assert_as_printed(const struct mt_load_sample *sample, char *line)
{
    char *rest, level[32];
    assert_int_equal(sample->cpu, strtoul(line + 1, &rest, 10));
    uint64_t seconds = strtoull(rest + 1, &rest, 10);
    assert_int_equal(sample->time_ns, seconds * 1000000000 + strtoull(rest + 1, &rest, 10));
    assert_int_equal(sample->address, strtoull(rest + 1, &rest, 16));
    assert_int_equal(sample->data_source, strtoull(rest, &rest, 16));
    snprintf(level, sizeof level, "|LVL %s", mt_level_name(mt_level_of(sample->data_source)));
    assert_non_null(strstr(rest, level));
    rest = strpbrk(strrchr(rest, '|'), "0123456789");
    assert_int_equal(sample->latency, strtoul(rest, &rest, 10));
    assert_int_equal(sample->ip, strtoull(rest, NULL, 16));
    assert_int_equal(sample->user, sample->ip >> 63 == 0);
}

static int by_time(const void *a, const void *b)
{
    return ((const struct mt_load_sample *)a)->time_ns < ((const struct mt_load_sample *)b)->time_ns
               ? -1
               : 1;
}

TEST(recorded_pebs_samples_decode_as_perf_script_prints_them)
{
    enum { RECORDED = 14 };
    struct recording file = open_recording("quipper/perf.data.weight_struct");
    uint64_t fields = word_at(&file, word_at(&file, PERF_ATTRIBUTES_AT) +
                                         offsetof(struct perf_event_attr, sample_type));
    struct mt_load_sample samples[RECORDED];
    size_t count = 0;
    for (size_t at = 0; (at = next_perf_record(&file, at, PERF_RECORD_SAMPLE)); count++) {
        struct mt_record record;
        memcpy(&record, file.bytes + at, sizeof record);
        assert_true(count < RECORDED && mt_sample_parse(&record, fields, &samples[count]));
    }
    assert_int_equal(count, RECORDED);
    qsort(samples, count, sizeof *samples, by_time);

    if (system("perf --version >/dev/null 2>&1") != 0)
        skip();
    char line[512];
    setenv("RECORDING", file.path, true);
    FILE *oracle = popen(
        "perf script -f --ns -F cpu,time,addr,data_src,weight,ip -i \"$RECORDING\" 2>/dev/null",
        "r");
    for (size_t i = 0; i < count; i++) {
        assert_non_null(fgets(line, sizeof line, oracle));
        assert_as_printed(&samples[i], line);
    }
    assert_int_equal(pclose(oracle), 0);
}

TEST(a_short_record_or_a_field_of_varying_length_is_refused)
{
    struct mt_record record = {.header.size = 16};
    struct mt_load_sample sample;
    assert_true(mt_sample_parse(&record, PERF_SAMPLE_IP, &sample));
    assert_false(mt_sample_parse(&record, PERF_SAMPLE_IP | PERF_SAMPLE_ADDR, &sample));
    assert_false(mt_sample_parse(&record, PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN, &sample));
}

TEST(levels_are_read_from_the_old_and_the_new_encoding)
{
    uint64_t hit = PERF_MEM_S(LVL, HIT), miss = PERF_MEM_S(LVL, MISS);
    uint64_t remote = PERF_MEM_S(REMOTE, REMOTE);
    assert_int_equal(mt_level_of(hit | PERF_MEM_S(LVL, LOC_RAM)), MT_LEVEL_LOCAL_RAM);
    assert_int_equal(mt_level_of(hit | PERF_MEM_S(LVL, REM_RAM2)), MT_LEVEL_REMOTE_RAM);
    assert_int_equal(mt_level_of(hit | PERF_MEM_S(LVLNUM, RAM) | remote), MT_LEVEL_REMOTE_RAM);
    assert_int_equal(mt_level_of(hit | PERF_MEM_S(LVLNUM, L3) | remote), MT_LEVEL_REMOTE_CACHE);
    assert_int_equal(mt_level_of(miss | PERF_MEM_S(LVL, L1)), MT_LEVEL_PAST_L1);
    assert_int_equal(mt_level_of(miss | PERF_MEM_S(LVL, L3)), MT_LEVEL_PAST_L3);
    assert_int_equal(mt_level_of(PERF_MEM_S(LVL, NA) | PERF_MEM_S(LVLNUM, NA)), MT_LEVEL_UNKNOWN);
}

/* The values that Linux's arch/x86/events gives for some of the hardware's codes. */
TEST(levels_are_right_where_the_two_encodings_differ)
{
    uint64_t hit = PERF_MEM_S(LVL, HIT), remote = PERF_MEM_S(REMOTE, REMOTE);
    uint64_t near = PERF_MEM_S(LVL, REM_CCE1), any_cache = PERF_MEM_S(LVLNUM, ANY_CACHE);
    uint64_t same_node = UINT64_C(1) << 43, other_node = UINT64_C(2) << 43;
    uint64_t broadwell_0b = hit | PERF_MEM_S(LVL, REM_RAM1) | remote | PERF_MEM_S(LVLNUM, L3);
    uint64_t broadwell_08 = hit | near | remote | PERF_MEM_S(LVLNUM, L3);
    uint64_t zen3_local_cache = hit | PERF_MEM_S(LVL, L3) | near;
    assert_int_equal(mt_level_of(broadwell_0b), MT_LEVEL_REMOTE_RAM);
    assert_int_equal(mt_level_of(broadwell_08), MT_LEVEL_REMOTE_CACHE);
    assert_int_equal(mt_level_of(zen3_local_cache), MT_LEVEL_L3);
    assert_int_equal(mt_level_of(zen3_local_cache | any_cache | same_node), MT_LEVEL_L3);
    assert_int_equal(mt_level_of(hit | near | any_cache | remote | same_node),
                     MT_LEVEL_OTHER_CACHE);
    assert_int_equal(mt_level_of(hit | any_cache | remote | other_node), MT_LEVEL_REMOTE_CACHE);
    assert_int_equal(mt_level_of(hit | PERF_MEM_S(LVLNUM, PMEM) | remote), MT_LEVEL_EXTENSION);
}

// clang-format off
static const uint8_t spe_records[] = {
    0xb0, 0x10, 0x32, 0x54, 0, 0, 0, 0, 0x80, /* a user's instruction */
    0x49, 0,                                  /* a load */
    0x52, 0x1e, 0x03,                         /* which missed the last level */
    0x98, 0x2c, 0x01,                         /* in 300 cycles */
    0x21, 0x98, 0x01, 0x01,                   /* a counter with a high index */
    0xb2, 0x01, 0x10, 0, 0, 0, 0, 0, 0x0a,    /* at a tagged address */
    0x43, 0x0e,                               /* from DRAM */
    0x71, 1, 1, 1, 1, 1, 1, 1, 1,             /* a timestamp ends the record */
    0, 0, 0,
    0xb0, 0x20, 0, 0, 0, 0, 0, 0, 0x80, 0x4a, 0, 0x01, /* a branch */
    0xb0, 0x30, 0, 0, 0, 0, 0, 0, 0xa0, 0x49, 1,       /* the kernel's store */
    0x42, 0x06, 0xb2, 0x40, 0, 0, 0, 0, 0, 0, 0, 0x01, /* which hit L1 */
};
// clang-format on

static size_t decode_spe(struct mt_spe_decoder *decoder, bool arm_data_sources,
                         struct mt_load_sample samples[static 3])
{
    size_t count = 0;
    for (size_t i = 0; i < sizeof spe_records && count < 3; i++)
        count += mt_spe_feed(decoder, spe_records[i], arm_data_sources, &samples[count]);
    return count;
}

TEST(spe_records_become_samples)
{
    struct mt_spe_decoder decoder = {0};
    struct mt_load_sample samples[3];
    assert_int_equal(decode_spe(&decoder, true, samples), 2);
    assert_int_equal(samples[0].ip, 0x543210);
    assert_int_equal(samples[0].address, 0x1001);
    assert_int_equal(samples[0].latency, 300);
    assert_int_equal(mt_level_of(samples[0].data_source), MT_LEVEL_LOCAL_RAM);
    assert_true(samples[0].user && mt_sample_is(&samples[0], PERF_MEM_OP_LOAD));
    assert_true(!samples[1].user && mt_sample_is(&samples[1], PERF_MEM_OP_STORE));
    assert_int_equal(mt_level_of(samples[1].data_source), MT_LEVEL_L1);

    decode_spe(&decoder, false, samples);
    assert_int_equal(mt_level_of(samples[0].data_source), MT_LEVEL_PAST_L3);
}

TEST(spe_decoding_recovers_from_any_bytes_after_padding_and_an_end)
{
    struct mt_load_sample samples[3];
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct mt_spe_decoder decoder = {0};
        uint64_t random = seed;
        for (int i = 0; i < 100; i++)
            mt_spe_feed(&decoder, i < 90 ? (uint8_t)mt_random(&random) : i == 99, true, samples);
        assert_int_equal(decode_spe(&decoder, true, samples), 2);
        assert_int_equal(samples[0].address, 0x1001);
    }
}

TEST(a_late_sample_gets_the_regions_of_its_time_or_none)
{
    static struct mt_history history;
    for (uint32_t step = 1; step <= 3 * MT_HISTORY_LENGTH; step++)
        mt_history_add(&history, 10 * step, step);
    uint32_t last = 3 * MT_HISTORY_LENGTH, context = 7;
    assert_true(mt_history_find(&history, 10 * last + 1, &context) && context == 7);
    assert_true(mt_history_find(&history, 10 * last - 15, &context) && context == last - 1);
    assert_false(mt_history_find(&history, 5, &context));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recorded_pebs_samples_decode_as_perf_script_prints_them),
        cmocka_unit_test(a_short_record_or_a_field_of_varying_length_is_refused),
        cmocka_unit_test(levels_are_right_where_the_two_encodings_differ),
        cmocka_unit_test(levels_are_read_from_the_old_and_the_new_encoding),
        cmocka_unit_test(spe_records_become_samples),
        cmocka_unit_test(spe_decoding_recovers_from_any_bytes_after_padding_and_an_end),
        cmocka_unit_test(a_late_sample_gets_the_regions_of_its_time_or_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
