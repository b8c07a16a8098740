/* Which source of memory accesses this rank uses, and how hardware joins the software sampler. */
#ifndef MT_SAMPLING_SOURCE_H
#define MT_SAMPLING_SOURCE_H

#include "base/settings.h"
#include "runtime/session/accesses.h"
#include "runtime/session/thread.h"

/* The source asked for, if it works here. Otherwise one warning gives the cause and the remedy, and
 * it is soft, or none in a build without the tracer. Decided at the first call in a session. */
enum mt_source mt_source_in_use(void);

/* The most accesses that a transport is sure to hold between two calls of `fetch`. */
enum { MT_TRANSPORT_BATCH = 8192 };

/* The way in which addresses get from the tracer's code to the analysis, when the code executes
 * `ptwrite` for each in place of a store. Signal-safe, and called on the traced thread. */
struct mt_transport {
    bool (*open)(struct mt_thread *thread); /* before each window; false: use stores for it */
    void (*close)(struct mt_thread *thread);
    /* Writes the entries of up to `most` accesses made since the last call, and returns how many.
     * site_at gives the site of the ptwrite at `ip`, or 0. Sets *gap if some were lost, which ends
     * the window after the entries returned. */
    size_t (*fetch)(struct mt_thread *thread, mt_entry *entries, size_t most,
                    uint32_t (*site_at)(struct mt_thread *thread, uintptr_t ip), bool *gap);
};

/* The transport of the source in use; NULL for plain stores. */
const struct mt_transport *mt_source_transport(void);

/* Readies the transport, if there is one, for a window that opens before every module has had its
 * thread_start. Not signal-safe. */
void mt_source_prepare(struct mt_thread *thread);

/* Offers the software sampler a hardware sample, which stands for `accesses` accesses, to watch for
 * its reuse. Signal-safe; call it on the sampled thread from a `signal` hook. */
void mt_source_offer_watch(struct mt_thread *thread, uintptr_t pc, uintptr_t address,
                           double accesses);

#endif
