/* The ways between translated code and C. The gate saves the application's state, blocks signals,
 * and calls `runtime` on `stack`; that may change `registers`, and must set `target` and `jump`.
 * A signal can stop the thread anywhere else, and its context is then recovered from the marks. */
#ifndef MT_ARCH_X86_64_TRACER_GATE_H
#define MT_ARCH_X86_64_TRACER_GATE_H

#include "arch/x86_64/tracer/cache.h"

#include <ucontext.h>

/* The sizes of a jump, and of a load from the cache's data. */
enum { MT_LINK_BYTES = 5, MT_RESTORE_BYTES = 7 };

/* Whether this CPU has what the gate needs. */
bool mt_gate_supported(void);

/* Writes the gate into an empty cache. Offset 0 takes indirect branches that were not found, and
 * calling offset `resume` reaches the runtime as an exit to `resume_pc`. */
void mt_gate_write(struct mt_cache *cache, uintptr_t resume_pc);

/* Writes a jump to the gate. All of the application's registers must be in the CPU at that point,
 * and mark `index` must give its program counter. */
void mt_gate_write_exit(struct mt_cache *cache, uint32_t index);

/* The application's program counter at the exit that was last taken. */
uintptr_t mt_gate_exit_pc(const struct mt_cache *cache);

/* Turns a context that is in the cache into the application's own, and updates `cursor`. */
void mt_gate_recover(struct mt_cache *cache, enum mt_trace_mode mode, ucontext_t *context);

void mt_context_read(const ucontext_t *context, uint64_t registers[MT_REGISTERS]);
void mt_context_write(ucontext_t *context, const uint64_t registers[MT_REGISTERS]);

#endif
