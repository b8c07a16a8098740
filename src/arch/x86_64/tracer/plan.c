#include "arch/x86_64/tracer/plan.h"

/* rcx is needed for jrcxz, the one branch that takes no flags. */
enum { NEVER_FREE = 1 << MT_RCX | 1 << MT_RSP, HIGH_REGISTERS = 0xff00 };

/* Picks the cursor and scratch registers from those that are not in the set `used`. The scratch
 * register must not be in `unfit` either. False if too few are left. */
static bool pick_registers(struct mt_fragment_plan *plan, unsigned used, unsigned unfit)
{
    unsigned free = ~used & 0xffff, fit = free & ~unfit;
    if (!fit || __builtin_popcount(free) < 2)
        return false;
    plan->scratch = (uint8_t)__builtin_ctz(fit);
    plan->cursor = (uint8_t)__builtin_ctz(free & ~(1U << plan->scratch));
    return true;
}

static bool branches_to(const struct mt_decoded *instruction, uintptr_t pc)
{
    return instruction->target == pc &&
           (instruction->kind == MT_KIND_BRANCH || instruction->kind == MT_KIND_JUMP);
}

/* Whether the code after the last instruction is reached from within the fragment. */
static bool goes_on(const struct mt_fragment_plan *plan)
{
    const struct mt_decoded *last = &plan->instructions[plan->count - 1];
    if (last->kind == MT_KIND_PLAIN || last->kind == MT_KIND_BRANCH ||
        last->kind == MT_KIND_COUNTED)
        return true;
    for (unsigned i = 0; i < plan->count; i++)
        if (branches_to(&plan->instructions[i], mt_instruction_end(last)))
            return true;
    return false;
}

static void find_targets(struct mt_fragment_plan *plan)
{
    for (unsigned i = 0; i < plan->count; i++)
        plan->joined[i] = plan->loops[i] = false;
    for (unsigned i = 0; i < plan->count; i++) {
        plan->targets[i] = MT_OUTSIDE;
        for (unsigned to = 0; plan->instructions[i].target && to < plan->count; to++)
            if (branches_to(&plan->instructions[i], plan->instructions[to].pc)) {
                plan->targets[i] = (int)to;
                plan->joined[to] = true;
                plan->loops[to] |= to <= i;
            }
    }
}

bool mt_plan_makes_no_access(const struct mt_fragment_plan *plan, unsigned first, unsigned last)
{
    for (unsigned i = first; i <= last; i++)
        if (plan->instructions[i].operand_count)
            return false;
    return true;
}

static void find_register_loops(struct mt_fragment_plan *plan)
{
    for (unsigned i = 0; i < plan->count; i++) {
        unsigned head = (unsigned)plan->targets[i];
        plan->in_register_loop[i] = false;
        if (head <= i && mt_plan_makes_no_access(plan, head, i))
            while (head <= i)
                plan->in_register_loop[head++] = true;
    }
}

void mt_plan_make(struct mt_fragment_plan *plan, uintptr_t pc, uintptr_t end, bool brief)
{
    unsigned used = NEVER_FREE, unfit = 1 << MT_R12;
    for (plan->count = 0; plan->count < MT_LONGEST_FRAGMENT;) {
        struct mt_decoded *next = &plan->instructions[plan->count];
        mt_decode(pc, end - pc, next);
        used |= next->registers;
        unfit |= next->relative && next->forbids_rex ? HIGH_REGISTERS : 0;
        if (next->kind >= MT_KIND_SYSCALL || !pick_registers(plan, used, unfit))
            break;
        plan->count++;
        if (brief ? next->kind != MT_KIND_PLAIN : !goes_on(plan))
            break;
        pc = mt_instruction_end(next);
    }
    find_targets(plan);
    find_register_loops(plan);
}

static bool starts_block(const struct mt_fragment_plan *plan, unsigned index)
{
    return !index || plan->joined[index] || plan->instructions[index - 1].kind != MT_KIND_PLAIN;
}

unsigned mt_plan_block_end(const struct mt_fragment_plan *plan, unsigned first)
{
    if (!starts_block(plan, first))
        return 0;
    unsigned end = first + 1;
    while (end < plan->count && !starts_block(plan, end))
        end++;
    return end;
}

bool mt_plan_flags_dead(const struct mt_fragment_plan *plan, unsigned from)
{
    unsigned old = MT_ARITHMETIC_FLAGS;
    for (unsigned i = from; i < plan->count && old; i++) {
        const struct mt_decoded *instruction = &plan->instructions[i];
        if (instruction->flags_read & old || instruction->kind != MT_KIND_PLAIN)
            return false;
        old &= ~(unsigned)instruction->flags_written;
    }
    return !old;
}
