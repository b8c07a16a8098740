/* Steps from frame to frame. */
#include "runtime/unwind/unwind.h"

#include "arch/context.h"

/* Most saved registers are never needed, so they are read from the stack only on demand. */
struct registers {
    uintptr_t values[MT_CFA + 1];
    uint32_t known, stored; /* bit masks; a stored register's value is the address of its copy */
};

static struct registers interrupted_registers(const ucontext_t *context)
{
    struct registers registers = {.values[DW_X86_rip] = mt_context_pc(context)};
#if defined(__x86_64__)
    static const uint8_t in_dwarf_order[DW_X86_REGISTERS] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (size_t i = 0; i < DW_X86_REGISTERS; i++)
        registers.values[i] = (uintptr_t)context->uc_mcontext.gregs[in_dwarf_order[i]];
    registers.known = (1U << DW_X86_REGISTERS) - 1;
#endif
    return registers;
}

/* Whether the register's value is now in `values`. */
static bool settle(struct mt_peek *stack, struct registers *registers, unsigned number)
{
    uintptr_t *value = &registers->values[number];
    uint32_t bit = 1U << number;
    if (registers->stored & bit && mt_peek(stack, *value, value, sizeof *value))
        registers->known |= bit;
    registers->stored &= ~bit;
    return registers->known & bit;
}

/* Gives a value to register `number` of `to`, which has none, if the recipe allows. */
static void apply(struct mt_peek *stack, struct mt_recipe recipe, struct registers *from,
                  struct registers *to, unsigned number)
{
    uint32_t bit = 1U << number;
    if (recipe.kind == MT_RECIPE_SAME) {
        to->values[number] = from->values[number];
        to->known |= from->known & bit;
        to->stored |= from->stored & bit;
    } else if (recipe.kind == MT_RECIPE_SUM && settle(stack, from, recipe.base)) {
        to->values[number] = from->values[recipe.base] + (uintptr_t)recipe.offset;
        to->known |= bit;
    } else if (recipe.kind == MT_RECIPE_STORED && settle(stack, from, recipe.base)) {
        to->values[number] = from->values[recipe.base] + (uintptr_t)recipe.offset;
        to->stored |= bit;
        if (recipe.addend && settle(stack, to, number))
            to->values[number] += (uintptr_t)recipe.addend;
    }
}

/* Fills in the caller's registers. False if its program counter or stack pointer is in doubt. */
static bool step(struct mt_peek *stack, const struct mt_unwind_site *site, bool interrupted,
                 struct registers *callee, struct registers *caller)
{
    apply(stack, site->rule.cfa, callee, callee, MT_CFA);
    if (!settle(stack, callee, MT_CFA) || site->rule.kept[MT_KEPT_PC].kind == MT_RECIPE_SAME)
        return false;
    caller->known = caller->stored = 0;
    for (size_t i = 0; i < MT_KEPT_COUNT; i++)
        apply(stack, site->rule.kept[i], callee, caller, mt_kept_registers[i]);
    if (!settle(stack, caller, DW_X86_rip) || !settle(stack, caller, DW_X86_rsp))
        return false;
    /* A handler may have a stack of its own, and an interrupted function may have popped its return
     * address. Any other caller is higher up the stack. */
    return site->signal_frame ||
           caller->values[DW_X86_rsp] >= callee->values[DW_X86_rsp] + !interrupted;
}

static struct mt_unwound frame_at(const struct mt_unwind_site *site, uintptr_t address)
{
    return (struct mt_unwound){address, site->in_module ? address + site->to_place : 0,
                               site->function, site->function_size};
}

static void begin_stack(struct mt_unwinder *unwinder, int tid, uintptr_t sp)
{
    if (tid != unwinder->stack.tid)
        unwinder->stack_low = unwinder->stack_high = 0;
    mt_peek_begin(&unwinder->stack, tid);
    if (unwinder->stack_low <= sp && sp < unwinder->stack_high) {
        unwinder->stack.live_low = sp;
        unwinder->stack.live_high = unwinder->stack_high;
    }
}

static void note_stack(struct mt_unwinder *unwinder, uintptr_t low, uintptr_t high)
{
    unwinder->stack_low = high == unwinder->stack_high ? MT_MIN(low, unwinder->stack_low) : low;
    unwinder->stack_high = high;
}

size_t mt_unwind(struct mt_unwinder *unwinder, int tid, const ucontext_t *context,
                 struct mt_unwound *frames, size_t most, enum mt_path_end *end)
{
    struct mt_unwind_cache *cache = &unwinder->cache;
    struct registers pair[2] = {interrupted_registers(context)};
    uintptr_t bottom = pair[0].values[DW_X86_rsp]; /* of the stack that the walk is on */
    begin_stack(unwinder, tid, bottom);
    mt_unwind_cache_begin(cache, tid);

    size_t count = 0;
    *end = MT_PATH_LOST;
    for (bool interrupted = true;;) {
        struct registers *registers = &pair[count % 2];
        uintptr_t pc = registers->values[DW_X86_rip], sp = registers->values[DW_X86_rsp];
        const struct mt_unwind_site *site = interrupted ? mt_unwind_cache_interrupted(cache, pc)
                                                        : mt_unwind_cache_caller(cache, pc);
        if (site && count == most)
            *end = MT_PATH_TOO_DEEP;
        if (!site || count == most)
            break;
        frames[count++] = frame_at(site, pc - !interrupted);
        bottom = interrupted ? sp : bottom;
        if (site->rule.kept[MT_KEPT_PC].kind == MT_RECIPE_UNDEFINED) {
            note_stack(unwinder, bottom, sp);
            *end = MT_PATH_WHOLE;
            break;
        }
        if (!step(&unwinder->stack, site, interrupted, registers, &pair[count % 2]))
            break;
        interrupted = site->signal_frame;
    }
    if (*end == MT_PATH_LOST && (unwinder->stack.refusal || cache->peek.refusal))
        *end = MT_PATH_REFUSED;
    return count;
}
