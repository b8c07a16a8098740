/* Compiler attributes and the smallest helpers. */
#ifndef MT_BASE_COMPILER_H
#define MT_BASE_COMPILER_H

#include "base/older_systems.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MT_EXPORT __attribute__((visibility("default")))
#define MT_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define MT_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define MT_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define MT_ALWAYS_INLINE inline __attribute__((always_inline))

/* Thread-local storage that is reached without a call, so also from a signal handler. */
#define MT_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* For the members of an array that the linker gathers in a section. Clang's AddressSanitizer would
 * put padding between them. */
#if defined(__clang__)
#define MT_UNPADDED no_sanitize("address")
#else
#define MT_UNPADDED used
#endif

#define MT_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define MT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MT_MAX(a, b) ((a) > (b) ? (a) : (b))
#define MT_ROUND_UP(value, unit) (((value) + (unit)-1) / (unit) * (unit))

/* 0 for 0, and k for 2^(k-1) <= value < 2^k. */
static inline unsigned mt_bit_length(uint64_t value)
{
    return (unsigned)(63 - __builtin_clzll(value << 1 | 1));
}

#endif
