/* Which executable or library an address of code belongs to. It asks the kernel, through /proc. All
 * but the two functions for dlclose are signal-safe, and never call the dynamic loader. */
#ifndef MT_RUNTIME_SESSION_LOADMAP_H
#define MT_RUNTIME_SESSION_LOADMAP_H

#include "profile/profile.h"

/* A module's number in the top 16 bits, and an offset as in profile/tables/job.h. Unlike an address
 * it stays valid when the module is unloaded. 0 is code that belongs to no file. */
typedef uint64_t mt_place;

enum { MT_MOST_MODULES = 2048 };

struct mt_code_range {
    uintptr_t low, high;
    uintptr_t bias;  /* address - offset */
    uint32_t module; /* 0 if none */
    bool immutable;  /* from a file, readable, private and not writable */
};

/* The executable mapping around `address`; false if there is none. An address that is new to it
 * costs a few system calls, or before Linux 6.11 a reading of all the mappings. */
bool mt_loadmap_range(uintptr_t address, struct mt_code_range *range);

mt_place mt_loadmap_place(uintptr_t address);

static inline mt_place mt_place_in(const struct mt_code_range *range, uintptr_t address)
{
    return range->module ? (uint64_t)range->module << 48 | (address - range->bias) : 0;
}

static inline uint32_t mt_place_module(mt_place place)
{
    return (uint32_t)(place >> 48);
}

static inline uint64_t mt_place_offset(mt_place place)
{
    return place << 16 >> 16;
}

/* The module's path; empty for 0. */
const char *mt_loadmap_path(uint32_t module);

/* The text for the place's module in `profile`, whose module table gains its build id. */
mt_text mt_place_export(struct mt_profile *profile, mt_place place);

/* To be called after memory was unmapped, replaced or given new protection. If known code was
 * there, it is forgotten and the modules get `code_changed`. Otherwise this is quick. */
void mt_loadmap_changed(uintptr_t low, size_t size);

/* How many objects the dynamic loader has loaded and unloaded so far. */
struct mt_unloading {
    uint64_t loads, unloads;
};

/* Around dlclose. Meanwhile no code is `immutable` to other threads, which could load another
 * library at the same address and run it before dlclose has returned. */
struct mt_unloading mt_loadmap_unloading_begins(void);
void mt_loadmap_unloading_ends(struct mt_unloading before);

/* Changes with every `code_changed`. */
extern _Atomic unsigned mt_loadmap_generation;

/* Set by the session, which passes the news on to the modules. */
extern void (*_Atomic mt_loadmap_on_change)(void);

/* The errno value with which /proc last refused us, or 0. */
extern _Atomic int mt_loadmap_error;

#endif
