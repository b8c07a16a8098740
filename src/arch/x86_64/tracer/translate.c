/* Within a fragment, the cursor register points into the buffer or holds the count. It is not
 * advanced for every access: the translator knows at each instruction how many are `pending`, and
 * adds them all at a branch. An access is written to the buffer before its instruction runs, but
 * becomes pending only after it, so one that a fault or a signal repeats is not recorded twice. */
#include "arch/x86_64/tracer/translate.h"

#include "arch/x86_64/tracer/gate.h"
#include "arch/x86_64/tracer/plan.h"

#include <string.h>

enum {
    STOLEN = MT_HELD_PAIR | MT_HELD_CURSOR,
    MOST_PENDING = 256, /* keeps a counting step within 32 bits */
    FETCH_BLOCK = 64,
    /* What counting code costs beyond the original, in the time of one or two additions. */
    DETOUR_EXIT = 6,
    DETOUR_LOOKUP = 20,
    DETOUR_SLOW_CHECK = 3,
    PTWRITE_BYTES = 5,
};

/* A no-op with room for a number, which tells the site of the ptwrite before it. */
static const uint8_t SITE_TAG[] = {0x0f, 0x1f, 0x80};

/* A jump whose destination has not been written yet. */
struct loose_end {
    uint32_t jump_end;
    uint16_t pending;
    int target; /* an instruction of the fragment, or MT_OUTSIDE for an exit to: */
    uintptr_t pc;
    bool full; /* the exit must reach the runtime, since the quota is used up */
};

struct writer {
    struct mt_cache *cache;
    struct mt_assembler *code;
    struct mt_cache_data *data;
    const struct mt_fragment_plan *plan;
    const struct mt_code_range *range;
    enum mt_trace_mode mode;
    bool records, failed;
    uintptr_t pc; /* the application's, at this point; 0 if it is in `target` */
    unsigned pending;
    uint32_t starts[MT_LONGEST_FRAGMENT];
    uint64_t *counters[MT_LONGEST_FRAGMENT]; /* of the block that starts there, or NULL */
    uint32_t kept_loop; /* where the loop being written starts, if `scratch` holds its counter */
    struct loose_end ends[MT_LONGEST_FRAGMENT + 1];
    unsigned end_count;
};

static uint32_t mark(struct writer *writer, unsigned held)
{
    held |= writer->kept_loop && held & MT_HELD_CURSOR ? MT_HELD_COUNTER : 0;
    return mt_cache_mark(
        writer->cache, (struct mt_mark){.pc = writer->pc,
                                        .pending = (uint16_t)writer->pending,
                                        .held = (uint8_t)(held | (writer->pc ? 0 : MT_HELD_TARGET)),
                                        .cursor = writer->plan->cursor,
                                        .scratch = writer->plan->scratch});
}

static void arrive(struct writer *writer, uintptr_t pc)
{
    writer->pc = pc;
    mark(writer, STOLEN);
}

static struct mt_address spill(const struct writer *writer, int number)
{
    return mt_at_pointer(&writer->data->spills[number]);
}

static int32_t cursor_step(const struct writer *writer, unsigned detour)
{
    return (int32_t)(writer->mode == MT_TRACE_COUNT ? writer->pending << MT_COUNT_SHIFT | detour
                                                    : writer->pending * sizeof(mt_entry));
}

static void advance_cursor(struct writer *writer, unsigned detour)
{
    unsigned cursor = writer->plan->cursor;
    if (cursor_step(writer, detour))
        mt_emit_address(writer->code, cursor, mt_at_register(cursor, cursor_step(writer, detour)));
    writer->pending = 0;
    mark(writer, STOLEN);
}

static void put_cursor_away(struct writer *writer, unsigned detour)
{
    advance_cursor(writer, detour);
    mt_emit_store(writer->code, mt_at_pointer(&writer->data->cursor), writer->plan->cursor);
    mark(writer, MT_HELD_PAIR);
}

static void give_registers_back(struct writer *writer)
{
    mt_emit_load(writer->code, writer->plan->cursor, spill(writer, 0), 8);
    mt_emit_load(writer->code, writer->plan->scratch, spill(writer, 1), 8);
}

