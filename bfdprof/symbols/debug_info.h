/* The DWARF of one binary, read with elfutils' libdw. */
#ifndef MT_SYMBOLS_DEBUG_INFO_H
#define MT_SYMBOLS_DEBUG_INFO_H

#include "bfdprof/symbols/search.h"
#include "bfdprof/symbols/unit.h"

/* An open file of DWARF; `dwarf` is NULL if there is none. */
struct mt_dwarf_file {
    const char *path;
    int fd;
    Dwarf *dwarf;
};

/* A zeroed struct knows no code. */
struct mt_debug_info {
    struct mt_dwarf_file own;
    struct mt_dwarf_file shared; /* what dwz moved out of several binaries */
    const char *shared_identity; /* its build id */
    const char *missing;         /* the first .dwo or shared file that was not found; or NULL */
    struct mt_buffer units, ranges;
};

/* Returns whether the file has debug information for any code. */
bool mt_debug_info_open(struct mt_debug_info *info, const char *path,
                        const struct mt_search_path *where, struct mt_names *names);
void mt_debug_info_close(struct mt_debug_info *info);

/* As mt_unit_locate. Changes nothing if no unit has code at `offset`. */
void mt_debug_info_locate(struct mt_debug_info *info, uint64_t offset, struct mt_location *location,
                          struct mt_definition *definition);

#endif
