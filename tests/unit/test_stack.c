#include "unit.h"

#include "base/random.h"
#include "model/stack.h"

#include <string.h>

enum { MOST_LINES = 9000 };

/* The definition: a list, latest first. */
struct list {
    uint64_t lines[MOST_LINES];
    uint32_t count;
};

static uint32_t list_use(struct list *list, uint64_t line)
{
    uint32_t at = 0;
    while (at < list->count && list->lines[at] != line)
        at++;
    memmove(list->lines + 1, list->lines, at * sizeof line);
    list->lines[0] = line;
    if (at < list->count)
        return at;
    list->count++;
    return MT_STACK_FIRST_USE;
}

static void use_at_random(struct mt_stack *stack, struct list *list, uint64_t *seed, int uses)
{
    while (uses--) {
        uint64_t range = 1 + ((MOST_LINES - 2) >> mt_random(seed) % 14);
        uint64_t line = mt_random(seed) % range;
        uint32_t distance = 0;
        mt_entry entry = mt_entry_make(line * 64 + mt_random(seed) % 64, 1 + uses % 999);
        assert_true(mt_stack_touch(stack, entry, &distance));
        assert_int_equal(distance, list_use(list, line));
    }
}

TEST(distances_are_those_of_a_list_through_growth_and_renumbering)
{
    static struct list list;
    struct mt_stack stack = {0};
    for (uint64_t round = 0; round < 3; round++) {
        uint64_t seed = round;
        list.count = 0;
        assert_true(mt_stack_clear(&stack));
        use_at_random(&stack, &list, &seed, round ? 90000 : 70);
        for (uint32_t i = 0; i < list.count; i++)
            assert_int_equal(mt_stack_depth(&stack, mt_stack_find(&stack, list.lines[i] * 64)), i);
    }
    mt_stack_free(&stack);
}

TEST(a_sweep_has_the_distance_of_its_length)
{
    enum { LINES = 300000 };
    struct mt_stack stack = {0};
    assert_true(mt_stack_clear(&stack));
    for (uint64_t i = 0; i < 12 * LINES; i++) {
        uint32_t distance = 0;
        assert_true(mt_stack_touch(&stack, i % LINES * 4096, &distance));
        assert_int_equal(distance, i < LINES ? MT_STACK_FIRST_USE : LINES - 1);
    }
    mt_stack_free(&stack);
}

TEST(a_full_stack_refuses_new_lines_only)
{
    struct mt_stack stack = {.limit = 2};
    uint32_t distance = 0;
    assert_true(mt_stack_clear(&stack));
    assert_true(mt_stack_touch(&stack, 0, &distance) && mt_stack_touch(&stack, 64, &distance));
    assert_false(mt_stack_touch(&stack, 128, &distance));
    assert_true(mt_stack_touch(&stack, 8, &distance));
    assert_int_equal(distance, 1);
    mt_stack_free(&stack);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_are_those_of_a_list_through_growth_and_renumbering),
        cmocka_unit_test(a_sweep_has_the_distance_of_its_length),
        cmocka_unit_test(a_full_stack_refuses_new_lines_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