static void write_exit(struct writer *writer, bool linkable)
{
    put_cursor_away(writer, DETOUR_EXIT);
    give_registers_back(writer);
    uint32_t index = mark(writer, linkable ? MT_MARK_LINK : 0);
    if (linkable)
        mt_emit_jump(writer->code, writer->code->offset + MT_LINK_BYTES);
    mt_gate_write_exit(writer->cache, index);
}

static void write_lookup(struct writer *writer)
{
    struct mt_assembler *code = writer->code;
    unsigned base = writer->plan->cursor, offset = writer->plan->scratch;
    put_cursor_away(writer, DETOUR_LOOKUP);
    mt_emit_load(code, offset, mt_at_pointer(&writer->data->target), 2);
    mt_emit_address(code, base, mt_at_pointer(writer->data->lookup[writer->mode]));
    mt_emit_load(code, offset, (struct mt_address){.base = base, .index = offset, .scale = 2}, 4);
    mt_emit_address(code, base, mt_at_pointer((void *)code->runs));
    mt_emit_address(code, offset, (struct mt_address){.base = base, .index = offset});
    mt_emit_store(code, mt_at_pointer(&writer->data->jump), offset);
    give_registers_back(writer);
    mt_emit_jump_through(code, mt_at_pointer(&writer->data->jump));
}

static void leave_loose(struct writer *writer, uint32_t jump_end, int target, uintptr_t pc)
{
    writer->ends[writer->end_count++] =
        (struct loose_end){jump_end, (uint16_t)writer->pending, target, pc, false};
}

/* These two check the quota. Each ends in a jump that is taken if some is left, and returns the
 * offset after that jump. The first is faster, but overwrites the flags. */
static uint32_t check_with_flags(struct writer *writer)
{
    unsigned cursor = writer->plan->cursor;
    if (writer->mode == MT_TRACE_COUNT) {
        mt_emit_add(writer->code, cursor, cursor_step(writer, 0));
        writer->pending = 0;
        mark(writer, STOLEN);
        return mt_emit_branch(writer->code, MT_IF_LESS, 0);
    }
    advance_cursor(writer, 0);
    mt_emit_compare(writer->code, cursor, mt_at_pointer(&writer->data->limit));
    return mt_emit_branch(writer->code, MT_IF_LESS, 0);
}

static uint32_t check_without_flags(struct writer *writer)
{
    struct mt_assembler *code = writer->code;
    advance_cursor(writer, DETOUR_SLOW_CHECK);
    mt_emit_store(code, spill(writer, 2), MT_RCX);
    mark(writer, STOLEN | MT_HELD_RCX);
    /* The top byte of the cursor less its limit is 0 only when the limit has been reached. */
    if (writer->mode == MT_TRACE_COUNT) {
        mt_emit_address(code, MT_RCX, mt_at_register(writer->plan->cursor, 0));
        MT_EMIT(code, 0x48, 0x0f, 0xc9); /* bswap rcx */
    } else {
        uintptr_t limit = (uintptr_t)&writer->data->buffer[MT_BUFFER_ENTRIES];
        mt_emit_address32(code, MT_RCX, mt_at_register(writer->plan->cursor, (int32_t)-limit));
        MT_EMIT(code, 0x0f, 0xc9); /* bswap ecx */
    }
    MT_EMIT(code, 0x0f, 0xb6, 0xc9, 0xe3, MT_RESTORE_BYTES + MT_LINK_BYTES); /* movzx; jrcxz */
    mt_emit_load(code, MT_RCX, spill(writer, 2), 8);
    uint32_t jump_end = mt_emit_jump(code, 0);
    mt_emit_load(code, MT_RCX, spill(writer, 2), 8);
    mark(writer, STOLEN);
    return jump_end;
}

/* A register loop never uses up the quota. In its place, this ends the stretch whenever the low 16
 * bits of the loop's counter come round to 0. It overwrites the flags. */
static void write_register_back_edge(struct writer *writer, unsigned target)
{
    struct mt_assembler *code = writer->code;
    struct mt_address counter = mt_at_pointer(writer->counters[target]);
    unsigned scratch = writer->plan->scratch;
    if (writer->kept_loop) {
        mt_emit_add16(code, scratch, 1);
        mt_emit_branch(code, MT_IF_BELOW ^ 1, writer->kept_loop);
        /* This adds the carry, less the trip that will be counted when the loop is entered again.
         */
        mt_emit_address(code, scratch, mt_at_register(scratch, UINT16_MAX));
        mt_emit_store(code, counter, scratch);
    } else {
        mt_emit_load(code, scratch, counter, 2);
        mt_emit_add(code, scratch, -1);
        mt_emit_branch(code, MT_IF_BELOW, writer->starts[target]);
    }
}

