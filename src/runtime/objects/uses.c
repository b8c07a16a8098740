/* Objects for the blocks of which only a sample is followed, such as the nodes of a list.
 *
 * The sampler finds no object for an access to such a block. This module looks at some of the same
 * accesses, and counts for each instruction how often it meets one of the followed blocks. Those
 * stand for the rest, so the counts say how the instruction's accesses without an object divide.
 * The same looks give positions.c its addresses. */
#include "base/random.h"
#include "base/settings.h"
#include "runtime/objects/blocks.h"
#include "runtime/objects/heap.h"
#include "runtime/objects/label.h"
#include "runtime/objects/positions.h"
#include "runtime/objects/share_out.h"
#include "runtime/session/module.h"
#include "runtime/session/state.h"

#include <math.h>

enum {
    MOST_ROWS = 16384,
    /* A look costs about as much as tracing ten accesses. The mean step between looks begins short,
     * so that a brief run sees enough, and grows by 1 with every LOOKS_PER_STEP. */
    FIRST_STEP = 16,
    LONGEST_STEP = 256,
    LOOKS_PER_STEP = 16384,
    /* A sampled window stands for as much of the run whatever its length. So further into one, the
     * step grows by this part of the position, and the looks count for no more than before. */
    POSITION_PER_STEP = 128,
    /* An instruction that met fewer different blocks may be using just those, and no others. */
    FEWEST_BLOCKS = 3,
};

/* With object 0, the row counts the instruction's accesses that have no object; with another, those
 * of them that met a followed block of that object. */
struct block_use {
    mt_place place;
    uint64_t object;
    double accesses;
    double estimate; /* the accesses, each multiplied by the blocks that its block stands for */
    uint64_t blocks; /* a bit for each block met, by a hash, to count different ones */
    /* With object 0: where the instruction went last, which spares most look-ups. */
    struct mt_object_span span;
    unsigned span_generation;
};

/* A thread's slot MT_SLOT_HEAP_USES. */
struct thread_uses {
    struct mt_table rows;
    struct mt_positions positions;
    unsigned generation; /* of the session */
    uint64_t random, looks, step, to_skip;
};

static void look_at(struct thread_uses *uses, const struct mt_site *site, uintptr_t address)
{
    mt_place place = site->place;
    struct block_use *all = mt_table_get(&uses->rows, &(struct block_use){.place = place});
    if (!all)
        return;
    unsigned generation = mt_objects_generation;
    if (all->span_generation != generation || address < all->span.low || address >= all->span.high)
        mt_label_find(address, &all->span);
    all->span_generation = generation;
    if (all->span.object) {
        mt_positions_note(&uses->positions, site, address, &all->span);
        return;
    }
    all->accesses += (double)uses->step;

    struct mt_range block = mt_block_find(MT_BLOCKS_SAMPLED, address);
    if (!block.value || !mt_heap_may_be_object(block.high - block.low))
        return;
    struct block_use key = {.place = place, .object = mt_object_number(block.value)};
    struct block_use *met = key.object ? mt_table_get(&uses->rows, &key) : NULL;
    if (!met)
        return;
    mt_positions_note(&uses->positions, site, address,
                      &(struct mt_object_span){block.low, block.high, (uint32_t)key.object, 0});
    met->accesses += (double)uses->step;
    met->estimate += (double)mt_weighted(uses->step, block.weight);
    met->blocks |= UINT64_C(1) << mt_hash(block.serial) % 64;
}

static struct thread_uses *uses_of(struct mt_thread *thread)
{
    struct thread_uses *uses = mt_thread_slot(thread, MT_SLOT_HEAP_USES, sizeof *uses);
    if (!uses || (uses->step && uses->generation == mt_session.generation))
        return uses;
    if (!uses->step)
        uses->rows = (struct mt_table)MT_TABLE_OF(struct block_use, accesses, MOST_ROWS);
    mt_table_clear(&uses->rows);
    mt_positions_clear(&uses->positions);
    uses->generation = mt_session.generation;
    uses->random = thread->index;
    uses->looks = 0;
    uses->step = FIRST_STEP;
    return uses;
}

