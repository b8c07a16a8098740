/* The call path of an interrupted thread, from .eh_frame. Signal-safe. It cannot fault or hang,
 * whatever the stack and the tables hold: where in doubt, the path ends. */
#ifndef MT_RUNTIME_UNWIND_UNWIND_H
#define MT_RUNTIME_UNWIND_UNWIND_H

#include "runtime/unwind/cache.h"

#include <ucontext.h>

/* On other CPUs a path is the interrupted instruction alone. */
#if defined(__x86_64__)
#define MT_CAN_UNWIND true
#else
#define MT_CAN_UNWIND false
#endif

struct mt_unwound {
    uintptr_t address; /* an interrupted instruction, or a return address less 1 */
    mt_place place;    /* of that address */
    mt_place function; /* the first instruction of its function; 0 if not known */
    uint32_t function_size;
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

/* Stores from 1 to `most` frames, innermost first, and returns how many. `tid` is the calling
 * thread's. Keeps errno. */
size_t mt_unwind(struct mt_unwinder *unwinder, int tid, const ucontext_t *context,
                 struct mt_unwound *frames, size_t most, enum mt_path_end *end);

#endif