/* The quota is checked here and in write_entry, so no loop in the cache can run without a check. */
static void write_back_edge(struct writer *writer, unsigned source, unsigned target)
{
    const struct mt_fragment_plan *plan = writer->plan;
    bool flags_dead = mt_plan_flags_dead(plan, target);
    arrive(writer, plan->instructions[target].pc);
    if (flags_dead && writer->counters[target] && mt_plan_makes_no_access(plan, target, source))
        write_register_back_edge(writer, target);
    else
        mt_emit_retarget(writer->code,
                         flags_dead ? check_with_flags(writer) : check_without_flags(writer),
                         writer->starts[target]);
    write_exit(writer, false);
}

static void write_entry(struct writer *writer)
{
    struct mt_assembler *code = writer->code;
    mark(writer, 0);
    mt_emit_store(code, spill(writer, 0), writer->plan->cursor);
    mt_emit_store(code, spill(writer, 1), writer->plan->scratch);
    mt_emit_load(code, writer->plan->cursor, mt_at_pointer(&writer->data->cursor), 8);
    mark(writer, STOLEN);
    if (mt_plan_flags_dead(writer->plan, 0)) {
        mt_emit_compare(code, writer->plan->cursor, mt_at_pointer(&writer->data->limit));
        leave_loose(writer, mt_emit_branch(code, MT_IF_LESS ^ 1, 0), MT_OUTSIDE, writer->pc);
        writer->ends[writer->end_count - 1].full = true;
    } else if (writer->mode != MT_TRACE_COUNT) { /* a count may overshoot, but a buffer may not */
        uint32_t jump_end = check_without_flags(writer);
        write_exit(writer, false);
        mt_emit_retarget(code, jump_end, code->offset);
    }
}

/* Returns the register that then holds the address. */
static unsigned compute_address(struct writer *writer, struct mt_address address)
{
    struct mt_assembler *code = writer->code;
    unsigned scratch = writer->plan->scratch;
    bool indexed = address.index != MT_NO_REGISTER;
    if (address.thread_relative) {
        struct mt_address self = {0, MT_NO_REGISTER, MT_NO_REGISTER, 0, false, true};
        mt_emit_load(code, scratch, self, 8);
        if (address.base != MT_NO_REGISTER)
            mt_emit_address(code, scratch,
                            (struct mt_address){.base = address.base, .index = scratch});
        address.base = (uint8_t)scratch;
        mt_emit_address(code, scratch, address);
    } else if (address.base >= MT_NO_REGISTER && !indexed) {
        uint64_t whole = (uint64_t)address.displacement;
        mt_emit_constant(code, scratch, address.narrow ? (uint32_t)whole : whole);
    } else if (indexed || address.displacement || address.narrow) {
        mt_emit_address(code, scratch, address);
    } else {
        return address.base;
    }
    return scratch;
}

static struct mt_address buffer_word(const struct writer *writer, unsigned word, unsigned byte)
{
    return mt_at_register(writer->plan->cursor, (writer->pending + word) * sizeof(mt_entry) + byte);
}

static void record_operand(struct writer *writer, const struct mt_decoded *instruction,
                           unsigned operand)
{
    uint32_t site = mt_cache_site(writer->cache, instruction, operand, writer->range);
    unsigned address = compute_address(writer, instruction->operands[operand].address);
    writer->failed |= !site;
    if (writer->mode == MT_TRACE_PTWRITE && !instruction->lanes.count) {
        mt_emit_ptwrite(writer->code, address);
        mt_emit_bytes(writer->code, SITE_TAG, sizeof SITE_TAG);
        mt_emit_bytes(writer->code, &site, sizeof site);
    } else {
        mt_emit_store(writer->code, buffer_word(writer, operand, 0), address);
        mt_emit_store_constant(writer->code, buffer_word(writer, operand, MT_ADDRESS_BITS / 8),
                               site, 2);
    }
}

