/* Where in the source an instruction comes from. */
#ifndef MT_SYMBOLS_LOCATION_H
#define MT_SYMBOLS_LOCATION_H

#include "base/compiler.h"

/* Strings live as long as the mt_symbols that gave them, and equal strings have equal pointers. */
struct mt_frame {
    const char *function, *file; /* NULL if unknown */
    unsigned line;               /* 0 if unknown */
    unsigned first_line;         /* where the function is declared; 0 if unknown */
};

/* The name of the stubs through which a binary calls other binaries. */
#define MT_PLT_NAME "[PLT]"

/* C++ expression templates inline some dozens of calls into each other. */
enum { MT_MOST_FRAMES = 64 };

struct mt_location {
    /* The function that holds the code after inlining; NULL if it has no name. Two functions of one
     * binary never have the same name here: see namesakes.h. */
    const char *function;
    const char *bare_function; /* the same, without what tells it from its namesakes */
    const char *symbol;        /* the linker's name for it; or NULL */
    /* The range of its symbol or, in a stripped binary, of its unwind entry; 0 if it has neither.
     */
    uint64_t start, size;
    bool is_openmp_body; /* then `function` is the one that the region is written in */
    size_t frame_count;  /* 1 at least */
    /* The instruction's line, then each inlining caller's. */
    struct mt_frame frames[MT_MOST_FRAMES];
};

enum mt_binary_state {
    MT_BINARY_OK,
    /* It has lines, but a .dwo file or the file that dwz shares between binaries is missing, so
     * inlined calls are not known. This may show only once some code has been located. */
    MT_BINARY_PARTIAL,
    MT_BINARY_NO_LINES, /* it has no debug information: functions at most */
    MT_BINARY_MISSING,  /* not found, or not an executable or library: nothing is resolved */
    MT_BINARY_REBUILT,  /* it is not the build that ran: nothing is resolved */
};

#endif
