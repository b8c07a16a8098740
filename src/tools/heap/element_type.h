/* The structure that a data object's elements are. Where the evidence is missing or ambiguous there
 * is none: a wrong type would name the wrong members. */
#ifndef MT_TOOLS_HEAP_ELEMENT_TYPE_H
#define MT_TOOLS_HEAP_ELEMENT_TYPE_H

#include "tools/heap/scope.h"
#include "tools/view/view.h"

struct mt_element_type {
    Dwarf_Die structure;
    const char *name; /* of the structure, or of its typedef */
    uint64_t bytes;
    uint64_t header_bytes; /* before the first element: the count that C++'s new[] may store */
};

/* `use` is any row of the table `position` for the object. False if the type is not known. */
bool mt_element_type_find(struct mt_view *view, const struct mt_position_row *use,
                          struct mt_element_type *type);

#endif