/* Records the instruction's accesses. Returns what to add to `pending` once it has run. */
static unsigned record(struct writer *writer, const struct mt_decoded *instruction)
{
    const struct mt_lanes *lanes = &instruction->lanes;
    if (!writer->records)
        return 0;
    if (writer->mode == MT_TRACE_COUNT)
        return lanes->count ? lanes->count : instruction->operand_count;
    for (unsigned i = 0; i < instruction->operand_count; i++)
        record_operand(writer, instruction, i);
    if (!lanes->count)
        return instruction->operand_count;
    mt_emit_load_mask(writer->code, writer->plan->scratch, lanes, instruction->operands[0].size);
    mt_emit_store(writer->code, buffer_word(writer, 1, 0), writer->plan->scratch);
    mt_emit_store_indices(writer->code, buffer_word(writer, 2, 0), lanes);
    mt_emit_store_constant(writer->code, mt_at_pointer(&writer->data->gathered), true, 1);
    return MT_LANE_WORDS;
}

static void write_branch(struct writer *writer, const struct mt_decoded *instruction,
                         unsigned index)
{
    int target = writer->plan->targets[index];
    if (target == MT_OUTSIDE || target > (int)index) {
        if (target != MT_OUTSIDE)
            advance_cursor(writer, 0);
        leave_loose(writer, mt_emit_branch(writer->code, instruction->condition, 0), target,
                    instruction->target);
        return;
    }
    unsigned pending = writer->pending;
    uint32_t past = mt_emit_branch(writer->code, instruction->condition ^ 1U, 0);
    write_back_edge(writer, index, (unsigned)target);
    mt_emit_retarget(writer->code, past, writer->code->offset);
    writer->pending = pending;
    if (writer->kept_loop) {
        arrive(writer, mt_instruction_end(instruction));
        mt_emit_store(writer->code, mt_at_pointer(writer->counters[target]), writer->plan->scratch);
        writer->kept_loop = 0;
        mark(writer, STOLEN);
    }
}

static void write_counted_branch(struct writer *writer, const struct mt_decoded *instruction)
{
    mt_emit_bytes(writer->code, (const void *)instruction->pc, instruction->length - 1U);
    MT_EMIT(writer->code, 2);
    arrive(writer, mt_instruction_end(instruction));
    MT_EMIT(writer->code, 0xeb, MT_LINK_BYTES);
    arrive(writer, instruction->target);
    leave_loose(writer, mt_emit_jump(writer->code, 0), MT_OUTSIDE, instruction->target);
}

static void save_indirect_target(struct writer *writer, const struct mt_decoded *instruction)
{
    unsigned holder = instruction->target_register;
    if (holder == MT_NO_REGISTER) {
        struct mt_address address = instruction->operands[0].address;
        holder = writer->plan->scratch;
        if (address.base == MT_RIP)
            address = mt_at_register(compute_address(writer, address), 0);
        mt_emit_load(writer->code, holder, address, 8);
    }
    mt_emit_store(writer->code, mt_at_pointer(&writer->data->target), holder);
}

/* A jump, call or return. The stack gets the application's own return addresses. */
static void write_transfer(struct writer *writer, const struct mt_decoded *instruction,
                           unsigned index, unsigned recorded)
{
    int target = writer->plan->targets[index];
    if (!instruction->target)
        save_indirect_target(writer, instruction);
    if (instruction->kind == MT_KIND_CALL) {
        mt_emit_constant(writer->code, writer->plan->scratch, mt_instruction_end(instruction));
        mt_emit_push(writer->code, writer->plan->scratch);
    } else if (instruction->kind == MT_KIND_RETURN) {
        mt_emit_address(writer->code, MT_RSP, mt_at_register(MT_RSP, 8 + instruction->popped));
    }
    writer->pending += recorded;
    arrive(writer, instruction->target);
    if (!instruction->target) {
        write_lookup(writer);
    } else if (target == MT_OUTSIDE) {
        write_exit(writer, true);
    } else if (target <= (int)index) {
        write_back_edge(writer, index, (unsigned)target);
    } else {
        advance_cursor(writer, 0);
        leave_loose(writer, mt_emit_jump(writer->code, 0), target, instruction->target);
    }
}

/* A short loop is a good deal slower if it spans two of the 64-byte blocks in which the CPU fetches
 * code, so its copy starts at a block. But counting code should run at the original's speed: if the
 * original spans two blocks, that copy gets the original's alignment. */
