#include "runtime/objects/positions.h"

enum {
    MOST_ROWS = 8192,
    LEAST_BLOCK_BYTES = 16, /* a smaller variable is no structure worth dividing */
    /* An instruction is exported if it has one in this many of its thread's notes, which keeps the
     * table to the loops that matter. */
    NOTES_PER_EXPORTED = 2000,
};

struct instruction_positions {
    mt_place place;
    uint64_t object;
    uint64_t notes, access_bytes, block_bytes;
    uint64_t latest[MT_POSITIONS]; /* as in the table `position` */
};

void mt_positions_clear(struct mt_positions *positions)
{
    if (!positions->rows.row_size)
        positions->rows =
            (struct mt_table)MT_TABLE_OF(struct instruction_positions, notes, MOST_ROWS);
    mt_table_clear(&positions->rows);
    positions->notes = 0;
}

void mt_positions_note(struct mt_positions *positions, const struct mt_site *site,
                       uintptr_t address, const struct mt_object_span *block)
{
    uint64_t key[] = {site->place, block->object}, bytes = block->high - block->low;
    struct instruction_positions *row =
        bytes >= LEAST_BLOCK_BYTES ? mt_table_get(&positions->rows, key) : NULL;
    if (!row)
        return;
    positions->notes++;
    row->latest[row->notes++ % MT_POSITIONS] = address - block->low + 1;
    row->access_bytes = site->size;
    row->block_bytes = bytes;
}

void mt_positions_export(const struct mt_positions *positions, struct mt_profile *profile)
{
    for (size_t i = 0; i < positions->rows.count; i++) {
        const struct instruction_positions *row = mt_table_at(&positions->rows, i);
        const struct mt_object *object = mt_object_numbered((uint32_t)row->object);
        if (!object || (object->kind != MT_OBJECT_HEAP && object->kind != MT_OBJECT_STATIC))
            continue;
        /* A sampled block is seldom met, but stands for many. */
        if (row->notes * NOTES_PER_EXPORTED < positions->notes && !object->usage.estimated)
            continue;
        struct mt_position_row exported = {.module = mt_place_export(profile, row->place),
                                           .offset = mt_place_offset(row->place),
                                           .object =
                                               mt_object_export(profile, (uint32_t)row->object),
                                           .access_bytes = row->access_bytes,
                                           .block_bytes = row->block_bytes};
        for (size_t slot = 0; slot < MT_POSITIONS; slot++)
            exported.positions[slot] = row->latest[slot];
        mt_profile_add(profile, MT_TABLE_position, &exported);
    }
}
