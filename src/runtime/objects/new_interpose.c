/* C++'s operators new and delete. Those of a C++ runtime call malloc, which follows the block, but
 * jemalloc and its like have their own, which do not. So only in front of such an allocator are
 * ours of use. Anywhere else they withdraw when the library is loaded, and whatever is loaded later
 * finds the operators that it would find without us, such as a plug-in's own.
 *
 * Exceptions pass through these functions, so none holds anything across a call. */
#include "runtime/objects/allocator.h"
#include "runtime/objects/heap.h"
#include "runtime/objects/withdraw.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

/* A name and its parameters after the size or the block. std::align_val_t is passed as a size_t,
 * and std::nothrow_t by address. */
#define NEW_OPERATORS(F, prefix)                                                                   \
    F(prefix##m, (), (), 0)                                                                        \
    F(prefix##mRKSt9nothrow_t, (, const void *tag), (, tag), 0)                                    \
    F(prefix##mSt11align_val_t, (, size_t alignment), (, alignment), alignment)                    \
    F(prefix##mSt11align_val_tRKSt9nothrow_t, (, size_t alignment, const void *tag),               \
      (, alignment, tag), alignment)
#define DELETE_OPERATORS(F, prefix)                                                                \
    F(prefix##Pv, (), ())                                                                          \
    F(prefix##Pvm, (, size_t size), (, size))                                                      \
    F(prefix##PvRKSt9nothrow_t, (, const void *tag), (, tag))                                      \
    F(prefix##PvSt11align_val_t, (, size_t alignment), (, alignment))                              \
    F(prefix##PvmSt11align_val_t, (, size_t size, size_t alignment), (, size, alignment))          \
    F(prefix##PvSt11align_val_tRKSt9nothrow_t, (, size_t alignment, const void *tag),              \
      (, alignment, tag))

enum route {
    UNKNOWN,
    RUNTIME,   /* the next definition calls malloc or free */
    ALLOCATOR, /* it does not */
    OURS,      /* there is none, and yet a library was bound to ours before they could withdraw */
};

struct definition {
    _Atomic enum route route;
    void *_Atomic function;
};

static __attribute__((noinline)) enum route find_route(struct definition *found, const char *name)
{
    int saved = errno;
    found->function = dlsym(RTLD_NEXT, name);
    if (!found->function)
        dlerror();
    found->route = !found->function                                ? OURS
                   : mt_allocator_owns((uintptr_t)found->function) ? ALLOCATOR
                                                                   : RUNTIME;
    errno = saved;
    return found->route;
}

#define ROUTE(name)                                                                                \
    (MT_LIKELY(next##name.route) ? next##name.route : find_route(&next##name, #name))

static void *allocate(size_t size, size_t alignment)
{
    void *block;
    if (!alignment)
        return malloc(size ? size : 1);
    return posix_memalign(&block, MT_MAX(alignment, sizeof block), size ? size : 1) ? NULL : block;
}

/* Out of memory, only a C++ runtime can call the new-handler and throw. */
static void *runtime_operator(const char *name, uintptr_t caller)
{
    Dl_info where;
    const char *libraries[] = {dladdr((void *)caller, &where) ? where.dli_fname : "",
                               "libstdc++.so.6", "libc++.so.1"};
    for (size_t i = 0; i < MT_LENGTH(libraries); i++) {
        void *library = *libraries[i] ? dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD) : NULL;
        void *function = library ? dlsym(library, name) : NULL;
        if (function && function != dlsym(RTLD_DEFAULT, name))
            return function;
    }
    abort();
}

/* dlsym waits for any dlopen in progress, which an allocation must not, so look early. */
#define DEFINITION(name)                                                                           \
    static struct definition next##name;                                                           \
    __attribute__((constructor(102))) static void find##name(void)                                 \
    {                                                                                              \
        if (ROUTE(name) != ALLOCATOR)                                                              \
            mt_withdraw_export(#name);                                                             \
    }

#define DEFINE_NEW(name, parameters, arguments, alignment)                                         \
    DEFINITION(name)                                                                               \
    MT_REPLACEABLE void *name(size_t size MT_LIST_OF parameters)                                   \
    {                                                                                              \
        enum route route = ROUTE(name);                                                            \
        __typeof__(name) *next = (__typeof__(name) *)next##name.function;                          \
        if (route == ALLOCATOR && !mt_heap_passes_over(size))                                      \
            return mt_heap_add(next(size MT_LIST_OF arguments), size, MT_CALLER);                  \
        if (route == OURS) {                                                                       \
            void *block = allocate(size, alignment);                                               \
            if (block)                                                                             \
                return block;                                                                      \
            next = (__typeof__(name) *)runtime_operator(#name, MT_CALLER);                         \
        }                                                                                          \
        return next(size MT_LIST_OF arguments);                                                    \
    }

#define DEFINE_DELETE(name, parameters, arguments)                                                 \
    DEFINITION(name)                                                                               \
    MT_REPLACEABLE void name(void *block MT_LIST_OF parameters)                                    \
    {                                                                                              \
        enum route route = ROUTE(name);                                                            \
        if (route == ALLOCATOR && mt_heap_may_follow(block))                                       \
            mt_heap_remove(block);                                                                 \
        if (route == OURS)                                                                         \
            free(block);                                                                           \
        else                                                                                       \
            ((__typeof__(name) *)next##name.function)(block MT_LIST_OF arguments);                 \
    }

NEW_OPERATORS(DEFINE_NEW, _Znw)
NEW_OPERATORS(DEFINE_NEW, _Zna)
DELETE_OPERATORS(DEFINE_DELETE, _Zdl)
DELETE_OPERATORS(DEFINE_DELETE, _Zda)