static void align_loop(struct writer *writer, unsigned head)
{
    const struct mt_fragment_plan *plan = writer->plan;
    unsigned last = head;
    while (plan->targets[last] != (int)head)
        last++;
    uintptr_t start = plan->instructions[head].pc,
              end = mt_instruction_end(&plan->instructions[last]);
    bool mimics = writer->mode == MT_TRACE_COUNT && start / FETCH_BLOCK != (end - 1) / FETCH_BLOCK;
    if (end - start <= FETCH_BLOCK)
        mt_emit_padding(writer->code, ((mimics ? start : 0) - writer->code->offset) % FETCH_BLOCK);
}

/* The counter for the block that starts at this instruction, or NULL if none starts there or this
 * mode does not count it. */
static uint64_t *counter_at(struct writer *writer, unsigned index)
{
    const struct mt_fragment_plan *plan = writer->plan;
    bool counting = writer->mode == MT_TRACE_COUNT, register_loop = plan->in_register_loop[index];
    unsigned end = mt_plan_block_end(plan, index);
    if (!end || !writer->records || (counting && !register_loop))
        return NULL;
    enum mt_block_set set = counting        ? MT_COUNTED_REGISTER_LOOPS
                            : register_loop ? MT_RECORDED_REGISTER_LOOPS
                                            : MT_RECORDED_BLOCKS;
    uintptr_t pc = plan->instructions[index].pc;
    return mt_block_counter(&writer->cache->blocks[set], mt_place_in(writer->range, pc),
                            mt_instruction_end(&plan->instructions[end - 1]) - pc);
}

/* Whether the block is a whole register loop that leaves the scratch register alone. Its counter
 * then stays in that register, and the copy runs as fast as the original. A counter in memory makes
 * each trip wait for the last one's store, which takes longer than a short loop does. */
static bool can_keep_counter(const struct mt_fragment_plan *plan, unsigned first)
{
    unsigned end = mt_plan_block_end(plan, first);
    for (unsigned i = first; i < plan->count; i++)
        if (i < end ? plan->instructions[i].relative || plan->instructions[i].operand_count
                    : plan->targets[i] == (int)first)
            return false;
    return plan->targets[end - 1] == (int)first &&
           plan->instructions[end - 1].kind == MT_KIND_BRANCH && mt_plan_flags_dead(plan, first);
}

/* Writes what comes before an instruction: the places where branches join, and its block's count.
 */
static void write_start(struct writer *writer, unsigned index)
{
    struct mt_assembler *code = writer->code;
    unsigned scratch = writer->plan->scratch;
    uint64_t *counter = writer->counters[index] = counter_at(writer, index);
    bool kept = counter && can_keep_counter(writer->plan, index);
    if (writer->plan->loops[index] && !kept)
        align_loop(writer, index);
    writer->starts[index] = code->offset;
    if (!counter)
        return;
    mt_emit_load(code, scratch, mt_at_pointer(counter), 8);
    mt_emit_address(code, scratch, mt_at_register(scratch, 1));
    if (kept) {
        mt_emit_store_constant(code, mt_at_pointer(&writer->data->kept_counter),
                               (uint32_t)(counter - writer->data->block_counters), 4);
        align_loop(writer, index);
        writer->kept_loop = code->offset;
        mark(writer, STOLEN);
    } else {
        mt_emit_store(code, mt_at_pointer(counter), scratch);
    }
}

/* Returns whether the code after it can be reached from it. */
static bool write_instruction(struct writer *writer, unsigned index)
{
    const struct mt_decoded *instruction = &writer->plan->instructions[index];
    arrive(writer, instruction->pc);
    if (writer->plan->joined[index] || writer->pending > MOST_PENDING)
        advance_cursor(writer, 0);
    write_start(writer, index);
    unsigned recorded = record(writer, instruction);
    switch (instruction->kind) {
    case MT_KIND_PLAIN:
        if (instruction->relative)
            mt_emit_constant(writer->code, writer->plan->scratch, instruction->relative_address);
        mt_emit_copy(writer->code, instruction, writer->plan->scratch);
        writer->pending += recorded;
        return true;
    case MT_KIND_BRANCH:
        write_branch(writer, instruction, index);
        return true;
    case MT_KIND_COUNTED:
        write_counted_branch(writer, instruction);
        return true;
    default:
        write_transfer(writer, instruction, index, recorded);
        return false;
    }
}

