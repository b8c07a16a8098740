/* Whose code a frame is: the user's, or that of something the user only calls. */
#ifndef MT_TOOLS_VIEW_OWNER_H
#define MT_TOOLS_VIEW_OWNER_H

#include "bfdprof/symbols/symbols.h"

enum mt_owner {
    MT_OWNER_USER,     /* the program, and every library that is not named below */
    MT_OWNER_LANGUAGE, /* system headers, the loader, and the C, C++ and Fortran runtimes */
    MT_OWNER_OPENMP,   /* an OpenMP runtime; the bodies of parallel regions are the user's */
    MT_OWNER_MPI,      /* an MPI library, its plug-ins and its network libraries */
    MT_OWNER_MEMTRACE,
};

/* The owner of all code in the binary at this path. MT_OWNER_USER if it may hold the user's. */
enum mt_owner mt_module_owner(const char *module);

/* The owner of one frame, inlined or not, in a binary that may hold the user's code. The frame's
 * source file decides. If it has none, the name of its function does, which recognises runtimes
 * that were linked statically. */
enum mt_owner mt_frame_owner(const struct mt_frame *frame);

/* Such as "OpenMP runtime". */
const char *mt_owner_name(enum mt_owner owner);

/* Whether the binary at this path was installed with the operating system. */
bool mt_is_system_module(const char *module);

#endif
