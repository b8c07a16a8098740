/* What names mean at one place in the code, from a binary's debug information. */
#ifndef MT_TOOLS_HEAP_SCOPE_H
#define MT_TOOLS_HEAP_SCOPE_H

#include "bfdprof/symbols/binary.h"

enum { MT_DEEPEST_SCOPE = 256 };

/* The functions, inlined calls and blocks around an instruction, outermost first. */
struct mt_code_scope {
    Dwarf *dwarf;
    Dwarf_Die unit;
    bool is_fortran;
    Dwarf_Die nest[MT_DEEPEST_SCOPE];
    size_t depth;
};

/* False if the binary has no debug information for the instruction. */
bool mt_code_scope_open(struct mt_code_scope *scope, const struct mt_binary *binary,
                        uint64_t offset);

/* The innermost function or inlined call; NULL if there is none. */
Dwarf_Die *mt_code_scope_function(struct mt_code_scope *scope);

/* Moves from that inlined call to its caller. */
void mt_code_scope_leave(struct mt_code_scope *scope);

/* Finds the variable, the member of `this` or the type that `name` means. Namespaces and modules
 * are searched as if all were open. */
bool mt_code_scope_find(struct mt_code_scope *scope, const char *name, Dwarf_Die *found);

/* Finds a member of a structure, or of its base classes. */
bool mt_die_member(Dwarf_Die *structure, const char *name, Dwarf_Die *found);

/* The type of a variable or member, or that a function returns, without typedefs and qualifiers.
 * False for void. `type` may be `die`. */
bool mt_die_type(Dwarf_Die *die, Dwarf_Die *type);

bool mt_die_is_structure(Dwarf_Die *type);

#endif
