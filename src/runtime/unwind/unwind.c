#include "runtime/unwind/unwind.h"

/* Most saved registers are never needed, so they are read from the stack only on demand. */
struct registers {
    uintptr_t values[MT_CFA + 1];
    uint64_t known, stored; /* bit masks; a stored register's value is the address of its copy */
};

static bool read_word(struct mt_unwinder *unwinder, uintptr_t address, uintptr_t *value)
{
    if (!mt_peek(&unwinder->stack, address, value, sizeof *value))
        return false;
    if (unwinder->word_count < MT_MOST_STACK_WORDS)
        unwinder->words[unwinder->word_count] = (struct mt_stack_word){address, *value};
    unwinder->word_count++;
    return true;
}

/* Whether the register's value is now in `values`. */
static bool settle(struct mt_unwinder *unwinder, struct registers *registers, unsigned number)
{
    uintptr_t *value = &registers->values[number];
    uint64_t bit = UINT64_C(1) << number;
    if (registers->stored & bit && read_word(unwinder, *value, value))
        registers->known |= bit;
    registers->stored &= ~bit;
    return registers->known & bit;
}

/* Gives a value to register `number` of `to`, which has none, if the recipe allows. */
static void apply(struct mt_unwinder *unwinder, struct mt_recipe recipe, struct registers *from,
                  struct registers *to, unsigned number)
{
    uint64_t bit = UINT64_C(1) << number;
    if (recipe.kind == MT_RECIPE_SAME) {
        to->values[number] = from->values[number];
        to->known |= from->known & bit;
        to->stored |= from->stored & bit;
    } else if (recipe.kind == MT_RECIPE_SUM && settle(unwinder, from, recipe.base)) {
        to->values[number] = from->values[recipe.base] + (uintptr_t)recipe.offset;
        to->known |= bit;
    } else if (recipe.kind == MT_RECIPE_STORED && settle(unwinder, from, recipe.base)) {
        to->values[number] = from->values[recipe.base] + (uintptr_t)recipe.offset;
        to->stored |= bit;
        if (recipe.addend && settle(unwinder, to, number))
            to->values[number] += (uintptr_t)recipe.addend;
    }
}

/* Fills in the caller's registers. False if its program counter or stack pointer is in doubt. */
static bool step(struct mt_unwinder *unwinder, const struct mt_unwind_site *site, bool interrupted,
                 struct registers *callee, struct registers *caller)
{
    apply(unwinder, site->rule.cfa, callee, callee, MT_CFA);
    if (!settle(unwinder, callee, MT_CFA) || site->rule.kept[MT_KEPT_PC].kind == MT_RECIPE_SAME)
        return false;
    caller->known = caller->stored = 0;
    for (size_t i = 0; i < MT_KEPT_COUNT; i++)
        apply(unwinder, site->rule.kept[i], callee, caller, mt_kept_registers[i]);
    if (!settle(unwinder, caller, MT_DWARF_PC) || !settle(unwinder, caller, MT_DWARF_SP))
        return false;
    caller->values[MT_DWARF_PC] = mt_return_address(caller->values[MT_DWARF_PC]);
    /* A handler may have a stack of its own, and an interrupted function may have popped its return
     * address. Any other caller is higher up the stack. */
    return site->signal_frame ||
           caller->values[MT_DWARF_SP] >= callee->values[MT_DWARF_SP] + !interrupted;
}

