#include "arch/x86_64/inst/classify.h"

#include "arch/x86_64/inst/induction.h"
#include "tools/cli/cli.h"

#include <stdlib.h>

/* Whether rbp is set from rsp, and otherwise only restored from the stack. */
static bool has_frame_pointer(const struct mt_instruction *instructions, size_t count)
{
    bool set = false;
    for (const struct mt_instruction *at = instructions; at < instructions + count; at++) {
        if (!(at->writes >> MT_RBP & 1))
            continue;
        if (at->operation == MT_MOVE && at->left.kind == MT_TERM_REGISTER &&
            at->left.value == MT_RSP)
            set = true;
        else if (!at->opaque || !at->access.load)
            return false;
    }
    return set;
}

static void mark_fixed(struct mt_instruction *instructions, size_t count)
{
    int frame = has_frame_pointer(instructions, count) ? MT_RBP : MT_RSP;
    for (struct mt_instruction *at = instructions; at < instructions + count; at++) {
        int base = at->address.base;
        at->access.fixed = at->access.pattern == MT_PATTERNS &&
                           at->address.index == MT_NO_REGISTER &&
                           (base == MT_NO_REGISTER || base == MT_RSP || base == frame);
        if (at->access.fixed)
            at->access.pattern = MT_PATTERN_CONSTANT;
    }
}

static void class_loop(void *unused, const struct mt_flow_loop *loop)
{
    (void)unused;
    mt_class_loop(loop);
}

void mt_class_accesses(struct mt_instruction *instructions, size_t count)
{
    mark_fixed(instructions, count);
    mt_each_loop(instructions, count, class_loop, NULL);
    /* Outside every loop, a pointer is whatever the caller made it. */
    for (struct mt_instruction *at = instructions; at < instructions + count; at++)
        if (at->access.pattern == MT_PATTERNS)
            at->access.pattern = MT_PATTERN_INDIRECT;
}

struct mt_operand *mt_classify(const uint8_t *code, size_t size, uint64_t offset, size_t *count)
{
    size_t length;
    struct mt_instruction *instructions = mt_decode_function(code, size, offset, &length);
    struct mt_operand *operands = mt_allocate(length, sizeof *operands);
    *count = 0;
    if (!length)
        return operands;
    mt_class_accesses(instructions, length);
    for (struct mt_instruction *at = instructions; at < instructions + length; at++)
        if (mt_accesses_memory(at))
            operands[(*count)++] = at->access;
    free(instructions);
    return operands;
}
