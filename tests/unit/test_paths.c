/* The tree of sampled paths, its rows in the profile, and the callers that it yields. */
#include "unit.h"

#include "base/random.h"
#include "runtime/session/session.h"
#include "sampling/timer/callers.h"
#include "sampling/timer/paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Frames are written as letters, outermost first. Each is an instruction in this program: A and a
 * in one function, B and b in the next, and so on. */
enum { FUNCTION_SIZE = 16, SAMPLE_NS = 1000, PLENTY = 4096 };

static struct mt_profile profile;
static mt_place first_function;

static mt_place place_of(char letter)
{
    return first_function + (mt_place)((letter | ' ') - 'a') * FUNCTION_SIZE + (letter >= 'a');
}

static char letter_of(uint64_t offset)
{
    offset -= mt_place_offset(first_function);
    return (char)((offset % FUNCTION_SIZE ? 'a' : 'A') + offset / FUNCTION_SIZE);
}

static bool add(struct mt_path_tree *tree, const char *path, unsigned times)
{
    struct mt_unwound frames[MT_DEEPEST_PATH];
    size_t count = strlen(path);
    for (size_t i = 0; i < count; i++)
        frames[count - 1 - i] = (struct mt_unwound){.place = place_of(path[i]),
                                                    .function = place_of((char)(path[i] & ~' ')),
                                                    .function_size = FUNCTION_SIZE / 2};
    bool kept = true;
    while (times--)
        kept = mt_path_tree_add(tree, frames, count, SAMPLE_NS);
    return kept;
}

/* The samples of the row with this path, in which ? is an unknown frame. */
static uint64_t samples_of(const char *path)
{
    MT_EACH_ROW(row, &profile, frame) {
        const struct mt_frame_row *frames[MT_DEEPEST_PATH];
        char text[MT_DEEPEST_PATH + 1] = "";
        size_t count = mt_path_frames(&profile, row, frames);
        for (size_t i = 0; i < count; i++)
            text[count - 1 - i] = (char)(frames[i]->module ? letter_of(frames[i]->offset) : '?');
        if (strcmp(text, path) == 0) {
            assert_near(row->cpu_s, 1e-9 * SAMPLE_NS * (double)row->samples, 1e-12);
            return row->samples;
        }
    }
    return 0;
}

static int begin(__attribute__((unused)) void **state)
{
    mt_profile_init(&profile);
    first_function = mt_loadmap_place((uintptr_t)place_of);
    mt_session.generation++;
    return first_function == 0;
}

static int finish(__attribute__((unused)) void **state)
{
    mt_profile_free(&profile);
    return 0;
}

TEST(the_trees_of_threads_merge_path_by_path)
{
    enum { LETTERS = 3, LONGEST = 4, CODES = 256, SAMPLES = 3000 };
    static struct mt_path_tree trees[3];
    char paths[CODES][LONGEST + 1] = {""};
    uint64_t expected[CODES] = {0}, seed = 5;
    for (size_t i = 0; i < MT_LENGTH(trees); i++)
        mt_path_tree_reset(&trees[i], PLENTY);
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        char path[LONGEST + 1] = "";
        size_t code = 0;
        for (size_t i = 0, length = 1 + mt_random(&seed) % LONGEST; i < length; i++) {
            path[i] = (char)('a' + mt_random(&seed) % LETTERS);
            code = code * (LETTERS + 1) + (size_t)(path[i] - 'a' + 1);
        }
        memcpy(paths[code], path, sizeof path);
        expected[code]++;
        assert_true(add(&trees[sample % MT_LENGTH(trees)], path, 1));
    }
    for (size_t i = 0; i < MT_LENGTH(trees); i++)
        mt_path_tree_export(&trees[i], &profile);
    for (size_t code = 0; code < CODES; code++)
        assert_int_equal(samples_of(paths[code]), expected[code]);
}

