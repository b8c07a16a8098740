/* How to get from a frame's registers to its caller's, and the three steps that find that out from
 * a module's unwind tables. They trust nothing that they read. Signal-safe. */
#ifndef MT_RUNTIME_UNWIND_RULE_H
#define MT_RUNTIME_UNWIND_RULE_H

#include "runtime/unwind/expression.h"

/* The registers that outlive a call. */
static const uint8_t mt_kept_registers[] = {MT_KEPT_REGISTERS};
enum { MT_KEPT_SP, MT_KEPT_PC, MT_KEPT_COUNT = MT_LENGTH(mt_kept_registers) };

struct mt_rule {
    uintptr_t low, high; /* the instructions that it holds for */
    struct mt_recipe cfa, kept[MT_KEPT_COUNT];
};

/* A function's entry in .eh_frame, with what it takes from its common entry. */
struct mt_fde {
    uintptr_t low, high; /* the function */
    struct mt_cursor common_program, program;
    uint64_t code_unit, data_unit;
    uint8_t encoding;
    bool signal_frame; /* its "caller" was interrupted, and made no call */
};

/* The address of .eh_frame_hdr in the module that is loaded with this bias, or 0. */
uintptr_t mt_fde_index(struct mt_peek *peek, uintptr_t bias);

/* Searches that index for the function that holds `address`. */
bool mt_fde_find(struct mt_peek *peek, uintptr_t index, uintptr_t address, struct mt_fde *fde);

/* Runs the entry's programs up to `address`. False if they are damaged or not understood. */
bool mt_rule_at(const struct mt_fde *fde, uintptr_t address, struct mt_rule *rule);

#endif
