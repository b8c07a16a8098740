/* Reduces a DWARF expression to a recipe, so that it need not be kept. That covers what compilers
 * emit for realigned stacks, linkers for the PLT, and the C library for signal frames. */
#ifndef MT_RUNTIME_UNWIND_EXPRESSION_H
#define MT_RUNTIME_UNWIND_EXPRESSION_H

#include "arch/registers.h"
#include "runtime/unwind/cursor.h"
#include "runtime/unwind/dwarf.h"

/* The canonical frame address, the stack pointer before the call, counts as one more register. */
enum { MT_CFA = MT_DWARF_REGISTERS };

enum mt_recipe_kind {
    MT_RECIPE_SAME,      /* the function has not changed the register */
    MT_RECIPE_SUM,       /* base + offset */
    MT_RECIPE_STORED,    /* the word at base + offset, plus addend */
    MT_RECIPE_UNDEFINED, /* there is no such value */
    MT_RECIPE_UNKNOWN,   /* there is one, but these forms cannot express it */
};

/* How to compute one of the caller's registers. */
struct mt_recipe {
    uint8_t kind, base;
    int16_t addend;
    int32_t offset;
};

/* The recipe of this kind, or an unknown one if the base or the offset does not fit. */
struct mt_recipe mt_recipe_of(enum mt_recipe_kind kind, uint64_t base, uint64_t offset);

/* The expression's value at the instruction `pc`. Sets `*used_pc` if it holds only there. */
struct mt_recipe mt_expression_reduce(struct mt_cursor expression, bool starts_with_cfa,
                                      uintptr_t pc, bool *used_pc);

#endif
