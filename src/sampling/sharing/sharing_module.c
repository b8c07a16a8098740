/* MEMTRACE_SHARING (docs/internals/sharing.md). Each thread's windows feed three methods: the
 * directory, for lines that threads use at the same time; probes, for lines that pass between them
 * more slowly; and the merged stream, for reuse in a cache that they share. */
#include "base/clock.h"
#include "base/file.h"
#include "base/format.h"
#include "base/pages.h"
#include "base/settings.h"
#include "model/sharing/directory.h"
#include "model/sharing/merged.h"
#include "runtime/objects/objects.h"
#include "runtime/session/notes.h"
#include "runtime/session/session.h"
#include "sampling/sharing/coverage.h"
#include "sampling/sharing/export.h"
#include "sampling/sharing/probe.h"

#include <sched.h>

enum { MOST_CACHE_INDICES = 8 };

struct sharer {
    struct mt_prober prober;
    struct mt_merged_source source;
    struct mt_coverage coverage;
    bool joined;
    bool wants_stretch; /* only a window's first stretch is posted, but all in the exact mode */
    unsigned generation;
    uint64_t random;
    struct mt_stretch stretch;
};

static struct mt_directory *_Atomic directory; /* NULL unless sharing is measured */
static struct mt_merged merged;
static _Atomic unsigned sharers; /* thread records that have had a window */

static void tally_meeting(struct mt_thread *thread, struct mt_tally *tally, uintptr_t address,
                          const struct mt_meeting *meeting)
{
    for (size_t i = 0; i < meeting->count; i++) {
        const struct mt_clash *clash = &meeting->clashes[i];
        if (clash->is_false && !mt_settings.invalidation_by_line)
            continue;
        struct mt_parties parties = {clash->victim, clash->writer,
                                     mt_object_find(thread, address).object, clash->is_false};
        mt_tally_clashes(tally, &(struct mt_clashes){parties, 1, clash->invalidations,
                                                     clash->invalidations > 0});
    }
}

static bool comes_back(const struct mt_visit *visit, const mt_entry *later, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (mt_same_line(later[i], visit->address))
            return true;
    return false;
}

/* `later` are the accesses that the thread has made since the stretch. */
static void post_stretch(struct mt_thread *thread, struct sharer *sharer, const mt_entry *later,
                         size_t later_count)
{
    struct mt_tally *tally = &sharer->prober.tally;
    struct mt_posting posting = {.thread = thread->index, .time_ns = mt_clock_ns()};
    const struct mt_visit *chosen = NULL;
    for (size_t i = 0, eligible = 0; i < sharer->stretch.count; i++) {
        const struct mt_visit *visit = &sharer->stretch.visits[i];
        posting.weight = mt_posting_weight(&sharer->stretch, visit, posting.time_ns);
        if (!posting.weight)
            continue;
        posting.visit = *visit;
        struct mt_meeting meeting = mt_directory_post(directory, &posting);
        tally_meeting(thread, tally, visit->address, &meeting);
        if (meeting.abreast)
            continue;
        mt_tally_exposure(tally, &(struct mt_exposure){visit->place, .visits = posting.weight});
        eligible += posting.weight;
        if (mt_random(&sharer->random) % eligible < posting.weight)
            chosen = visit;
    }
    if (chosen && mt_probe_due(posting.time_ns))
        mt_probe_begin(thread, chosen, comes_back(chosen, later, later_count));
    mt_stretch_clear(&sharer->stretch);
    sharer->wants_stretch = merged.exact;
}

/* A loop's accesses come from a few sites, so a small cache spares most look-ups. */
static void count_exposure(struct mt_tally *tally, const mt_entry *entries, size_t count,
                           const struct mt_site *sites)
{
    struct mt_exposure recent[64] = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t site = mt_entry_site(entries[i]);
        struct mt_exposure *exposure = &recent[site % MT_LENGTH(recent)];
        if (exposure->place != sites[site].place) {
            if (exposure->in_stretches > 0)
                mt_tally_exposure(tally, exposure);
            *exposure = (struct mt_exposure){.place = sites[site].place};
        }
        exposure->in_stretches++;
    }
    for (size_t i = 0; i < MT_LENGTH(recent); i++)
        if (recent[i].in_stretches > 0)
            mt_tally_exposure(tally, &recent[i]);
}

static void add_to_stretches(struct mt_thread *thread, struct sharer *sharer,
                             const struct mt_accesses *batch)
{
    sharer->wants_stretch |= batch->position == 0 || merged.exact;
    for (size_t done = 0; done < batch->count && sharer->wants_stretch;) {
        const mt_entry *entries = batch->entries + done;
        size_t taken = mt_stretch_add(&sharer->stretch, entries, batch->count - done, batch->sites);
        count_exposure(&sharer->prober.tally, entries, taken, batch->sites);
        done += taken;
        if (mt_stretch_complete(&sharer->stretch))
            post_stretch(thread, sharer, entries + taken, batch->count - done);
    }
}

