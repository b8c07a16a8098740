/* The process's memory mappings, as the kernel describes them in /proc. Signal-safe. */
#ifndef MT_RUNTIME_SESSION_MAPPINGS_H
#define MT_RUNTIME_SESSION_MAPPINGS_H

#include "base/compiler.h"

struct mt_mapping {
    uint64_t low, high, offset, inode;
    bool executable;
    bool immutable; /* readable, private and not writable */
    const char *path;
};

/* Reads one line of the file `maps`, which it changes. The path points into the line. */
struct mt_mapping mt_mapping_parse(char *line);

/* Asks the open file `maps` for the mapping around `address`, at a cost that does not grow with the
 * number of mappings. The path goes into `path`, unless `size` is 0. Returns 0; or ENOENT if
 * nothing is mapped there; or another errno value, as on kernels before 6.11. */
int mt_mapping_query(int maps, uintptr_t address, struct mt_mapping *mapping, char *path,
                     size_t size);

#endif
