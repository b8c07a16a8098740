/* Reading .eh_frame, from tables written out here. */
#include "unit.h"

#include "base/pages.h"
#include "base/random.h"
#include "runtime/unwind/rule.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FUNCTION = 0x10000, FUNCTION_SIZE = 0x400, LONGEST_PROGRAM = 64 };

/* An index of one function, which starts FUNCTION bytes after it. */
struct __attribute__((packed)) tables {
    uint8_t encodings[4];
    int32_t section, count, indexed_function, indexed_entry;
    uint32_t common_length, common_id;
    uint8_t common[14];
    uint32_t length, back;
    int32_t function, function_size;
    uint8_t augmentation_size, program[LONGEST_PROGRAM];
};

static struct mt_peek peek;
static struct tables *tables; /* at the very end of readable memory */

static int map_tables(__attribute__((unused)) void **state)
{
    uint8_t *pages = mt_pages_get(2 * (size_t)getpagesize());
    tables = (struct tables *)(pages + getpagesize()) - 1;
    return mprotect(tables + 1, getpagesize(), PROT_NONE);
}

static void write_tables(const uint8_t *program, size_t size)
{
    *tables = (struct tables){
        .encodings = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                      DW_EH_PE_datarel | DW_EH_PE_sdata4},
        .count = 1,
        .indexed_function = FUNCTION,
        .indexed_entry = offsetof(struct tables, length),
        .common_length = offsetof(struct tables, length) - offsetof(struct tables, common_id),
        .common = {1, 'z', 'R', 0, 1, 0x78, DW_X86_rip, 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4,
                   DW_CFA_def_cfa, DW_X86_rsp, 8, DW_CFA_offset | DW_X86_rip, 1},
        .length = sizeof *tables - offsetof(struct tables, back),
        .back = offsetof(struct tables, back) - offsetof(struct tables, common_length),
        .function = FUNCTION - offsetof(struct tables, function),
        .function_size = FUNCTION_SIZE};
    memcpy(tables->program, program, size);
}

#define WRITE(...) write_tables((uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

static uintptr_t address_of(intptr_t offset)
{
    return (uintptr_t)tables + FUNCTION + offset;
}

static bool find(intptr_t offset, struct mt_rule *rule)
{
    struct mt_fde fde;
    mt_peek_begin(&peek, gettid());
    return mt_fde_find(&peek, (uintptr_t)tables, address_of(offset), &fde) &&
           mt_rule_at(&fde, address_of(offset), rule);
}

static struct mt_rule rule_at(intptr_t offset)
{
    struct mt_rule rule = {0};
    assert_true(find(offset, &rule));
    return rule;
}

static struct mt_recipe rbp_at(intptr_t offset)
{
    size_t index = 0;
    while (index < MT_KEPT_COUNT - 1 && mt_kept_registers[index] != DW_X86_rbp)
        index++;
    return rule_at(offset).kept[index];
}

static void assert_recipe(struct mt_recipe recipe, int kind, int base, int offset)
{
    assert_int_equal(recipe.kind, kind);
    assert_int_equal(recipe.base, base);
    assert_int_equal(recipe.offset, offset);
}

TEST(each_row_holds_from_its_address_to_the_next)
{
    WRITE(DW_CFA_advance_loc | 1, DW_CFA_def_cfa_offset, 16, DW_CFA_offset | DW_X86_rbp, 2,
          DW_CFA_advance_loc | 3, DW_CFA_def_cfa_register, DW_X86_rbp, DW_CFA_advance_loc2, 0, 1,
          DW_CFA_remember_state, DW_CFA_restore | DW_X86_rbp, DW_CFA_def_cfa, DW_X86_rsp, 8,
          DW_CFA_advance_loc1, 1, DW_CFA_restore_state);
    assert_recipe(rule_at(0).cfa, MT_RECIPE_SUM, DW_X86_rsp, 8);
    assert_recipe(rule_at(0).kept[MT_KEPT_PC], MT_RECIPE_STORED, MT_CFA, -8);
    assert_recipe(rule_at(3).cfa, MT_RECIPE_SUM, DW_X86_rsp, 16);
    assert_recipe(rbp_at(3), MT_RECIPE_STORED, MT_CFA, -16);
    assert_recipe(rule_at(4).cfa, MT_RECIPE_SUM, DW_X86_rbp, 16);
    assert_int_equal(rule_at(99).low, address_of(4));
    assert_int_equal(rule_at(99).high, address_of(0x104));
    assert_int_equal(rbp_at(0x104).kind, MT_RECIPE_SAME);
    assert_recipe(rule_at(0x105).cfa, MT_RECIPE_SUM, DW_X86_rbp, 16);
    assert_recipe(rbp_at(0x105), MT_RECIPE_STORED, MT_CFA, -16);
    assert_int_equal(rule_at(0x105).high, address_of(FUNCTION_SIZE));

    struct mt_rule rule;
    assert_false(find(-1, &rule));
    assert_false(find(FUNCTION_SIZE, &rule));
}

