/* Runs one thread's own code from a cache, for a window, counting or recording its accesses. The
 * application cannot tell: its stack holds native addresses, and every signal sees a native
 * context. Whatever cannot be followed safely ends the window. Call these on the traced thread,
 * with signals blocked; they are signal-safe, and the client is called in the same way. */
#ifndef MT_ARCH_X86_64_TRACER_TRACER_H
#define MT_ARCH_X86_64_TRACER_TRACER_H

#include "arch/x86_64/tracer/client.h"
#include "runtime/session/accesses.h"

#include <ucontext.h>

struct mt_tracer;

/* Returns 0 or an errno value: ENOTSUP if this thread can never be traced. */
int mt_tracer_open(struct mt_tracer **tracer, struct mt_thread *thread,
                   const struct mt_trace_client *client, uint32_t code_size);

/* Opens a window, which starts at mt_tracer_release or, inside mt_thread_enter, on leaving. */
void mt_tracer_begin(struct mt_tracer *tracer);
/* Ends the window, if there is one. The thread must not be in the cache. */
void mt_tracer_end(struct mt_tracer *tracer);
bool mt_tracer_active(const struct mt_tracer *tracer);

/* Call this before any signal is handled. It makes the context the application's own. */
void mt_tracer_capture(struct mt_tracer *tracer, ucontext_t *context);
/* Call this after the handler. It points the context into the cache again, if a window is open. */
void mt_tracer_release(struct mt_tracer *tracer, ucontext_t *context);

const struct mt_trace_meter *mt_tracer_meter(const struct mt_tracer *tracer);

/* The meter's `own`, and while the client is being called, the time of this call too. */
uint64_t mt_tracer_own(const struct mt_tracer *tracer);

/* The tracer also counts how often each basic block runs (blocks.h). This says that every pass
 * which code of that mode has counted since the last call stands for `weight` passes of the run.
 * `group` is the window's, below MT_REPLICATES. */
void mt_tracer_weigh_blocks(struct mt_tracer *tracer, enum mt_trace_mode mode, double weight,
                            unsigned group);
/* Call this just before the recorded blocks get a window's weight. It says for how much of the
 * thread's time they will then stand, so that the report can tell each loop's speed. */
void mt_tracer_time_blocks(struct mt_tracer *tracer, double seconds, unsigned group);
void mt_tracer_forget_blocks(struct mt_tracer *tracer);

/* Adds the blocks and the CPU's model to the profile. Any thread may call it. */
void mt_tracer_export_blocks(const struct mt_tracer *tracer, struct mt_profile *profile);

/* From any thread, after mt_loadmap_generation has changed. */
void mt_tracer_code_changed(struct mt_tracer *tracer);

#endif
