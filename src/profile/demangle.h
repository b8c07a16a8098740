/* From the linker's names to the programmer's, for the offline programs and for the text files that
 * a run writes. It allocates, so it is not signal-safe. */
#ifndef MT_PROFILE_DEMANGLE_H
#define MT_PROFILE_DEMANGLE_H

#include "base/compiler.h"

/* The numbers are those of bfdprof's option -d. */
enum mt_demangling { MT_DEMANGLE_OFF = -1, MT_DEMANGLE_NAMES, MT_DEMANGLE_ARGUMENTS };

/* Decodes a C++ name into allocated memory, or returns NULL. The offline programs have libbfd for
 * this, which its licence keeps out of the application; there, the C++ runtime does it. */
typedef char *mt_cxx_decoder(const char *mangled, bool with_arguments);

/* Knows C++, and the module procedures of gfortran, Intel Fortran and flang, which become
 * MODULE::NAME. What the compiler made of a function gets that function's name: its copies and
 * parts (f.isra.0, f.cold) and the bodies of its OpenMP regions (f._omp_fn.0). The number that
 * tells local names apart (relax.1) is dropped. The caller frees the result; NULL without memory.
 */
char *mt_demangle(const char *symbol, enum mt_demangling demangling, mt_cxx_decoder *decode_cxx);

/* The length of the symbol without the suffixes that mt_demangle drops. */
size_t mt_symbol_stem_length(const char *symbol);

/* Whether this is the symbol of an OpenMP region's or task's body. */
bool mt_is_openmp_body(const char *symbol);

/* Whether it is written as Fortran compilers write an external procedure or a common block: in
 * lower case, with one underscore added. A C programmer may of course choose such a name too. */
bool mt_looks_like_fortran(const char *symbol);

#endif
