/* The sources pt-load and pt-time: the tracer's addresses travel through Intel PT. The event is on
 * only during windows, so regions and MPI_Pcontrol apply as they do to the software source. */
#include "runtime/session/notes.h"
#include "runtime/session/session.h"
#include "sampling/hardware/channel.h"
#include "sampling/hardware/modules.h"
#include "sampling/hardware/ptw.h"
#include "sampling/source.h"

#include <unistd.h>

struct pt_thread {
    struct mt_channel channel;
    int owner; /* the process that opened it, or tried to: a forked child inherits no mapping */
    uint64_t gaps, empty_windows;
    bool in_window, window_empty, thread_ending;
    struct mt_ptw_decoder decoder;
};

static _Atomic uint64_t windows_by_stores;

/* libipt allocates its decoder, which must not happen in a window. */
void mt_pt_prepare(struct mt_thread *thread)
{
    struct pt_thread *pt =
        mt_source_uses_pt() ? mt_thread_slot(thread, MT_SLOT_PT, sizeof *pt) : NULL;
    if (pt && !pt->decoder.packets)
        mt_ptw_init(&pt->decoder);
}

/* If a window is still open, the sampler has yet to hear of the thread's end and fetch the rest. */
static void thread_stop(struct mt_thread *thread)
{
    struct pt_thread *pt = thread->slots[MT_SLOT_PT];
    if (!pt || pt->owner != getpid())
        return;
    pt->thread_ending = pt->in_window;
    if (pt->in_window)
        return;
    mt_channel_close(&pt->channel);
    pt->owner = 0;
}

static bool have_channel(struct pt_thread *pt)
{
    struct mt_obstacle obstacle;
    if (pt->owner == getpid())
        return pt->channel.event.fd;
    pt->owner = getpid();
    pt->channel = (struct mt_channel){0};
    mt_ptw_restart(&pt->decoder);
    if (mt_channel_open(&pt->channel, &mt_source_plan, 0, &obstacle))
        return true;
    mt_warn_job("a thread runs without Intel PT: %s; %s", obstacle.cause, obstacle.remedy);
    return false;
}

static bool open_window(struct mt_thread *thread)
{
    struct pt_thread *pt = thread->slots[MT_SLOT_PT];
    if (!pt || !pt->decoder.packets || !have_channel(pt) ||
        !mt_channel_switch(&pt->channel, true)) {
        windows_by_stores++;
        return false;
    }
    pt->in_window = pt->window_empty = true;
    return true;
}

/* Stops the trace, so that all of it is published. If the kernel lost some, there is no telling
 * where, so it drops what waits and returns false. */
static bool stop_trace(struct pt_thread *pt)
{
    struct mt_ring *ring = &pt->channel.ring;
    struct mt_ring_losses before = ring->losses;
    struct mt_record record;
    mt_channel_switch(&pt->channel, false);
    while (mt_ring_next_sample(ring, &record))
        ;
    if (ring->losses.aux_gaps == before.aux_gaps && ring->losses.records == before.records)
        return true;
    mt_ring_aux_take(ring, NULL, mt_ring_aux_waiting(ring));
    mt_ptw_restart(&pt->decoder);
    return false;
}

static enum mt_ptw_result next_write(struct pt_thread *pt, struct mt_ptwrite *write)
{
    for (;;) {
        enum mt_ptw_result result = mt_ptw_next(&pt->decoder, write);
        if (result != MT_PTW_EMPTY)
            return result;
        size_t size = MT_MIN(mt_ring_aux_waiting(&pt->channel.ring), (size_t)MT_PTW_PIECE);
        if (!size)
            return MT_PTW_EMPTY;
        mt_ring_aux_take(&pt->channel.ring, mt_ptw_room(&pt->decoder, size), size);
    }
}

static size_t fetch(struct mt_thread *thread, mt_entry *entries, size_t most,
                    uint32_t (*site_at)(struct mt_thread *thread, uintptr_t ip), bool *gap)
{
    struct pt_thread *pt = thread->slots[MT_SLOT_PT];
    enum mt_ptw_result result = stop_trace(pt) ? MT_PTW_WRITE : MT_PTW_GAP;
    size_t count = 0;
    while (result == MT_PTW_WRITE && count < most) {
        struct mt_ptwrite write;
        result = next_write(pt, &write);
        /* The application may execute ptwrite for its own ends. */
        uint32_t site = result == MT_PTW_WRITE ? site_at(thread, write.ip) : 0;
        if (site)
            entries[count++] = mt_entry_make(write.value, site);
    }
    *gap = result == MT_PTW_GAP || !mt_channel_switch(&pt->channel, true);
    pt->gaps += *gap;
    pt->window_empty &= !count && !*gap;
    return count;
}

/* What is left is decoded, not skipped: the next window's packets may build on its addresses. */
static void close_window(struct mt_thread *thread)
{
    struct pt_thread *pt = thread->slots[MT_SLOT_PT];
    struct mt_ptwrite unused;
    stop_trace(pt);
    while (next_write(pt, &unused) != MT_PTW_EMPTY)
        ;
    pt->empty_windows += pt->window_empty;
    pt->in_window = false;
    if (pt->thread_ending)
        thread_stop(thread);
}

const struct mt_transport mt_pt_transport = {open_window, close_window, fetch};

static void reset(void)
{
    windows_by_stores = 0;
    MT_EACH_THREAD(thread) {
        struct pt_thread *pt = thread->slots[MT_SLOT_PT];
        if (pt)
            pt->gaps = pt->empty_windows = 0;
    }
}

static void collect(struct mt_profile *profile)
{
    uint64_t gaps = 0, empty_windows = 0;
    MT_EACH_THREAD(thread) {
        const struct pt_thread *pt = thread->slots[MT_SLOT_PT];
        gaps += pt ? pt->gaps : 0;
        empty_windows += pt ? pt->empty_windows : 0;
    }
    mt_note_add(profile, gaps, "a window ended early because Intel PT lost packets");
    mt_note_add(profile, empty_windows,
                "Intel PT recorded nothing in a window; another tool may be using it");
    mt_note_add(profile, windows_by_stores,
                "a window was recorded in software, on a thread without Intel PT");
}

MT_MODULE(pt) = {
    .thread_start = mt_pt_prepare, .thread_stop = thread_stop, .reset = reset, .collect = collect};
