/* What the machine code of small loops says of their work, nesting and dependences. Each is given
 * as bytes, with its assembly beside it. */
#include "arch/x86_64/inst/dependence.h"
#include "arch/x86_64/inst/nest.h"
#include "base/random.h"
#include "unit.h"

#include <stdlib.h>

static struct mt_nest nest;

static void open_code(const char *code, size_t size)
{
#ifndef HAVE_ZYDIS
    skip();
#endif
    mt_nest_close(&nest);
    mt_nest_open(&nest, (const uint8_t *)code, size, 0);
}
#define OPEN(code) open_code(code, sizeof(code) - 1)

static void expect_work(unsigned flops, unsigned bits, unsigned loaded, unsigned stored)
{
    const struct mt_work *work = &nest.instructions[0].work;
    assert_int_equal(nest.instruction_count, 1);
    assert_int_equal(work->flops, flops);
    assert_int_equal(work->bits, bits);
    assert_int_equal(work->loaded, loaded);
    assert_int_equal(work->stored, stored);
}
#define WORK(code, ...) (OPEN(code), expect_work(__VA_ARGS__))

TEST(an_instruction_counts_each_element_and_byte)
{
    WORK("\xf2\x0f\x58\x07", 1, 64, 8, 0);           /* addsd xmm0, [rdi] */
    WORK("\x0f\x59\xc1", 4, 128, 0, 0);              /* mulps xmm0, xmm1 */
    WORK("\xc4\xe2\xf5\xb8\x07", 8, 256, 32, 0);     /* vfmadd231pd ymm0, ymm1, [rdi] */
    WORK("\x62\xf2\x75\x58\xb8\x07", 32, 512, 4, 0); /* vfmadd231ps zmm0, zmm1, [rdi]{1to16} */
    WORK("\xc5\xfd\x51\xc1", 4, 256, 0, 0);          /* vsqrtpd ymm0, ymm1 */
    WORK("\xde\xc1", 1, 80, 0, 0);                   /* faddp */
    WORK("\x66\x0f\x5f\xc1", 0, 0, 0, 0);            /* maxpd xmm0, xmm1 */
    WORK("\x66\x0f\xfe\xc1", 0, 0, 0, 0);            /* paddd xmm0, xmm1 */
    WORK("\x48\x01\x07", 0, 0, 8, 8);                /* add [rdi], rax */
    WORK("\xc4\xe2\xed\x92\x04\xcf", 0, 0, 32, 0);   /* vgatherdpd ymm0, [rdi + xmm1 * 8], ymm2 */
    WORK("\x0f\x18\x0f", 0, 0, 0, 0);                /* prefetcht0 [rdi] */
    WORK("\x48\x8d\x07", 0, 0, 0, 0);                /* lea rax, [rdi] */
}

TEST(loops_nest_and_follow_each_other)
{
    OPEN("\xff\xc8\x75\xfc" /* 0: dec eax; jnz 0 */
         "\x89\xf0"         /*    mov eax, esi */
         "\xff\xc8\x75\xfc" /* 6: dec eax; jnz 6 */
         "\xff\xc9\x75\xf2" /*    dec ecx; jnz 0 */
         "\xc3");
    const struct mt_code_loop *first = &nest.loops[nest.loop_of[0]];
    const struct mt_code_loop *second = &nest.loops[nest.loop_of[3]];
    /* Two edges that lead back to one instruction make one loop. */
    assert_int_equal(nest.loop_count, 2);
    assert_true(second->innermost && !first->innermost && &nest.loops[second->parent] == first);
    assert_int_equal(nest.loop_of[7], MT_NO_LOOP);

    OPEN("\xff\xc8\x75\xfc\x89\xf0\xff\xc8\x75\xfc\xc3"); /* the same without the outer branch */
    first = &nest.loops[nest.loop_of[0]];
    assert_int_equal(first->follower_count, 1);
    assert_int_equal(first->followers[0], nest.loop_of[3]);
}

