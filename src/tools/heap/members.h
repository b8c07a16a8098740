/* Which members of a structure the code touches (docs/user/objects.md). */
#ifndef MT_TOOLS_HEAP_MEMBERS_H
#define MT_TOOLS_HEAP_MEMBERS_H

#include "tools/summary/list.h"
#include "tools/view/view.h"

/* Strings live as long as the view. */
struct mt_struct_member {
    const char *name;
    uint64_t offset, bytes;
    bool touched;
};

struct mt_touched_members {
    const char *type;  /* the structure's name; NULL if it is not known, and then all else is 0 */
    const char *names; /* of the touched members: "x, vx and mass", or "a, b, c and 9 more" */
    uint64_t type_bytes, bytes;               /* of the structure, and of those members */
    MT_LIST(struct mt_struct_member) members; /* all of them, in order; free the items */
};

/* The members of the object's elements that some instructions were seen to touch. `is_chosen` says
 * which instructions count. */
struct mt_touched_members mt_members_touched(struct mt_view *view, const struct mt_entry *object,
                                             bool (*is_chosen)(void *self, const struct mt_place *),
                                             void *self);

/* What one function does with one object of structures. */
struct mt_structure_use {
    const struct mt_entry *object;
    const char *function;
    double accesses;
    struct mt_touched_members touched;
};

struct mt_structure_uses {
    struct mt_structure_use *items; /* the most accesses first */
    size_t count;
};

/* For the busiest pairs of an object and a function, those whose type is known. */
struct mt_structure_uses mt_structure_uses_find(struct mt_view *view);
void mt_structure_uses_free(struct mt_structure_uses *uses);

#endif
