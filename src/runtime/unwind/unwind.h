/* Call paths, from .eh_frame: of an interrupted thread, of the calling one, or of one that sleeps
 * in the kernel. It takes no lock of the loader's and allocates nothing from the application, so it
 * is signal-safe and may be called from an allocator. It cannot fault or hang, whatever the stack
 * and the tables hold: where in doubt, the path ends. Every function keeps errno. */
#ifndef MT_RUNTIME_UNWIND_UNWIND_H
#define MT_RUNTIME_UNWIND_UNWIND_H

#include "runtime/unwind/cache.h"

#include <ucontext.h>

struct mt_unwound {
    uintptr_t address; /* an interrupted instruction, or a return address less 1 */
    mt_place place;    /* of that address */
    mt_place function; /* the first instruction of its function; 0 if not known */
    uint32_t function_size;
    uintptr_t sp; /* the stack pointer in this frame */
};

enum mt_path_end {
    MT_PATH_WHOLE,    /* the tables mark the last frame as the outermost */
    MT_PATH_LOST,     /* the last frame's caller could not be found */
    MT_PATH_TOO_DEEP, /* there was no room for it */
    MT_PATH_REFUSED,  /* the kernel does not let the process read its own memory safely */
    MT_PATH_ENDS
};

/* For one thread at a time. Zeroed, it is ready. */
struct mt_unwinder {
    uintptr_t stack_low, stack_high; /* what whole paths have shown to be the thread's stack */
    struct mt_peek stack;
    struct mt_unwind_cache cache;
};

/* Stores from 1 to `most` frames of the calling thread, innermost first, starting where `context`
 * was interrupted. Returns how many. `tid` is the thread's. */
size_t mt_unwind(struct mt_unwinder *unwinder, int tid, const ucontext_t *context,
                 struct mt_unwound *frames, size_t most, enum mt_path_end *end);

/* The same for another thread, of which only these two registers are known. The path ends early at
 * a function that needs any other to find its caller. `tid` is the calling thread's. */
size_t mt_unwind_sleeper(struct mt_unwinder *unwinder, int tid, uintptr_t pc, uintptr_t sp,
                         struct mt_unwound *frames, size_t most, enum mt_path_end *end);

enum { MT_DEEPEST_CALLPATH = 64 };

/* The callers of the application's function that entered the library. `caller` is the entry point's
 * __builtin_return_address(0), and the first frame stored is the one beyond it. Returns how many of
 * at most MT_DEEPEST_CALLPATH there are. Call it within mt_thread_enter. */
size_t mt_unwind_beyond(const void *caller, struct mt_unwound *frames, size_t most);

/* The same as plain return addresses, of which the first is `caller` itself. */
size_t mt_callpath(const void *caller, uintptr_t *addresses, size_t most);

#endif
