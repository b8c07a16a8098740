/* The call path by which the calling thread entered the library. Signal-safe.
 *
 * In each function, `caller` is the entry point's __builtin_return_address(0), and the path starts
 * at that frame. Call them within mt_thread_enter. */
#ifndef MT_RUNTIME_UNWIND_OWN_PATH_H
#define MT_RUNTIME_UNWIND_OWN_PATH_H

#include "runtime/unwind/unwind.h"

enum { MT_DEEPEST_CALLPATH = 64 };

/* Stores up to `most` return addresses, of which the first is `caller` itself. Returns how many. */
size_t mt_callpath(const void *caller, uintptr_t *addresses, size_t most);

/* Gives a path of `*count` frames a label, which is a number of the client's own choice. It may
 * lower `*count` to the number of frames that the label depends on, or to 0 so that it is not
 * remembered. */
typedef uintptr_t mt_path_labeller(const struct mt_unwound *frames, size_t *count,
                                   uint64_t circumstances);

/* The label of the path's first `most` frames. The thread remembers each label other than 0, and
 * calls `labeller` again only for another path or other `circumstances`. Nothing is remembered
 * until mt_thread_find_stack has been called, or on a stack other than the thread's own. */
uintptr_t mt_path_label(const void *caller, size_t most, mt_path_labeller *labeller,
                        uint64_t circumstances);

#endif
