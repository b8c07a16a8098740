/* What C code needs to know about the stubs of entry_stubs.h. */
#ifndef MT_ARCH_ENTRY_H
#define MT_ARCH_ENTRY_H

/* The distance from one stub to the next. */
#if defined(__powerpc64__)
#define MT_STUB_BYTES 64
#else
#define MT_STUB_BYTES 32
#endif

#endif