TEST(the_rule_of_a_plt_entry_holds_for_one_address)
{
    WRITE(DW_CFA_def_cfa_expression, 11, DW_OP_breg0 + DW_X86_rsp, 8, DW_OP_breg0 + DW_X86_rip, 0,
          DW_OP_lit0 + 15, DW_OP_and, DW_OP_lit0 + 11, DW_OP_ge, DW_OP_lit0 + 3, DW_OP_shl,
          DW_OP_plus);
    for (intptr_t offset = 0; offset < 32; offset++) {
        struct mt_rule rule = rule_at(offset);
        assert_recipe(rule.cfa, MT_RECIPE_SUM, DW_X86_rsp, address_of(offset) % 16 < 11 ? 8 : 16);
        assert_int_equal(rule.high - rule.low, 1);
    }
}

TEST(a_realigned_frame_keeps_its_address_on_the_stack)
{
    WRITE(DW_CFA_def_cfa_expression, 5, DW_OP_breg0 + DW_X86_rbp, 0x78, DW_OP_deref,
          DW_OP_plus_uconst, 8, DW_CFA_expression, DW_X86_rbp, 2, DW_OP_breg0 + DW_X86_rbp, 0);
    assert_recipe(rule_at(9).cfa, MT_RECIPE_STORED, DW_X86_rbp, -8);
    assert_int_equal(rule_at(9).cfa.addend, 8);
    assert_recipe(rbp_at(9), MT_RECIPE_STORED, DW_X86_rbp, 0);
}

TEST(an_expression_beyond_the_recipes_loses_only_its_register)
{
    WRITE(DW_CFA_expression, DW_X86_rbp, 3, DW_OP_consts, 0x40, DW_OP_and);
    assert_int_equal(rbp_at(0).kind, MT_RECIPE_UNKNOWN);
    assert_recipe(rule_at(0).cfa, MT_RECIPE_SUM, DW_X86_rsp, 8);
}

TEST(a_program_that_makes_no_sense_gives_no_rule)
{
    struct mt_rule rule;
    WRITE(DW_CFA_restore_state);
    assert_false(find(0, &rule));
    WRITE(0x3f);
    assert_false(find(0, &rule));
    WRITE(DW_CFA_def_cfa_expression, LONGEST_PROGRAM);
    assert_false(find(0, &rule));
    memset(tables->program, DW_CFA_remember_state, LONGEST_PROGRAM);
    assert_false(find(0, &rule));
}

TEST(damaged_tables_give_a_usable_rule_or_none)
{
    enum { ROUNDS = 40000 };
    uint64_t seed = 7;
    size_t found = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        WRITE(DW_CFA_advance_loc | 1, DW_CFA_def_cfa_expression, 8, DW_OP_breg0 + DW_X86_rsp, 8,
              DW_OP_deref, DW_OP_lit0 + 1, DW_OP_lit0 + 3, DW_OP_shl, DW_OP_plus, DW_OP_deref,
              DW_CFA_remember_state, DW_CFA_register, DW_X86_rbp, 1, DW_CFA_advance_loc | 9);
        for (size_t i = 0; i <= round % 6; i++)
            ((uint8_t *)tables)[mt_random(&seed) % sizeof *tables] =
                (uint8_t)(mt_random(&seed) % (round % 2 ? 256 : 24));
        struct mt_rule rule;
        intptr_t offset = (intptr_t)(mt_random(&seed) % 16);
        if (!find(offset, &rule))
            continue;
        found++;
        assert_in_range(address_of(offset), rule.low, rule.high - 1);
        assert_true(rule.cfa.base <= MT_CFA);
        for (size_t i = 0; i < MT_KEPT_COUNT; i++)
            assert_true(rule.kept[i].base <= MT_CFA);
    }
    assert_in_range(found, ROUNDS / 10, ROUNDS * 9 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_holds_from_its_address_to_the_next),
        cmocka_unit_test(the_rule_of_a_plt_entry_holds_for_one_address),
        cmocka_unit_test(a_realigned_frame_keeps_its_address_on_the_stack),
        cmocka_unit_test(an_expression_beyond_the_recipes_loses_only_its_register),
        cmocka_unit_test(a_program_that_makes_no_sense_gives_no_rule),
        cmocka_unit_test(damaged_tables_give_a_usable_rule_or_none),
    };
    return cmocka_run_group_tests(tests, map_tables, NULL);
}
