/* Static classes of small routines, given as machine code with their assembly beside it. */
#include "arch/x86_64/inst/classify.h"
#include "base/random.h"
#include "tools/trace/verdict.h"
#include "unit.h"

#include <stdlib.h>

static void expect(const char *code, size_t size, uint64_t offset, enum mt_pattern pattern,
                   int64_t stride)
{
#ifndef HAVE_ZYDIS
    skip();
#endif
    size_t count, found = 0;
    struct mt_operand *operands = mt_classify((const uint8_t *)code, size, 0, &count);
    for (size_t i = 0; i < count; i++)
        if (operands[i].offset == offset) {
            assert_int_equal(operands[i].pattern, pattern);
            assert_int_equal(operands[i].stride, stride);
            found++;
        }
    assert_int_equal(found, 1);
    free(operands);
}
#define EXPECT(code, ...) expect(code, sizeof(code) - 1, __VA_ARGS__)

TEST(a_counter_that_passes_through_another_register_is_an_induction_variable)
{
    EXPECT("\x8b\x0c\x87"     /* 0: mov ecx, [rdi + rax * 4] */
           "\x48\x8d\x50\x02" /*    lea rdx, [rax + 2] */
           "\x48\x89\xd0"     /*    mov rax, rdx */
           "\xeb\xf4",        /*    jmp 0 */
           0, MT_PATTERN_STRIDED, 8);
}

TEST(a_counter_in_a_structure_is_one_too)
{
    EXPECT("\x48\x8b\x47\x08" /* 0: mov rax, [rdi + 8] */
           "\x8b\x0c\x86"     /* 4: mov ecx, [rsi + rax * 4] */
           "\x48\xff\x47\x08" /*    inc qword [rdi + 8] */
           "\xeb\xf3",        /*    jmp 0 */
           4, MT_PATTERN_STRIDED, 4);
}

TEST(two_counters_that_cancel_give_a_constant_address)
{
    EXPECT("\x8b\x0c\x07" /* 0: mov ecx, [rdi + rax] */
           "\x48\xff\xc0" /*    inc rax */
           "\x48\xff\xcf" /*    dec rdi */
           "\xeb\xf5",    /*    jmp 0 */
           0, MT_PATTERN_CONSTANT, 0);
}

TEST(a_step_that_grows_is_not_a_stride)
{
    EXPECT("\x8b\x0f"     /* 0: mov ecx, [rdi] */
           "\x48\x01\xc7" /*    add rdi, rax */
           "\x48\xff\xc0" /*    inc rax */
           "\xeb\xf6",    /*    jmp 0 */
           0, MT_PATTERN_INDIRECT, 0);
}

TEST(the_result_of_a_call_is_not_known)
{
    EXPECT("\xe8\x00\x10\x00\x00" /* 0: call elsewhere */
           "\x8b\x08"             /* 5: mov ecx, [rax] */
           "\xeb\xf7",            /*    jmp 0 */
           5, MT_PATTERN_INDIRECT, 0);
}

TEST(a_gather_is_indirect)
{
    EXPECT("\xc4\xe2\x6d\x90\x04\x8f" /* 0: vpgatherdd ymm0, [rdi + ymm1 * 4], ymm2 */
           "\xeb\xf8",                /*    jmp 0 */
           0, MT_PATTERN_INDIRECT, 0);
}

/* Short branches are mixed in, so that the noise is full of loops, irreducible ones too. */
TEST(any_bytes_give_ordered_operands_with_a_class)
{
    uint64_t random = 1;
    uint8_t code[2000];
    for (int round = 0; round < 100; round++) {
        size_t size = mt_random(&random) % sizeof code, count;
        for (size_t i = 0; i < size; i++)
            code[i] = mt_random(&random) % 8 ? (uint8_t)mt_random(&random) : 0x75;
        struct mt_operand *operands = mt_classify(code, size, 4096, &count);
        for (size_t i = 0; i < count; i++) {
            assert_in_range(operands[i].offset, i ? operands[i - 1].offset + 1 : 4096, 4096 + size);
            assert_true(operands[i].pattern < MT_PATTERNS);
        }
        free(operands);
    }
}

TEST(a_trace_overrules_the_code_only_with_evidence)
{
    static const struct {
        enum mt_pattern given;
        struct mt_steps steps;
        unsigned verdict;
        enum mt_pattern pattern;
    } cases[] = {
        {MT_PATTERN_INDIRECT,
         {.counts = {0, 100, .foreseen = 99}},
         MT_VERDICT_CONTRADICTED,
         MT_PATTERN_STRIDED},
        {MT_PATTERN_STRIDED,
         {.counts = {0, 100, .foreseen = 50}},
         MT_VERDICT_CONTRADICTED,
         MT_PATTERN_INDIRECT},
        {MT_PATTERN_STRIDED,
         {.counts = {0, 5, .foreseen = 0}},
         MT_VERDICT_UNTESTED,
         MT_PATTERN_STRIDED},
        {MT_PATTERN_STRIDED,
         {.counts = {500, 1, .foreseen = 0}},
         MT_VERDICT_UNTESTED,
         MT_PATTERN_STRIDED},
        {MT_PATTERN_CONSTANT,
         {.counts = {500, 50, .foreseen = 0}},
         MT_VERDICT_CONFIRMED,
         MT_PATTERN_CONSTANT},
        {MT_PATTERNS, {.counts = {500, 0, .foreseen = 0}}, MT_VERDICT_LEARNT, MT_PATTERN_CONSTANT},
    };
    for (size_t i = 0; i < MT_LENGTH(cases); i++) {
        struct mt_trace_site site = {.pattern = cases[i].given, .steps = cases[i].steps};
        assert_int_equal(mt_site_correct(&site), cases[i].verdict);
        assert_int_equal(site.pattern, cases[i].pattern);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_counter_that_passes_through_another_register_is_an_induction_variable),
        cmocka_unit_test(a_counter_in_a_structure_is_one_too),
        cmocka_unit_test(two_counters_that_cancel_give_a_constant_address),
        cmocka_unit_test(a_step_that_grows_is_not_a_stride),
        cmocka_unit_test(the_result_of_a_call_is_not_known),
        cmocka_unit_test(a_gather_is_indirect),
        cmocka_unit_test(any_bytes_give_ordered_operands_with_a_class),
        cmocka_unit_test(a_trace_overrules_the_code_only_with_evidence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
