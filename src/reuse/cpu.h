/* Hot loops are compiled twice, and the version for the CPU is chosen at run time. */
#ifndef MT_REUSE_CPU_H
#define MT_REUSE_CPU_H

#include "base/compiler.h"

#if defined(__x86_64__)
#define MT_FOR_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt,lzcnt")))
#define MT_HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
#else
#define MT_FOR_AVX2
#define MT_HAS_AVX2 false
#endif

#endif
