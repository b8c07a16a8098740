#include "sampling/sharing/probe.h"

#include "arch/context.h"
#include "base/clock.h"
#include "base/format.h"
#include "base/lock.h"
#include "base/random.h"
#include "base/settings.h"
#include "model/sharing/probed_line.h"
#include "model/sharing/survival.h"
#include "runtime/objects/objects.h"
#include "runtime/session/notes.h"
#include "runtime/session/session.h"
#include "runtime/unwind/peek.h"

enum {
    /* A probe waits from 20 ms, a few ticks, to 5 s for its owner to come back. */
    SHORTEST_WAIT_NS = 20000000,
    LONGEST_WAIT_FACTOR = 256,
    TRAP_NS = 25000, /* a trap and its signal in a virtual machine, which we cannot time */
};
/* Of MEMTRACE_OVERHEAD, for the process as a whole. */
static const double BUDGET_SHARE = 0.2;

static struct mt_lock lock;     /* over the probe and every thread's watchpoints */
static _Atomic uint64_t due_ns; /* the probe's deadline or, without one, the next one's start */
static uint64_t random_state;
static struct {
    struct mt_thread *owner; /* NULL if there is none */
    mt_place place, writers[MT_PROBED_WORDS];
    uintptr_t address; /* of the cache line */
    struct mt_probed_line line;
    uint64_t contents[MT_LINE_WORDS]; /* when the probe began */
    bool has_contents;
    uint64_t began_ns, cost_ns;
} probe;

static struct mt_prober *prober_of(const struct mt_thread *thread)
{
    return thread->slots[MT_SLOT_SHARING];
}

bool mt_probe_due(uint64_t now_ns)
{
    return now_ns >= due_ns;
}

/* Ends the probe, and sets written[i] if another thread stored to word i. The pause that follows
 * keeps probes to their share of the overhead budget. */
static void end_probe(bool written[static MT_PROBED_WORDS])
{
    uint64_t start_ns = mt_clock_ns();
    MT_EACH_THREAD(thread)
        for (size_t i = 0; prober_of(thread) && i < MT_PROBED_WORDS; i++)
            if (mt_watchpoint_disarm(&prober_of(thread)->points[i]) && thread != probe.owner)
                written[i] = true;
    uint64_t now_ns = mt_clock_ns(), cost_ns = probe.cost_ns + now_ns - start_ns;
    double share = BUDGET_SHARE * MT_MAX(mt_settings.overhead, 0.1) / 100;
    probe.owner = NULL;
    due_ns = probe.began_ns + (uint64_t)((double)cost_ns / share);
}

static void record(struct mt_thread *thread, uint64_t until_ns, struct mt_fate_count outcome)
{
    outcome.place = probe.place;
    outcome.bin = mt_survival_bin(until_ns - probe.began_ns);
    outcome.count = 1;
    mt_tally_probe(&prober_of(thread)->tally, &outcome);
}

static void give_up(struct mt_thread *thread)
{
    record(thread, mt_clock_ns(), (struct mt_fate_count){.fate = MT_FATE_GIVEN_UP});
    end_probe((bool[MT_PROBED_WORDS]){0});
}

/* The address that each thread's watchpoint `index` is on. */
static uintptr_t watched_address(size_t index)
{
    return probe.address +
           (uintptr_t)(index ? probe.line.other : probe.line.own) * MT_WATCHED_BYTES;
}

/* The kernel makes the copy, so it cannot fault, and sets off no watchpoint. */
static bool read_line(const struct mt_thread *thread, uint64_t contents[static MT_LINE_WORDS])
{
    static struct mt_peek peek;
    mt_peek_begin(&peek, thread->tid);
    return mt_peek(&peek, probe.address, contents, MT_LINE_BYTES);
}

static double false_sharing_weight(const struct mt_thread *thread)
{
    uint64_t contents[MT_LINE_WORDS];
    if (!probe.has_contents || !read_line(thread, contents))
        return 1;
    return mt_probed_line_weight(&probe.line, probe.contents, contents);
}

static void close_points(struct mt_prober *prober)
{
    for (size_t i = 0; i < MT_PROBED_WORDS; i++)
        mt_watchpoint_close(&prober->points[i]);
}

static int arm_thread(struct mt_prober *prober, int tid, enum mt_watch_kind kind)
{
    int error = 0;
    if (prober->tid != tid)
        close_points(prober);
    prober->tid = tid;
    for (size_t i = 0; tid && !error && i < MT_PROBED_WORDS; i++)
        error = mt_watchpoint_arm(&prober->points[i], tid, watched_address(i), kind);
    return error;
}

