/* Where within its blocks each instruction accesses an object. With the type from the debug
 * information, the report turns that into the members of a structure. Signal-safe. */
#ifndef MT_RUNTIME_OBJECTS_POSITIONS_H
#define MT_RUNTIME_OBJECTS_POSITIONS_H

#include "model/entry.h"
#include "runtime/objects/label.h"

/* One thread's. Start it with mt_positions_clear. Any thread may export it. */
struct mt_positions {
    struct mt_table rows;
    uint64_t notes;
};

void mt_positions_clear(struct mt_positions *positions);

/* The instruction accessed `address`, in the block or variable that `block` covers. */
void mt_positions_note(struct mt_positions *positions, const struct mt_site *site,
                       uintptr_t address, const struct mt_object_span *block);

/* Adds the rows of the busier instructions to the table `position`. */
void mt_positions_export(const struct mt_positions *positions, struct mt_profile *profile);

#endif