TEST(a_full_tree_keeps_every_sample_under_its_known_callers)
{
    static struct mt_path_tree tree;
    mt_path_tree_reset(&tree, 4);
    assert_true(add(&tree, "abc", 1));
    assert_false(add(&tree, "adef", 2));
    assert_false(add(&tree, "abg", 3));
    assert_false(add(&tree, "xy", 4));
    assert_true(add(&tree, "abc", 4));
    mt_path_tree_export(&tree, &profile);
    assert_int_equal(samples_of("ad?"), 2);
    assert_int_equal(samples_of("ab?"), 3);
    assert_int_equal(samples_of("?"), 4);
    assert_int_equal(samples_of("abc"), 5);
}

TEST(a_reset_forgets_the_latest_path_too)
{
    static struct mt_path_tree tree;
    mt_path_tree_reset(&tree, PLENTY);
    add(&tree, "abc", 2);
    mt_path_tree_reset(&tree, PLENTY);
    add(&tree, "abc", 1);
    mt_path_tree_export(&tree, &profile);
    assert_int_equal(samples_of("abc"), 1);
}

TEST(a_path_in_a_damaged_profile_ends)
{
    const struct mt_frame_row *frames[MT_DEEPEST_PATH];
    MT_PROFILE_ADD(&profile, frame, .id = 1, .caller = 1);
    MT_PROFILE_ADD(&profile, frame, .id = 3, .caller = 5);
    assert_int_equal(mt_path_frames(&profile, &MT_ROWS(&profile, frame)[0], frames),
                     MT_DEEPEST_PATH);
    assert_int_equal(mt_path_frames(&profile, &MT_ROWS(&profile, frame)[1], frames), 1);
}

static void assert_callers(mt_place instruction, const char *expected)
{
    const char *module = mt_loadmap_path(mt_place_module(first_function));
    char text[MT_MOST_CALLERS * 4200] = "";
    for (size_t i = 0, length = 0; expected[i]; i++)
        length += (size_t)snprintf(text + length, sizeof text - length, "%lx %s\n",
                                   mt_place_offset(place_of(expected[i])) + 1, module);
    mt_text callers = mt_callers_export(&profile, instruction);
    assert_string_equal(mt_profile_string(&profile, callers), text);
}

TEST(callers_are_chosen_one_level_at_a_time)
{
    struct mt_path_tree *tree = mt_paths_own(mt_thread_self());
    add(tree, "abz", 4);
    add(tree, "cdz", 3);
    add(tree, "edZ", 2);
    assert_callers(place_of('z') + 1, "dc");
    add(tree, "abz", 2);
    assert_callers(place_of('Z'), "ba");
}

TEST(samples_in_a_function_outvote_those_below_it)
{
    struct mt_path_tree *tree = mt_paths_own(mt_thread_self());
    add(tree, "amz", 2);
    add(tree, "bmz", 9);
    assert_callers(place_of('M'), "b");
    add(tree, "cM", 1);
    assert_callers(place_of('M'), "c");
}

TEST(callers_stop_at_their_limit_and_outside_known_functions)
{
    assert_callers(place_of('a'), "");
    add(mt_paths_own(mt_thread_self()), "abcdefghijk", 1);
    assert_callers(place_of('k'), "jihgfedc");
    assert_callers(place_of('a'), "");
    assert_callers(place_of('K') + FUNCTION_SIZE / 2, "");
    assert_callers(0, "");
    mt_session.generation++;
    assert_callers(place_of('k'), "");
}

#define PATH_TEST(name) cmocka_unit_test_setup_teardown(name, begin, finish)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PATH_TEST(the_trees_of_threads_merge_path_by_path),
        PATH_TEST(a_full_tree_keeps_every_sample_under_its_known_callers),
        PATH_TEST(a_reset_forgets_the_latest_path_too),
        PATH_TEST(a_path_in_a_damaged_profile_ends),
        PATH_TEST(callers_are_chosen_one_level_at_a_time),
        PATH_TEST(samples_in_a_function_outvote_those_below_it),
        PATH_TEST(callers_stop_at_their_limit_and_outside_known_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
