/* The definitions that our interposed functions stand in front of. */
#ifndef MT_CORE_NEXT_H
#define MT_CORE_NEXT_H

#include <dlfcn.h>

/* The next definition of the function `name`, looked up at the first use of this expression. */
#define MT_NEXT(name)                                                                              \
    ({                                                                                             \
        static __typeof__(name) *_Atomic next_definition;                                          \
        if (!next_definition)                                                                      \
            next_definition = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                         \
        next_definition;                                                                           \
    })

#endif
