#include "runtime/unwind/callpath.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>

enum { MOST_OWN_FRAMES = 12 };

typedef int backtrace_function(void **addresses, int most);

static backtrace_function *_Atomic unwind;
static MT_THREAD_LOCAL bool unwinding;

/* As a dependency of ours, libunwind would take over the application's exceptions, so it is loaded
 * locally. No thread waits for another to load it: the waiter might hold the loader's lock. */
static backtrace_function *unwinder(void)
{
#if HAVE_LIBUNWIND
    static atomic_flag tried = ATOMIC_FLAG_INIT;
    if (!unwind && !atomic_flag_test_and_set(&tried)) {
        void *library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
        unwind = library ? (backtrace_function *)dlsym(library, "unw_backtrace") : NULL;
        if (!unwind)
            dlerror(); /* the failure is not the application's to find */
    }
#endif
    return unwind;
}

bool mt_callpath_available(void)
{
    bool was_unwinding = unwinding;
    unwinding = true;
    bool available = unwinder() != NULL;
    unwinding = was_unwinding;
    return available;
}

size_t mt_callpath(const void *caller, uintptr_t *addresses, size_t most)
{
    if (!most)
        return 0;
    addresses[0] = (uintptr_t)caller;
    if (most == 1 || unwinding)
        return 1;

    most = MT_MIN(most, (size_t)MT_DEEPEST_CALLPATH);
    void *frames[MOST_OWN_FRAMES + MT_DEEPEST_CALLPATH];
    int saved = errno;
    unwinding = true;
    backtrace_function *backtrace = unwinder();
    int found = backtrace ? backtrace(frames, MOST_OWN_FRAMES + (int)most) : 0;
    unwinding = false;
    errno = saved;

    int at = 0;
    while (at < found && frames[at] != caller)
        at++;
    size_t count = 1;
    while (++at < found && count < most)
        addresses[count++] = (uintptr_t)frames[at];
    return count;
}
