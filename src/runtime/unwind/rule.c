/* Interprets call frame instructions. */
#include "runtime/unwind/rule.h"

#include "runtime/unwind/expression.h"

#include <string.h>

enum { MOST_REMEMBERED = 8 };

struct row {
    uint64_t cfa_register, cfa_offset;
    struct mt_recipe cfa_expression; /* MT_RECIPE_SAME if the two above apply */
    struct mt_recipe kept[MT_KEPT_COUNT];
};

struct interpreter {
    const struct mt_fde *fde;
    struct mt_cursor cursor;
    uintptr_t target, low, high; /* `row` holds from low; the next one starts at high */
    bool reached, used_pc;
    struct row row, initial, remembered[MOST_REMEMBERED];
    size_t remembered_count;
};

static void move_to(struct interpreter *state, uintptr_t address)
{
    state->cursor.failed |= address < state->low;
    state->reached = address > state->target;
    if (state->reached)
        state->high = MT_MIN(address, state->high);
    else
        state->low = address;
}

static void advance(struct interpreter *state, uint64_t units)
{
    move_to(state, state->low + units * state->fde->code_unit);
}

static uint64_t scaled(struct interpreter *state, bool is_signed)
{
    struct mt_cursor *cursor = &state->cursor;
    return (is_signed ? mt_cursor_sleb(cursor) : mt_cursor_uleb(cursor)) * state->fde->data_unit;
}

static struct mt_recipe read_expression(struct interpreter *state, bool starts_with_cfa)
{
    struct mt_cursor block = mt_cursor_part(&state->cursor, mt_cursor_uleb(&state->cursor));
    return mt_expression_reduce(block, starts_with_cfa, state->target, &state->used_pc);
}

/* Where a column of the tables goes among the kept registers; MT_KEPT_COUNT if it is not kept. */
static size_t kept_index(uint64_t number)
{
    if (number == MT_DWARF_RETURN)
        return MT_KEPT_PC;
    size_t index = 0;
    while (index < MT_KEPT_COUNT && mt_kept_registers[index] != number)
        index++;
    return index;
}

static void restore(struct interpreter *state, uint64_t number)
{
    size_t index = kept_index(number);
    if (index < MT_KEPT_COUNT)
        state->row.kept[index] = state->initial.kept[index];
}

/* Reads the operands that follow the register's number. */
static struct mt_recipe read_recipe(struct interpreter *state, uint8_t instruction)
{
    switch (instruction) {
    case DW_CFA_undefined:
        return (struct mt_recipe){.kind = MT_RECIPE_UNDEFINED};
    case DW_CFA_same_value:
        return (struct mt_recipe){.kind = MT_RECIPE_SAME};
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        return mt_recipe_of(MT_RECIPE_STORED, MT_CFA,
                            scaled(state, instruction == DW_CFA_offset_extended_sf));
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        return mt_recipe_of(MT_RECIPE_SUM, MT_CFA,
                            scaled(state, instruction == DW_CFA_val_offset_sf));
    case DW_CFA_register: {
        uint64_t other = mt_cursor_uleb(&state->cursor);
        return mt_recipe_of(other < MT_CFA ? MT_RECIPE_SUM : MT_RECIPE_UNKNOWN, other, 0);
    }
    case DW_CFA_val_expression:
        return read_expression(state, true);
    case DW_CFA_expression: {
        struct mt_recipe recipe = read_expression(state, true);
        recipe.kind = recipe.kind == MT_RECIPE_SUM ? MT_RECIPE_STORED : MT_RECIPE_UNKNOWN;
        return recipe;
    }
    default:
        state->cursor.failed = true;
        return (struct mt_recipe){.kind = MT_RECIPE_UNKNOWN};
    }
}

static void define_register(struct interpreter *state, uint8_t instruction, uint64_t number)
{
    struct mt_recipe recipe = read_recipe(state, instruction);
    size_t index = kept_index(number);
    if (index < MT_KEPT_COUNT)
        state->row.kept[index] = recipe;
}

