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
    uint32_t words; /* of the stack that the walk had read when it reached this frame */
    uintptr_t sp;   /* the stack pointer in this frame */
};

enum mt_path_end {
    MT_PATH_WHOLE,    /* the tables mark the last frame as the outermost */
    MT_PATH_LOST,     /* the last frame's caller could not be found */
    MT_PATH_TOO_DEEP, /* there was no room for it */
    MT_PATH_REFUSED,  /* the kernel does not let the process read its own memory safely */
    MT_PATH_ENDS
};

struct mt_stack_word {
    uintptr_t address, value;
};

/* A frame takes one word, or two with a frame pointer. */
enum { MT_MOST_STACK_WORDS = 40 };

/* For one thread at a time. Zeroed, it is ready. */
struct mt_unwinder {
    uintptr_t stack_low, stack_high; /* what whole paths have shown to be the thread's stack */
    struct mt_peek stack;
    struct mt_unwind_cache cache;
    /* How many words of the stack the last walk read, and the first of them in order. */
    uint32_t word_count;
    struct mt_stack_word words[MT_MOST_STACK_WORDS];
};

/* Stores from 1 to `most` frames of the calling thread, innermost first, starting where `context`
 * was interrupted. Returns how many. `tid` is the thread's. */
size_t mt_unwind(struct mt_unwinder *unwinder, int tid, const ucontext_t *context,
                 struct mt_unwound *frames, size_t most, enum mt_path_end *end);

/* The same for another thread, of which only these two registers are known. The path ends early at
 * a function that needs any other to find its caller. `tid` is the calling thread's. */
size_t mt_unwind_sleeper(struct mt_unwinder *unwinder, int tid, uintptr_t pc, uintptr_t sp,
                         struct mt_unwound *frames, size_t most, enum mt_path_end *end);

/* What mt_registers_here gave a function that has not yet returned. It lies in that one's frame. */
struct mt_own_registers {
    uintptr_t values[MT_DWARF_REGISTERS];
    uint64_t known;
};

/* The same for the calling thread, starting at that function. Given the function and its stack
 * pointer, the path depends on nothing but the loaded code and the unwinder's `words`. */
size_t mt_unwind_own(struct mt_unwinder *unwinder, int tid,
                     const struct mt_own_registers *registers, struct mt_unwound *frames,
                     size_t most);

#endif