/* Returns the owner's errno value, or 0. Another thread that fails may just be ending. */
static int arm_threads(void)
{
    MT_EACH_THREAD(thread)
        if (thread != probe.owner && prober_of(thread))
            arm_thread(prober_of(thread), thread->tid, MT_WATCH_STORES);
    return arm_thread(prober_of(probe.owner), probe.owner->tid, MT_WATCH_ACCESSES);
}

/* Most probes wait briefly, so that there are many, and a few long enough for slow sharing. */
static uint64_t choose_wait(void)
{
    double draw = mt_random_unit(&random_state);
    return (uint64_t)(SHORTEST_WAIT_NS / MT_MAX(draw, 1.0 / LONGEST_WAIT_FACTOR));
}

static int begin(struct mt_thread *thread, const struct mt_visit *visit, bool returned)
{
    probe = (__typeof__(probe)){.place = visit->place, .began_ns = mt_clock_ns()};
    if (returned) {
        record(thread, probe.began_ns, (struct mt_fate_count){.fate = MT_FATE_OWN});
        return 0;
    }
    probe.owner = thread;
    probe.address = visit->address - visit->address % MT_LINE_BYTES;
    probe.line = mt_probed_line_choose(visit, &random_state);
    probe.has_contents = probe.line.untouched && read_line(thread, probe.contents);
    int error = arm_threads();
    probe.cost_ns = mt_clock_ns() - probe.began_ns;
    due_ns = probe.began_ns + choose_wait();
    if (error) {
        end_probe((bool[MT_PROBED_WORDS]){0});
        due_ns = UINT64_MAX;
    }
    return error;
}

void mt_probe_begin(struct mt_thread *thread, const struct mt_visit *visit, bool returned)
{
    int error = 0;
    mt_lock(&lock);
    if (probe.owner && mt_probe_due(mt_clock_ns()))
        give_up(thread);
    if (!probe.owner && mt_probe_due(mt_clock_ns()) && mt_session.collecting)
        error = begin(thread, visit, returned);
    mt_unlock(&lock);
    if (error)
        mt_note("watchpoints failed (%s), so only sharing within a window is seen",
                mt_error_text(error));
}

static void owner_returned(struct mt_thread *thread, size_t word, mt_place place)
{
    bool written[MT_PROBED_WORDS] = {0};
    uint64_t now_ns = mt_clock_ns();
    end_probe(written);
    size_t culprit = written[word] ? word : !word;
    struct mt_parties parties = {.victim = place,
                                 .writer = probe.writers[culprit],
                                 .is_false = !written[word] && probe.line.untouched && word == 0};
    if (!written[culprit] || (parties.is_false && !mt_settings.invalidation_by_line)) {
        record(thread, now_ns, (struct mt_fate_count){.fate = MT_FATE_OWN});
        return;
    }
    parties.object = mt_object_find(thread, watched_address(word)).object;
    record(thread, now_ns,
           (struct mt_fate_count){.fate = MT_FATE_FOREIGN,
                                  .parties = parties,
                                  .invalidations =
                                      parties.is_false ? false_sharing_weight(thread) : 1});
}

static void trapped(struct mt_thread *thread, size_t word, uintptr_t pc)
{
    /* An x86 trap comes after its instruction. */
    mt_place place = thread->depth ? 0 : mt_loadmap_place(pc - 1);
    probe.cost_ns += TRAP_NS;
    if (thread != probe.owner)
        probe.writers[word] = place;
    else if (place)
        owner_returned(thread, word, place);
    else
        give_up(thread);
}

bool mt_probe_signal(struct mt_thread *thread, const siginfo_t *info, ucontext_t *context)
{
    const struct mt_prober *prober = prober_of(thread);
    for (size_t i = 0; prober && i < MT_PROBED_WORDS; i++) {
        if (!mt_watchpoint_sent(&prober->points[i], info))
            continue;
        mt_lock(&lock);
        if (probe.owner && prober->points[i].armed)
            trapped(thread, i, mt_context_pc(context));
        mt_unlock(&lock);
        return true;
    }
    return false;
}

void mt_probe_withdraw(struct mt_thread *thread)
{
    if (!prober_of(thread))
        return;
    mt_lock(&lock);
    if (probe.owner == thread)
        end_probe((bool[MT_PROBED_WORDS]){0});
    close_points(prober_of(thread));
    mt_unlock(&lock);
}

void mt_probe_forget(void)
{
    mt_lock(&lock);
    probe.owner = NULL;
    due_ns = 0;
    mt_unlock(&lock);
}
