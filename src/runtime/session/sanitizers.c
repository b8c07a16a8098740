#include "runtime/session/sanitizers.h"

#include "base/settings.h"

/* Weak references are bound when the library is loaded, with no call of the loader's. */
// NOLINTBEGIN(bugprone-reserved-identifier)
MT_EXPORT extern void __asan_init(void) __attribute__((weak));
MT_EXPORT extern void __tsan_init(void) __attribute__((weak));
MT_EXPORT extern void __msan_init(void) __attribute__((weak));
MT_EXPORT const char *__asan_default_options(void) __attribute__((weak));

/* gcc's AddressSanitizer refuses to start behind a preloaded library, for fear that this keeps its
 * functions from being called. We pass every call on. */
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
// NOLINTEND(bugprone-reserved-identifier)

static bool constructed;

/* A sanitizer starts before any constructor. */
__attribute__((constructor(101))) static void note_construction(void)
{
    constructed = true;
}

bool mt_sanitizer_forbids_calls(void)
{
    return __tsan_init || __msan_init || (__asan_init && !constructed);
}

/* These two keep state for each thread that their own versions of memcpy and its kind update, and
 * they hold a signal back until that state is whole. Our handler calls those functions at any
 * instruction, so it must not run at all. */
const char *mt_sanitizer_restrict(void)
{
    const char *name = __tsan_init ? "ThreadSanitizer" : __msan_init ? "MemorySanitizer" : NULL;
    if (name) {
        mt_settings.source = MT_SOURCE_NONE;
        mt_settings.overhead = mt_settings.save_interval = 0;
        mt_settings.period = -1;
        mt_settings.sharing = mt_settings.vprof = mt_settings.children = false;
    }
    return name;
}