static struct mt_unwound frame_at(const struct mt_unwind_site *site, uintptr_t address,
                                  uintptr_t sp, uint32_t words)
{
    return (struct mt_unwound){.address = address,
                               .place = site->in_module ? address + site->to_place : 0,
                               .function = site->function,
                               .function_size = site->function_size,
                               .words = words,
                               .sp = sp};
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

/* `pair[0]` holds the innermost frame's registers. Frames then use the two in turn. */
static size_t walk(struct mt_unwinder *unwinder, int tid, struct registers pair[2],
                   struct mt_unwound *frames, size_t most, enum mt_path_end *end)
{
    struct mt_unwind_cache *cache = &unwinder->cache;
    uintptr_t bottom = pair[0].values[MT_DWARF_SP]; /* of the stack that the walk is on */
    mt_unwind_cache_begin(cache, tid);

    size_t count = 0;
    unwinder->word_count = 0;
    *end = MT_PATH_LOST;
    for (bool interrupted = true;;) {
        struct registers *registers = &pair[count % 2];
        uintptr_t pc = registers->values[MT_DWARF_PC], sp = registers->values[MT_DWARF_SP];
        const struct mt_unwind_site *site = interrupted ? mt_unwind_cache_interrupted(cache, pc)
                                                        : mt_unwind_cache_caller(cache, pc);
        if (site && count == most)
            *end = MT_PATH_TOO_DEEP;
        if (!site || count == most)
            break;
        frames[count++] = frame_at(site, pc - !interrupted, sp, unwinder->word_count);
        bottom = interrupted ? sp : bottom;
        if (site->rule.kept[MT_KEPT_PC].kind == MT_RECIPE_UNDEFINED) {
            note_stack(unwinder, bottom, sp);
            *end = MT_PATH_WHOLE;
            break;
        }
        if (!step(unwinder, site, interrupted, registers, &pair[count % 2]))
            break;
        interrupted = site->signal_frame;
    }
    if (*end == MT_PATH_LOST && (unwinder->stack.refusal || cache->peek.refusal))
        *end = MT_PATH_REFUSED;
    return count;
}

size_t mt_unwind(struct mt_unwinder *unwinder, int tid, const ucontext_t *context,
                 struct mt_unwound *frames, size_t most, enum mt_path_end *end)
{
    struct registers pair[2] = {0};
    pair->known = mt_registers_of(context, pair->values);
    begin_stack(unwinder, tid, pair->values[MT_DWARF_SP]);
    return walk(unwinder, tid, pair, frames, most, end);
}

size_t mt_unwind_sleeper(struct mt_unwinder *unwinder, int tid, uintptr_t pc, uintptr_t sp,
                         struct mt_unwound *frames, size_t most, enum mt_path_end *end)
{
    struct registers pair[2] = {{.known = UINT64_C(1) << MT_DWARF_PC | UINT64_C(1) << MT_DWARF_SP}};
    pair->values[MT_DWARF_PC] = pc;
    pair->values[MT_DWARF_SP] = sp;
    /* The thread may wake and end at any moment, so its stack is never read in place. */
    mt_peek_begin(&unwinder->stack, tid);
    size_t count = walk(unwinder, tid, pair, frames, most, end);
    unwinder->stack_low = unwinder->stack_high = 0;
    return count;
}

size_t mt_unwind_own(struct mt_unwinder *unwinder, int tid,
                     const struct mt_own_registers *registers, struct mt_unwound *frames,
                     size_t most)
{
    /* The other registers count as saved on the stack, so that `words` lists those that matter. */
    uint64_t position = UINT64_C(1) << MT_DWARF_PC | UINT64_C(1) << MT_DWARF_SP;
    struct registers pair[2] = {
        {.known = registers->known & position, .stored = registers->known & ~position}};
    for (size_t i = 0; i < MT_DWARF_REGISTERS; i++)
        pair->values[i] = (uintptr_t)&registers->values[i];
    pair->values[MT_DWARF_PC] = registers->values[MT_DWARF_PC];
    pair->values[MT_DWARF_SP] = MT_CAN_UNWIND ? registers->values[MT_DWARF_SP] : 0;
    begin_stack(unwinder, tid, pair->values[MT_DWARF_SP]);
    unwinder->stack.own_page = pair->values[MT_DWARF_SP] & -(uintptr_t)MT_PEEK_PAGE;
    enum mt_path_end end;
    return walk(unwinder, tid, pair, frames, most, &end);
}
