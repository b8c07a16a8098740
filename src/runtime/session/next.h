/* The definitions that our interposed functions stand in front of. All are looked up when the
 * library is loaded: later, dlsym could be called by a signal handler, wait for a dlopen that is
 * waiting for us, or clear the application's dlerror. */
#ifndef MT_RUNTIME_SESSION_NEXT_H
#define MT_RUNTIME_SESSION_NEXT_H

#include "base/compiler.h"

struct mt_interposed {
    const char *name;
    void *_Atomic next;
};

/* For calls from constructors that run before ours. */
void *mt_interposed_look_up(struct mt_interposed *function);

/* The next definition of `function`. */
#define MT_NEXT(function)                                                                          \
    ({                                                                                             \
        static struct mt_interposed interposed __attribute__((                                     \
            used, section("mt_interposed"), aligned(8), MT_UNPADDED)) = {.name = #function};       \
        void *definition = interposed.next;                                                        \
        (__typeof__(function) *)(definition ? definition : mt_interposed_look_up(&interposed));    \
    })

#endif
