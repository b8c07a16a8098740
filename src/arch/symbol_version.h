/* Exporting a function under a version of the C library, which differs from CPU to CPU. */
#ifndef MT_ARCH_SYMBOL_VERSION_H
#define MT_ARCH_SYMBOL_VERSION_H

#include "arch/cpu.h"

/* Exports mt_NAME as NAME of the C library's first version, but not as NAME's default version.
 * Calls bind to such a symbol, while dlsym passes over it. */
#define MT_EXPORT_EXCEPT_TO_DLSYM(name)                                                            \
    __asm__(".symver mt_" #name ", " #name "@" MT_FIRST_GLIBC_VERSION)

#endif
