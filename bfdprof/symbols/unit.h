/* One compilation unit of DWARF: the lines of its code, and the calls that were inlined into it. */
#ifndef MT_SYMBOLS_UNIT_H
#define MT_SYMBOLS_UNIT_H

#include "base/buffer.h"
#include "bfdprof/symbols/location.h"
#include "bfdprof/symbols/names.h"

#include <elfutils/libdw.h>

struct mt_compiled_unit {
    struct mt_names *names;
    /* With -gsplit-dwarf, `root` is in the binary and has the lines, and `body` is in a .dwo file
     * and has the functions. Otherwise they are the same. */
    Dwarf_Die root, body;
    bool is_read;
    bool lacks_body; /* its .dwo file was not found */
    Dwarf_Lines *lines;
    size_t line_count;
    struct mt_buffer scopes, ranges;
    struct mt_table paths; /* from libdw's name of a file to ours */
};

/* The rest of the unit is read when it is first needed. */
void mt_unit_open(struct mt_compiled_unit *unit, const Dwarf_Die *root, struct mt_names *names);
void mt_unit_close(struct mt_compiled_unit *unit);

/* The stored path of the file that was compiled; NULL if unknown. */
const char *mt_unit_source(struct mt_compiled_unit *unit);

/* The folder that the compiler ran in; or NULL. */
const char *mt_unit_folder(struct mt_compiled_unit *unit);

/* The name of the unit's .dwo file, or NULL if it has none. */
const char *mt_unit_split_name(struct mt_compiled_unit *unit);

/* What the debug information says of the function that holds some code after inlining. */
struct mt_definition {
    const char *file; /* where it is declared; NULL if unknown */
    const char *host; /* the Fortran procedure or program that contains it; or NULL */
    bool is_fortran;
};

/* Fills in the frames of `location`, and sets is_openmp_body if it is one. */
void mt_unit_locate(struct mt_compiled_unit *unit, uint64_t offset, struct mt_location *location,
                    struct mt_definition *definition);

#endif
