/* The way in which addresses get from translated code to the tracer when that code executes
 * `ptwrite` for each of them, in place of a store to the buffer. */
#ifndef MT_ARCH_X86_64_TRACER_TRANSPORT_H
#define MT_ARCH_X86_64_TRACER_TRANSPORT_H

#include "model/entry.h"
#include "runtime/session/thread.h"

/* The most accesses that a transport is sure to hold between two calls of `fetch`. */
enum { MT_TRANSPORT_BATCH = 8192 };

/* These are signal-safe, and are called on the traced thread. */
struct mt_transport {
    bool (*open)(struct mt_thread *thread); /* before each window; false: use stores for it */
    void (*close)(struct mt_thread *thread);
    /* Writes the entries of up to `most` accesses made since the last call, and returns how many.
     * site_at gives the site of the ptwrite at `ip`, or 0. Sets *gap if some were lost, which ends
     * the window after the entries returned. */
    size_t (*fetch)(struct mt_thread *thread, mt_entry *entries, size_t most,
                    uint32_t (*site_at)(struct mt_thread *thread, uintptr_t ip), bool *gap);
};

#endif