/* The code is one trip. A load takes 5, a flop 4, and anything else but a copy 1. */
static void expect_trip(double chain, enum mt_independence independence)
{
    struct mt_path_instruction path[16];
    size_t count = nest.instruction_count;
    for (size_t i = 0; i < count; i++) {
        const struct mt_instruction *code = &nest.instructions[i];
        double work_s = code->work.flops ? 4 : code->work.kind != MT_WORK_COPY;
        path[i] = (struct mt_path_instruction){code, 5, work_s, code->access.stride};
    }
    assert_near(mt_carried_chain_s(path, count), chain, 1e-9);
    assert_int_equal(mt_independence_of(path, count), independence);
}
#define TRIP(code, ...) (OPEN(code), expect_trip(__VA_ARGS__))

#define LOAD "\xf2\x0f\x10\x07"   /* movsd xmm0, [rdi] */
#define ADD "\xf2\x0f\x58\xc8"    /* addsd xmm1, xmm0 */
#define STEP "\x48\x83\xc7\x08"   /* add rdi, 8 */
#define SQUARE "\xf2\x0f\x59\xc0" /* mulsd xmm0, xmm0 */

TEST(a_trip_waits_for_what_the_last_one_computed)
{
    TRIP(LOAD SQUARE "\xf2\x0f\x11\x07" STEP "\xeb\xee", 1, MT_TRIPS_INDEPENDENT); /* to [rdi] */
    TRIP(LOAD SQUARE "\xf2\x0f\x11\x47\x08" STEP "\xeb\xed", 1, MT_TRIPS_DEPEND); /* to [rdi + 8] */
    TRIP(LOAD ADD STEP "\xeb\xf2", 4, MT_TRIPS_REDUCE);
    TRIP(LOAD ADD "\xf2\x0f\x11\x0f" STEP "\xeb\xee", 4, MT_TRIPS_DEPEND); /* the sum to [rdi] */
    TRIP("\xc4\xe2\xf9\xb9\x0f" STEP "\xeb\xf5", 4, MT_TRIPS_REDUCE); /* xmm1 += xmm0 * [rdi] */
    TRIP("\xc4\xe2\xf9\xa9\x0f" STEP "\xeb\xf5", 4,
         MT_TRIPS_DEPEND); /* xmm1 = xmm1 * xmm0 + [rdi] */
    TRIP("\x66\x0f\xef\xc9" LOAD ADD STEP "\xeb\xee", 1,
         MT_TRIPS_INDEPENDENT); /* pxor xmm1, xmm1 */
}

TEST(a_chase_waits_for_each_load)
{
    OPEN("\x48\x8b\x3f\xeb\xfb"); /* 0: mov rdi, [rdi]; jmp 0 */
    struct mt_path_instruction path[] = {{&nest.instructions[0], .load_s = 100}};
    assert_near(mt_carried_chain_s(path, 1), 100, 1e-9);
}

TEST(each_instruction_of_any_bytes_is_in_one_loop_at_most)
{
    uint64_t random = 1;
    size_t loops = 0;
    for (int round = 0; round < 300; round++) {
        char code[200];
        for (size_t i = 0; i < sizeof code; i++)
            code[i] = (char)(mt_random(&random) % 4 ? mt_random(&random) : 0x75);
        open_code(code, sizeof code);
        size_t in_bodies = 0, in_loops = 0;
        for (int i = 0; i < (int)nest.loop_count; i++) {
            assert_true(nest.loops[i].parent == MT_NO_LOOP || nest.loops[i].parent > i);
            for (size_t step = 0; step < nest.loops[i].body_count; step++, in_bodies++)
                assert_int_equal(nest.loop_of[nest.loops[i].body[step]], i);
        }
        for (size_t i = 0; i < nest.instruction_count; i++)
            in_loops += nest.loop_of[i] != MT_NO_LOOP;
        assert_int_equal(in_bodies, in_loops);
        loops += nest.loop_count;
    }
    assert_true(loops > 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_instruction_counts_each_element_and_byte),
        cmocka_unit_test(loops_nest_and_follow_each_other),
        cmocka_unit_test(a_trip_waits_for_what_the_last_one_computed),
        cmocka_unit_test(a_chase_waits_for_each_load),
        cmocka_unit_test(each_instruction_of_any_bytes_is_in_one_loop_at_most),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    mt_nest_close(&nest);
    return failed;
}
