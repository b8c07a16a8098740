/* What the recorder writes, the reader gives back: thread by thread, in order. */
#include "base/random.h"
#include "base/settings.h"
#include "output/trace/recorder.h"
#include "tools/trace/trace.h"
#include "unit.h"

#include <stdlib.h>
#include <unistd.h>

enum { THREADS = 3, SITES = 50, LONGEST_BATCH = 2500, BATCHES = 40 };

/* Folds accesses into one number for each thread. */
struct digest {
    uint64_t sums[THREADS], count;
};

static void fold(struct digest *digest, uint32_t tid, uint64_t address, uint64_t pc, bool opens)
{
    uint64_t *sum = &digest->sums[tid - 1];
    *sum = mt_hash(mt_hash(*sum + address) + 2 * pc + (opens || !*sum));
    digest->count++;
}

static void fold_read(const struct mt_access *access, void *digest)
{
    fold(digest, access->tid, access->address, access->site->pc, access->opens_sample);
}

static struct digest record(const char *path, uint64_t random)
{
    static struct mt_recorder recorder;
    struct mt_site sites[SITES + 1];
    mt_entry entries[LONGEST_BATCH];
    struct digest digest = {0};
    for (size_t i = 0; i <= SITES; i++)
        sites[i] = (struct mt_site){.pc = 4096 + i, .size = 8, .load = true};
    mt_recorder_start(&recorder, path);
    for (int batch = 0; batch < BATCHES; batch++) {
        struct mt_thread thread = {.index = mt_random(&random) % THREADS};
        size_t count = 1 + mt_random(&random) % LONGEST_BATCH;
        bool opens = mt_random(&random) % 2;
        thread.tid = (int)thread.index + 1;
        for (size_t i = 0; i < count; i++) {
            uint32_t site = 1 + mt_random(&random) % SITES;
            entries[i] = mt_entry_make(mt_random(&random), site);
            fold(&digest, thread.tid, mt_entry_address(entries[i]), sites[site].pc, opens && !i);
        }
        mt_recorder_add(&recorder, &thread, &(struct mt_accesses){entries, count, .sites = sites},
                        opens);
        mt_recorder_add_single(&recorder, 0, 1, &(struct mt_sample){.data_source = 2}, sites,
                               (struct mt_label){0});
    }
    assert_true(mt_recorder_finish(&recorder));
    return digest;
}

/* False if the file is refused. */
static bool read_back(const char *path, bool singles, struct digest *digest)
{
    struct mt_trace trace;
    *digest = (struct digest){0};
    bool readable = mt_trace_open(&trace, fopen(path, "r"), path);
    trace.singles = singles;
    readable = readable && mt_trace_scan(&trace, "", fold_read, digest);
    mt_trace_close(&trace);
    return readable;
}

TEST(interleaved_threads_come_back_whole_and_a_cut_file_gives_its_start)
{
    char folder[] = "/tmp/memtrace-test-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/trace", folder);
    mt_settings_load(false);
    for (uint64_t seed = 0; seed < 5; seed++) {
        struct digest written = record(path, seed), read;
        assert_true(read_back(path, false, &read));
        assert_memory_equal(&read, &written, sizeof read);
        assert_true(read_back(path, true, &read));
        assert_int_equal(read.count, BATCHES);
        assert_int_equal(truncate(path, (off_t)(written.count * 8 + seed)), 0);
        assert_true(read_back(path, false, &read));
        assert_in_range(read.count, written.count / 3, written.count / 2);
        unlink(path);
    }
    rmdir(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interleaved_threads_come_back_whole_and_a_cut_file_gives_its_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