/* Does nothing, and returns false, for an instruction that is not about the CFA. */
static bool define_cfa(struct interpreter *state, uint8_t instruction)
{
    struct row *row = &state->row;
    bool plain = instruction == DW_CFA_def_cfa, factored = instruction == DW_CFA_def_cfa_sf;
    if (plain || factored || instruction == DW_CFA_def_cfa_register) {
        row->cfa_register = mt_cursor_uleb(&state->cursor);
        row->cfa_expression.kind = MT_RECIPE_SAME;
    }
    if (plain || instruction == DW_CFA_def_cfa_offset)
        row->cfa_offset = mt_cursor_uleb(&state->cursor);
    else if (factored || instruction == DW_CFA_def_cfa_offset_sf)
        row->cfa_offset = scaled(state, true);
    else if (instruction == DW_CFA_def_cfa_expression)
        row->cfa_expression = read_expression(state, false);
    else
        return instruction == DW_CFA_def_cfa_register;
    return true;
}

static void execute_extended(struct interpreter *state, uint8_t instruction)
{
    struct mt_cursor *cursor = &state->cursor;
    switch (instruction) {
    case DW_CFA_nop:
    case DW_CFA_AARCH64_negate_ra_state: /* mt_return_address serves signed and plain addresses */
        break;
    case DW_CFA_GNU_args_size:
        mt_cursor_uleb(cursor);
        break;
    case DW_CFA_set_loc:
        move_to(state, mt_cursor_address(cursor, state->fde->encoding));
        break;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        advance(state, mt_cursor_unsigned(cursor, 1U << (instruction - DW_CFA_advance_loc1)));
        break;
    case DW_CFA_restore_extended:
        restore(state, mt_cursor_uleb(cursor));
        break;
    case DW_CFA_remember_state:
        cursor->failed |= state->remembered_count == MOST_REMEMBERED;
        if (!cursor->failed)
            state->remembered[state->remembered_count++] = state->row;
        break;
    case DW_CFA_restore_state:
        cursor->failed |= state->remembered_count == 0;
        if (!cursor->failed)
            state->row = state->remembered[--state->remembered_count];
        break;
    default:
        if (!define_cfa(state, instruction))
            define_register(state, instruction, mt_cursor_uleb(cursor));
    }
}

static bool run(struct interpreter *state, struct mt_cursor program)
{
    state->cursor = program;
    while (!state->reached && mt_cursor_more(&state->cursor)) {
        uint8_t byte = mt_cursor_unsigned(&state->cursor, 1), operand = byte & DW_CFA_OPERAND;
        switch (byte - operand) {
        case DW_CFA_advance_loc:
            advance(state, operand);
            break;
        case DW_CFA_offset:
            define_register(state, DW_CFA_offset_extended, operand);
            break;
        case DW_CFA_restore:
            restore(state, operand);
            break;
        default:
            execute_extended(state, byte);
        }
    }
    return !state->cursor.failed;
}

bool mt_rule_at(const struct mt_fde *fde, uintptr_t address, struct mt_rule *rule)
{
    struct interpreter state = {.fde = fde, .target = address, .low = fde->low, .high = fde->high};
    struct row *row = &state.row;
    row->cfa_expression.kind = row->kept[MT_KEPT_PC].kind = MT_RECIPE_UNKNOWN;
    if (MT_RETURN_IN_REGISTER)
        row->kept[MT_KEPT_PC] = mt_recipe_of(MT_RECIPE_SUM, MT_DWARF_RETURN, 0);
    row->kept[MT_KEPT_SP] = mt_recipe_of(MT_RECIPE_SUM, MT_CFA, 0);
    if (!run(&state, fde->common_program))
        return false;
    state.initial = *row;
    if (!run(&state, fde->program))
        return false;

    rule->low = state.used_pc ? address : state.low;
    rule->high = state.used_pc ? address + 1 : state.high;
    rule->cfa = row->cfa_expression.kind == MT_RECIPE_SAME
                    ? mt_recipe_of(MT_RECIPE_SUM, row->cfa_register, row->cfa_offset)
                    : row->cfa_expression;
    memcpy(rule->kept, row->kept, sizeof rule->kept);
    return true;
}
