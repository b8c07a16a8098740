/* The allocator that our interposers stand in front of. */
#ifndef MT_RUNTIME_OBJECTS_ALLOCATOR_H
#define MT_RUNTIME_OBJECTS_ALLOCATOR_H

#include "base/compiler.h"

/* Weak, so that a program with an allocator of its own still links with libmemtrace.a. */
#define MT_REPLACEABLE MT_EXPORT __attribute__((weak))

/* The parameters or arguments of a macro's function, without the parentheses around them. */
#define MT_LIST_OF(...) __VA_ARGS__

/* Whether `pc` is in the executable or library that implements malloc. */
bool mt_allocator_owns(uintptr_t pc);

#endif
