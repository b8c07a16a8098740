/* From the linker's names to the programmer's. */
#ifndef MT_SYMBOLS_DEMANGLE_H
#define MT_SYMBOLS_DEMANGLE_H

#include "bfdprof/symbols/symbols.h"

/* Knows C++, and the module procedures of gfortran, Intel Fortran and flang, which become
 * MODULE::NAME. The compiler's copies of a function (f.cold, f.isra.0) get the function's name,
 * but OpenMP bodies (f._omp_fn.0) stay apart. The caller frees the result; NULL without memory. */
char *mt_demangle(const char *name, enum mt_demangling demangling);

#endif
