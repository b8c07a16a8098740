#include "runtime/unwind/expression.h"

enum { DEEPEST_STACK = 8, NO_BASE = 0xff };

/* base + number; or, if `loaded`, the word at base + offset, plus number. */
struct term {
    uint8_t base;
    bool loaded;
    uint64_t offset, number;
};

struct machine {
    struct mt_cursor cursor;
    struct term stack[DEEPEST_STACK];
    size_t depth;
};

struct mt_recipe mt_recipe_of(enum mt_recipe_kind kind, uint64_t base, uint64_t offset)
{
    if (base > MT_CFA || (int64_t)offset != (int32_t)offset)
        return (struct mt_recipe){.kind = MT_RECIPE_UNKNOWN};
    return (struct mt_recipe){.kind = kind, .base = (uint8_t)base, .offset = (int32_t)offset};
}

static bool push(struct machine *machine, uint8_t base, uint64_t number)
{
    if (machine->depth == DEEPEST_STACK)
        return false;
    machine->stack[machine->depth++] = (struct term){.base = base, .number = number};
    return true;
}

static bool load(struct machine *machine)
{
    if (!machine->depth || machine->stack[machine->depth - 1].loaded)
        return false;
    struct term *top = &machine->stack[machine->depth - 1];
    *top = (struct term){.base = top->base, .loaded = true, .offset = top->number};
    return top->base != NO_BASE;
}

/* The right operand must be a constant, and unless it is added or subtracted, the left one too. */
static bool combine(struct machine *machine, uint8_t operation)
{
    if (machine->depth < 2 || machine->stack[machine->depth - 1].base != NO_BASE)
        return false;
    uint64_t right = machine->stack[--machine->depth].number;
    struct term *left = &machine->stack[machine->depth - 1];
    switch (operation) {
    case DW_OP_plus:
        left->number += right;
        return true;
    case DW_OP_minus:
        left->number -= right;
        return true;
    case DW_OP_and:
        left->number &= right;
        break;
    case DW_OP_shl:
        left->number = right < 64 ? left->number << right : 0;
        break;
    case DW_OP_ge:
        left->number = (int64_t)left->number >= (int64_t)right;
        break;
    default:
        return false;
    }
    return left->base == NO_BASE;
}

static bool operate(struct machine *machine, uintptr_t pc, bool *used_pc)
{
    struct mt_cursor *cursor = &machine->cursor;
    uint8_t operation = mt_cursor_unsigned(cursor, 1);
    if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31)
        return push(machine, NO_BASE, operation - DW_OP_lit0);
    if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31) {
        uint8_t number = operation - DW_OP_breg0;
        *used_pc |= number == MT_DWARF_PC;
        if (number == MT_DWARF_PC)
            return push(machine, NO_BASE, pc + mt_cursor_sleb(cursor));
        return number < MT_DWARF_REGISTERS && push(machine, number, mt_cursor_sleb(cursor));
    }
    if (operation >= DW_OP_const1u && operation <= DW_OP_const8s) {
        size_t size = (size_t)1 << (operation - DW_OP_const1u) / 2;
        return push(machine, NO_BASE,
                    operation % 2 ? mt_cursor_signed(cursor, size)
                                  : mt_cursor_unsigned(cursor, size));
    }
    switch (operation) {
    case DW_OP_constu:
        return push(machine, NO_BASE, mt_cursor_uleb(cursor));
    case DW_OP_consts:
        return push(machine, NO_BASE, mt_cursor_sleb(cursor));
    case DW_OP_plus_uconst:
        return push(machine, NO_BASE, mt_cursor_uleb(cursor)) && combine(machine, DW_OP_plus);
    case DW_OP_deref:
        return load(machine);
    default:
        return combine(machine, operation);
    }
}

struct mt_recipe mt_expression_reduce(struct mt_cursor expression, bool starts_with_cfa,
                                      uintptr_t pc, bool *used_pc)
{
    static const struct mt_recipe unknown = {.kind = MT_RECIPE_UNKNOWN};
    struct machine machine = {.cursor = expression};
    if (starts_with_cfa)
        push(&machine, MT_CFA, 0);
    while (mt_cursor_more(&machine.cursor))
        if (!operate(&machine, pc, used_pc))
            return unknown;
    if (machine.cursor.failed || !machine.depth)
        return unknown;
    const struct term *top = &machine.stack[machine.depth - 1];
    if (!top->loaded)
        return mt_recipe_of(MT_RECIPE_SUM, top->base, top->number);
    struct mt_recipe recipe = mt_recipe_of(MT_RECIPE_STORED, top->base, top->offset);
    recipe.addend = (int16_t)top->number;
    return recipe.addend == (int64_t)top->number ? recipe : unknown;
}
