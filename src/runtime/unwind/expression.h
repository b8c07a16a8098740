/* Reduces a DWARF expression to a recipe, so that it need not be kept. That covers what compilers
 * emit for realigned stacks, linkers for the PLT, and the C library for signal frames. */
#ifndef MT_RUNTIME_UNWIND_EXPRESSION_H
#define MT_RUNTIME_UNWIND_EXPRESSION_H

#include "runtime/unwind/rule.h"

/* The recipe of this kind, or an unknown one if the base or the offset does not fit. */
struct mt_recipe mt_recipe_of(enum mt_recipe_kind kind, uint64_t base, uint64_t offset);

/* The expression's value at the instruction `pc`. Sets `*used_pc` if it holds only there. */
struct mt_recipe mt_expression_reduce(struct mt_cursor expression, bool starts_with_cfa,
                                      uintptr_t pc, bool *used_pc);

#endif
