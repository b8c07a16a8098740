/* The dynamic symbols and relocations of the executable and of the libraries that are loaded.
 *
 * dlsym would not do for finding MPI. It cannot see a library that was opened with RTLD_LOCAL, it
 * changes the application's dlerror, and it waits while another thread runs a constructor. */
#ifndef MT_MPI_ABI_LOADED_H
#define MT_MPI_ABI_LOADED_H

#include "base/compiler.h"

#include <link.h>

/* The executable or a library. It is valid for as long as that stays loaded. */
struct mt_loaded {
    unsigned order; /* of loading, which is also that of the loader's search; 0 is the executable */
    const char *path;
    uintptr_t base, low, high;
    const ElfW(Phdr) * segments;
    size_t segment_count;
    const ElfW(Sym) * symbols;
    const char *strings;
    const uint32_t *gnu_hash, *old_hash;
    const uint16_t *versions;
    /* The relocations that may name a symbol: those of data, and then those of calls. */
    const ElfW(Rela) * relocations[2];
    size_t relocation_count[2];
};

/* Calls `test` on each object in order, until it returns true. Returns whether it did, and that
 * object in `found` unless it is NULL. `test` must not load or unload anything. */
typedef bool mt_loaded_test(const struct mt_loaded *object, void *argument);
bool mt_loaded_search(mt_loaded_test *test, void *argument, struct mt_loaded *found);

bool mt_loaded_at(const void *address, struct mt_loaded *found);

/* The address of the object's own definition of `name`, or NULL. */
void *mt_loaded_definition(const struct mt_loaded *object, const char *name);

/* The first definition in any object, or NULL. That of a variable is the one in use, even if the
 * executable has a copy of it. `found` may be NULL. */
void *mt_loaded_first(const char *name, struct mt_loaded *found);

/* Whether `test` is true of a symbol that the object uses and does not define. */
typedef bool mt_import_test(const char *name, bool weak, const void *argument);
bool mt_loaded_any_import(const struct mt_loaded *object, mt_import_test *test,
                          const void *argument);
bool mt_loaded_imports(const struct mt_loaded *object, const char *name);

/* Whether the object defines or uses a name of MPI's profiling interface, in C or Fortran. */
bool mt_loaded_mentions_pmpi(const struct mt_loaded *object);

/* Returns the address that a reference to `name`, which is now `bound`, should have. */
typedef void *mt_binding_choice(const char *name, void *bound, const void *argument);

/* Overwrites what the loader bound, for each import of which `test` is true. Both functions are
 * given `argument`. */
void mt_loaded_rebind(const struct mt_loaded *object, mt_import_test *test,
                      mt_binding_choice *choose, const void *argument);

/* The same for each function that the object defines itself, but reaches through the loader. */
void mt_loaded_rebind_own(const struct mt_loaded *object, mt_binding_choice *choose,
                          const void *argument);

#endif