static struct sharer *sharer_of(struct mt_thread *thread)
{
    struct sharer *sharer = mt_thread_slot(thread, MT_SLOT_SHARING, sizeof *sharer);
    if (!sharer || (sharer->joined && sharer->generation == mt_session.generation))
        return sharer;
    mt_tally_clear(&sharer->prober.tally);
    mt_stretch_clear(&sharer->stretch);
    sharers += !sharer->joined;
    sharer->generation = mt_session.generation;
    sharer->random = thread->index;
    sharer->joined = true;
    return sharer;
}

static void accesses(struct mt_thread *thread, const struct mt_accesses *batch)
{
    struct sharer *sharer = directory ? sharer_of(thread) : NULL;
    if (!sharer)
        return;
    sharer->prober.tally.accesses += batch->count;
    if (sharers > 1)
        add_to_stretches(thread, sharer, batch);
    if (!mt_settings.shared_caches || (sharers < 2 && !merged.exact))
        return;
    struct mt_merged_batch accesses = {batch->entries, batch->count, batch->sites,
                                       batch->position == 0};
    mt_merged_add(&merged, &sharer->source, &accesses, &sharer->prober.tally);
    if (!merged.exact)
        mt_coverage_advance(&sharer->coverage, sharer->source.counted);
}

static void window_end(struct mt_thread *thread)
{
    struct sharer *sharer = thread->slots[MT_SLOT_SHARING];
    if (!sharer)
        return;
    mt_coverage_end(&sharer->coverage, &sharer->prober.tally);
    if (sharer->stretch.count)
        post_stretch(thread, sharer, NULL, 0);
}

static void withdraw_probes(void)
{
    MT_EACH_THREAD(thread)
        mt_probe_withdraw(thread);
}

static void collecting(bool on)
{
    if (!on)
        withdraw_probes();
}

static void start(void)
{
    mt_probe_forget();
    if (!mt_settings.sharing)
        return;
    merged.exact = mt_settings.period == 0;
    if (!directory)
        directory = mt_pages_get(sizeof *directory);
    if (!directory)
        mt_warn_job("sharing is not measured: out of memory");
}

/* The CPUs that share the last cache of the one that this thread is on, as the kernel lists them.
 */
static mt_text last_cache(struct mt_profile *profile)
{
    char path[96], cpus[256] = "", text[256];
    int cpu = sched_getcpu();
    for (int index = 0; index < MOST_CACHE_INDICES; index++) {
        mt_format(path, sizeof path, "/sys/devices/system/cpu/cpu%d/cache/index%d/shared_cpu_list",
                  cpu, index);
        if (mt_file_read_line(path, text, sizeof text) == 0)
            mt_format(cpus, sizeof cpus, "%s", text);
    }
    return mt_profile_text(profile, cpus);
}

static void add_tenant(struct mt_profile *profile, double threads)
{
    struct mt_tenant_row tenant = {.rank = (uint64_t)mt_session.identity.rank,
                                   .cache = last_cache(profile),
                                   .threads = threads};
    MT_EACH_ROW(row, profile, memory)
        mt_locality_add(&tenant.locality, &row->locality);
    mt_profile_add(profile, MT_TABLE_tenant, &tenant);
}

static void summarise(struct mt_profile *profile)
{
    if (!directory)
        return;
    struct mt_tally sum = mt_tally_empty_sum();
    double squares = 0;
    MT_EACH_THREAD(thread) {
        const struct sharer *sharer = thread->slots[MT_SLOT_SHARING];
        if (!sharer || !sharer->joined || sharer->generation != mt_session.generation)
            continue;
        mt_tally_add(&sum, &sharer->prober.tally);
        squares += (double)sharer->prober.tally.accesses * (double)sharer->prober.tally.accesses;
    }
    if (sharers > 1)
        mt_sharing_export(&sum, profile);
    /* Threads that made unequal numbers of accesses count as fewer equally busy ones. */
    if (sum.accesses && mt_settings.shared_caches)
        add_tenant(profile, (double)sum.accesses * (double)sum.accesses / squares);
    mt_note_add(profile, sum.dropped, "some sharing is missing: a thread's table was full");
    mt_tally_free(&sum);
}

MT_MODULE(sharing) = {.start = start,
                      .stop = withdraw_probes,
                      .collecting = collecting,
                      .reset = withdraw_probes,
                      .thread_stop = mt_probe_withdraw,
                      .signal = mt_probe_signal,
                      .accesses = accesses,
                      .window_end = window_end,
                      .summarise = summarise};