static void accesses(struct mt_thread *thread, const struct mt_accesses *batch)
{
    struct thread_uses *uses = mt_heap_is_followed() ? uses_of(thread) : NULL;
    if (!uses)
        return;
    bool exact = mt_settings.period == 0;
    size_t at = batch->position || exact ? uses->to_skip : uses->to_skip % uses->step;
    while (at < batch->count) {
        const struct mt_site *site = &batch->sites[mt_entry_site(batch->entries[at])];
        if (!site->fixed)
            look_at(uses, site, mt_entry_address(batch->entries[at]));
        uses->looks++;
        uses->step = MT_MIN(FIRST_STEP + uses->looks / LOOKS_PER_STEP, LONGEST_STEP + 0UL);
        uint64_t step = uses->step + (exact ? 0 : (batch->position + at) / POSITION_PER_STEP);
        at += 1 + ((mt_random(&uses->random) >> 32) * (2 * step - 1) >> 32);
    }
    uses->to_skip = at - batch->count;
}

static void add_use(struct mt_table *sums, const struct block_use *row)
{
    struct block_use *sum = mt_table_get(sums, row);
    if (!sum)
        return;
    sum->accesses += row->accesses;
    sum->estimate += row->estimate;
    sum->blocks |= row->blocks;
}

/* Sums the threads' rows. Each row with object 0 also gets its instruction's estimate and blocks
 * over all objects. */
static void sum_uses(struct mt_table *sums)
{
    MT_EACH_THREAD(thread) {
        const struct thread_uses *uses = thread->slots[MT_SLOT_HEAP_USES];
        for (size_t i = 0;
             uses && uses->generation == mt_session.generation && i < uses->rows.count; i++) {
            struct block_use row = *(const struct block_use *)mt_table_at(&uses->rows, i);
            add_use(sums, &row);
            if (row.object)
                add_use(sums, &(struct block_use){row.place, .estimate = row.estimate,
                                                  .blocks = row.blocks});
        }
    }
}

/* If the estimate explains all the accesses within two standard errors, it is taken to. */
static double share_of(const struct block_use *met, const struct block_use *all)
{
    int blocks = __builtin_popcountll(all->blocks);
    if (blocks < FEWEST_BLOCKS)
        return met->accesses / all->accesses;
    bool explains_all = all->estimate * (1 + 2 / sqrt(blocks)) >= all->accesses;
    return met->estimate / (explains_all ? all->estimate : all->accesses);
}

static void summarise(struct mt_profile *profile)
{
    struct mt_table sums = MT_TABLE_OF(struct block_use, accesses, 0);
    struct mt_buffer shares = {0};
    sum_uses(&sums);
    for (size_t i = 0; i < sums.count; i++) {
        const struct block_use *met = mt_table_at(&sums, i);
        const struct block_use *all =
            mt_table_find(&sums, &(struct block_use){.place = met->place});
        if (!met->object || !(met->accesses > 0) || !all || !(all->accesses > 0))
            continue;
        struct mt_object_share share = {
            mt_place_export(profile, met->place), mt_place_offset(met->place),
            mt_object_export(profile, (uint32_t)met->object), share_of(met, all)};
        mt_buffer_append(&shares, &share, sizeof share);
    }
    if (!shares.failed)
        mt_share_out(profile, (struct mt_object_share *)shares.bytes,
                     shares.size / sizeof(struct mt_object_share));
    mt_buffer_free(&shares);
    mt_table_free(&sums);
}

static void collect(struct mt_profile *profile)
{
    MT_EACH_THREAD(thread) {
        const struct thread_uses *uses = thread->slots[MT_SLOT_HEAP_USES];
        if (uses && uses->generation == mt_session.generation)
            mt_positions_export(&uses->positions, profile);
    }
}

MT_MODULE(uses) = {.accesses = accesses, .collect = collect, .summarise = summarise};
