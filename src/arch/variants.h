/* Hot loops are compiled for several CPUs, and the version is chosen at run time. */
#ifndef MT_ARCH_VARIANTS_H
#define MT_ARCH_VARIANTS_H

#include "base/compiler.h"

#if defined(__x86_64__)
#define MT_FOR_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt,lzcnt")))
#define MT_HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
#define MT_FOR_AVX512                                                                              \
    __attribute__((target("avx512f,avx512bw,avx512vl,avx512vbmi,bmi,bmi2,popcnt,lzcnt")))
#define MT_HAS_AVX512 (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi"))
#else
#define MT_FOR_AVX2
#define MT_HAS_AVX2 false
#define MT_FOR_AVX512
#define MT_HAS_AVX512 false
#endif

enum mt_cpu { MT_CPU_PLAIN, MT_CPU_AVX2, MT_CPU_AVX512 };

static inline enum mt_cpu mt_cpu_best(void)
{
    return MT_HAS_AVX512 ? MT_CPU_AVX512 : MT_HAS_AVX2 ? MT_CPU_AVX2 : MT_CPU_PLAIN;
}

#endif
