/* The calling thread's stack of return addresses, from libunwind. Not signal-safe. */
#ifndef MT_RUNTIME_UNWIND_CALLPATH_H
#define MT_RUNTIME_UNWIND_CALLPATH_H

#include "base/compiler.h"

enum { MT_DEEPEST_CALLPATH = 64 };

/* Stores up to `most` return addresses, innermost first, and returns how many. The path starts at
 * `caller`, the __builtin_return_address(0) of the function through which the application entered
 * the library, so it holds none of our own frames. It is `caller` alone if libunwind is missing,
 * is being loaded, or cannot find its way.
 *
 * It may be called from an allocator, and before any session: a call that it causes itself, by
 * allocating, gives just `caller`. The first call loads libunwind; a later one costs about 100 ns
 * for frames that the thread has met before. Keeps errno. Call it within mt_thread_enter. */
size_t mt_callpath(const void *caller, uintptr_t *addresses, size_t most);

/* Whether paths can go beyond `caller`. Loads libunwind if that has not been tried. */
bool mt_callpath_available(void);

#endif