static void write_body(struct writer *writer)
{
    const struct mt_fragment_plan *plan = writer->plan;
    bool reachable = true;
    write_entry(writer);
    for (unsigned i = 0; i < plan->count; i++)
        reachable = write_instruction(writer, i);
    if (reachable) {
        arrive(writer, mt_instruction_end(&plan->instructions[plan->count - 1]));
        write_exit(writer, true);
    }
    for (const struct loose_end *end = writer->ends; end < writer->ends + writer->end_count;
         end++) {
        bool inside = end->target != MT_OUTSIDE;
        mt_emit_retarget(writer->code, end->jump_end,
                         inside ? writer->starts[end->target] : writer->code->offset);
        if (inside)
            continue;
        writer->pending = end->pending;
        arrive(writer, end->pc);
        write_exit(writer, !end->full);
    }
}

static void write_lone(struct mt_cache *cache, const struct mt_decoded *instruction)
{
    mt_cache_mark(cache, (struct mt_mark){.pc = instruction->pc});
    mt_emit_copy(&cache->code, instruction, MT_NO_REGISTER);
    uint32_t index = mt_cache_mark(cache, (struct mt_mark){.pc = mt_instruction_end(instruction)});
    if (instruction->kind == MT_KIND_SYSCALL) /* it leaves its return address there */
        mt_emit_constant(&cache->code, MT_RCX, mt_instruction_end(instruction));
    mt_gate_write_exit(cache, index);
}

void mt_translate(struct mt_cache *cache, struct mt_fragment *fragment, uintptr_t pc,
                  const struct mt_code_range *range, enum mt_trace_mode mode,
                  enum mt_variant variant, bool records)
{
    struct mt_fragment_plan plan;
    mt_plan_make(&plan, pc, range->high, variant == MT_VARIANT_BRIEF);
    fragment->offset = cache->code.offset;
    if (!plan.count) {
        enum mt_kind kind = plan.instructions[0].kind;
        fragment->kind = kind == MT_KIND_SYSCALL || kind == MT_KIND_REPEAT ? kind : MT_KIND_UNSAFE;
        if (fragment->kind != MT_KIND_UNSAFE)
            write_lone(cache, &plan.instructions[0]);
        return;
    }
    struct writer writer = {cache, &cache->code, cache->data, &plan,
                            range, mode,         records,     .pc = pc};
    write_body(&writer);
    fragment->kind = writer.failed ? MT_KIND_UNSAFE : MT_KIND_PLAIN;
}

void mt_translate_lookup(struct mt_cache *cache, const struct mt_fragment *fragment, uintptr_t pc,
                         enum mt_trace_mode mode)
{
    struct mt_assembler *code = &cache->code;
    struct mt_address saved = mt_at_pointer(&cache->data->spills[2]);
    uint32_t *slot = &cache->data->lookup[mode][pc % MT_LOOKUP_SLOTS], start = code->offset;
    mt_cache_mark(cache, (struct mt_mark){.held = MT_HELD_TARGET});
    mt_emit_store(code, saved, MT_RCX);
    mt_cache_mark(cache, (struct mt_mark){.held = MT_HELD_TARGET | MT_HELD_RCX});
    /* The low 16 bits chose the slot, so the next 32 decide. */
    mt_emit_load(code, MT_RCX, mt_at_pointer((char *)&cache->data->target + 2), 4);
    mt_emit_address32(code, MT_RCX, mt_at_register(MT_RCX, (int32_t) - (pc >> 16)));
    MT_EMIT(code, 0xe3, MT_RESTORE_BYTES + MT_LINK_BYTES); /* jrcxz */
    mt_emit_load(code, MT_RCX, saved, 8);
    mt_emit_jump(code, *slot);
    mt_emit_load(code, MT_RCX, saved, 8);
    mt_emit_jump(code, fragment->offset);
    *slot = start;
}

uint32_t mt_translated_site(const struct mt_cache *cache, uintptr_t address)
{
    uint32_t site = 0;
    uintptr_t tag = address + PTWRITE_BYTES;
    if (mt_cache_holds(cache, address) &&
        mt_cache_holds(cache, tag + sizeof SITE_TAG + sizeof site) &&
        memcmp((const void *)tag, SITE_TAG, sizeof SITE_TAG) == 0)
        memcpy(&site, (const void *)(tag + sizeof SITE_TAG), sizeof site);
    return site <= cache->site_numbers.count ? site : 0;
}
