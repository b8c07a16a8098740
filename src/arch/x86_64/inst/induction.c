/* The loop's body is run on motions in place of numbers. At first every variable that it writes is
 * erratic. One that comes back to the header as itself plus something still is an induction
 * variable, and the body is run again with that knowledge, until nothing more is learnt. */
#include "arch/x86_64/inst/induction.h"

#include "arch/x86_64/inst/motion.h"
#include "tools/cli/cli.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SLOTS = 96, MOST_VARIABLES = MT_REGISTERS + MOST_SLOTS, NO_SLOT = -1 };

/* The variables are the registers, and the slots: places in memory that the loop stores to at an
 * address that it cannot change, such as a counter on the stack. */
struct analysis {
    const struct mt_flow_loop *loop;
    uint32_t written;
    struct mt_address_form slots[MOST_SLOTS];
    size_t variables;
    bool slots_missing;
    /* The variables at the start of each block, and last of all where the next iteration starts. */
    struct mt_motion *states;
    bool *reached, changed;
};

static bool is_slot_address(const struct analysis *analysis, const struct mt_address_form *address)
{
    return address->index == MT_NO_REGISTER &&
           (address->base == MT_NO_REGISTER || !(analysis->written >> address->base & 1));
}

static int slot_at(const struct analysis *analysis, const struct mt_address_form *address)
{
    if (is_slot_address(analysis, address))
        for (size_t i = MT_REGISTERS; i < analysis->variables; i++) {
            const struct mt_address_form *slot = &analysis->slots[i - MT_REGISTERS];
            if (slot->base == address->base && slot->displacement == address->displacement)
                return (int)i;
        }
    return NO_SLOT;
}

static void add_slot(struct analysis *analysis, const struct mt_address_form *address)
{
    if (!is_slot_address(analysis, address) || slot_at(analysis, address) != NO_SLOT)
        return;
    if (analysis->variables < MOST_VARIABLES)
        analysis->slots[analysis->variables++ - MT_REGISTERS] = *address;
    else
        analysis->slots_missing = true;
}

static void find_variables(struct analysis *analysis)
{
    struct mt_basic_block **blocks = analysis->loop->blocks;
    for (size_t i = 0; i < analysis->loop->count; i++)
        for (const struct mt_instruction *at = blocks[i]->first; at < blocks[i]->end; at++)
            analysis->written |= at->writes;
    for (size_t i = 0; i < analysis->loop->count; i++)
        for (const struct mt_instruction *at = blocks[i]->first; at < blocks[i]->end; at++)
            if (at->access.store)
                add_slot(analysis, &at->address);
}

static struct mt_motion address_of(const struct mt_address_form *address,
                                   const struct mt_motion *state)
{
    struct mt_motion sum = mt_motion_number(address->displacement);
    if (address->base != MT_NO_REGISTER)
        sum = mt_motion_add(state[address->base], sum);
    if (address->index != MT_NO_REGISTER)
        sum = mt_motion_add(
            sum, mt_motion_multiply(state[address->index], mt_motion_number(address->scale)));
    return sum;
}

/* Memory at a still address is taken to keep its value unless the loop plainly stores to it. */
static struct mt_motion load(const struct analysis *analysis, const struct mt_address_form *address,
                             const struct mt_motion *state)
{
    int slot = slot_at(analysis, address);
    if (slot != NO_SLOT)
        return state[slot];
    bool still = address_of(address, state).pace == MT_STILL && !analysis->slots_missing;
    return mt_motion_unknown(still ? MT_STILL : MT_ERRATIC);
}

static struct mt_motion value_of(const struct analysis *analysis,
                                 const struct mt_instruction *instruction, struct mt_term term,
                                 const struct mt_motion *state)
{
    if (term.kind == MT_TERM_REGISTER)
        return state[term.value];
    if (term.kind == MT_TERM_MEMORY)
        return load(analysis, &instruction->address, state);
    if (term.kind == MT_TERM_ADDRESS)
        return address_of(&instruction->address, state);
    return mt_motion_number(term.value);
}

static bool reads_only_still(const struct analysis *analysis,
                             const struct mt_instruction *instruction,
                             const struct mt_motion *state)
{
    for (uint32_t rest = instruction->reads; rest; rest &= rest - 1)
        if (state[__builtin_ctz(rest)].pace != MT_STILL)
            return false;
    if (instruction->access.load && load(analysis, &instruction->address, state).pace != MT_STILL)
        return false;
    return !instruction->opaque;
}

static struct mt_motion result_of(const struct analysis *analysis,
                                  const struct mt_instruction *instruction,
                                  const struct mt_motion *state)
{
    if (instruction->operation == MT_OTHER)
        return mt_motion_unknown(reads_only_still(analysis, instruction, state) ? MT_STILL
                                                                                : MT_ERRATIC);
    struct mt_motion left = value_of(analysis, instruction, instruction->left, state);
    struct mt_motion right = value_of(analysis, instruction, instruction->right, state);
    switch (instruction->operation) {
    case MT_ADD:
        return mt_motion_add(left, right);
    case MT_SUBTRACT:
        return mt_motion_add(left, mt_motion_multiply(right, mt_motion_number(-1)));
    case MT_MULTIPLY:
        return mt_motion_multiply(left, right);
    case MT_CHOOSE:
        return mt_motion_join(left, right);
    default:
        return left;
    }
}

static void execute(const struct analysis *analysis, const struct mt_instruction *instruction,
                    struct mt_motion *state)
{
    struct mt_motion result = result_of(analysis, instruction, state);
    int slot = instruction->access.store ? slot_at(analysis, &instruction->address) : NO_SLOT;
    if (slot != NO_SLOT)
        state[slot] = result;
    for (uint32_t rest = instruction->writes; rest; rest &= rest - 1)
        state[__builtin_ctz(rest)] = result;
}

static struct mt_motion *state_at(const struct analysis *analysis, size_t place)
{
    return analysis->states + place * analysis->variables;
}

static void follow_edge(struct analysis *analysis, const struct mt_edge *edge,
                        const struct mt_motion *state)
{
    size_t place = edge->to->place ? edge->to->place : analysis->loop->count;
    bool closes_inner_loop = edge->to->place && mt_edge_leads_back(edge);
    struct mt_motion *known = state_at(analysis, place);
    for (size_t i = 0; i < analysis->variables; i++) {
        struct mt_motion joined =
            analysis->reached[place] ? mt_motion_join(known[i], state[i]) : state[i];
        /* Where an inner loop leaves its own counters is not known. */
        if (closes_inner_loop &&
            (known[i].offset != state[i].offset || known[i].exact != state[i].exact)) {
            joined.pace = MT_ERRATIC;
            joined.step = 0;
        }
        analysis->changed |= closes_inner_loop && !mt_motion_equal(joined, known[i]);
        known[i] = joined;
    }
    analysis->reached[place] = true;
}

static void run_body(struct analysis *analysis)
{
    const struct mt_flow_loop *loop = analysis->loop;
    memset(analysis->reached + 1, false, loop->count);
    do {
        analysis->changed = false;
        for (size_t place = 0; place < loop->count; place++) {
            const struct mt_basic_block *block = loop->blocks[place];
            struct mt_motion state[MOST_VARIABLES];
            memcpy(state, state_at(analysis, place), analysis->variables * sizeof *state);
            for (const struct mt_instruction *at = block->first; at < block->end; at++)
                execute(analysis, at, state);
            for (const struct mt_edge *edge = block->out; edge; edge = edge->next_out)
                if (edge->to->loop == loop->blocks[0])
                    follow_edge(analysis, edge, state);
        }
    } while (analysis->changed);
}

/* Returns whether a variable turned out not to be erratic. */
static bool learn(struct analysis *analysis)
{
    struct mt_motion *before = state_at(analysis, 0);
    const struct mt_motion *after = state_at(analysis, analysis->loop->count);
    bool learnt = false;
    for (size_t i = 0; i < analysis->variables; i++) {
        if (before[i].pace != MT_ERRATIC)
            continue;
        if (after[i].origin == before[i].origin) {
            before[i].pace = after[i].exact && !after[i].offset ? MT_STILL : MT_STEADY;
            before[i].step = after[i].exact ? after[i].offset : 0;
        } else {
            before[i].pace = after[i].pace;
            before[i].step = after[i].step;
        }
        learnt |= before[i].pace != MT_ERRATIC;
    }
    return learnt;
}

static void class_block(const struct analysis *analysis, size_t place)
{
    static const enum mt_pattern patterns[] = {[MT_STILL] = MT_PATTERN_CONSTANT,
                                               [MT_STEADY] = MT_PATTERN_STRIDED,
                                               [MT_ERRATIC] = MT_PATTERN_INDIRECT};
    const struct mt_basic_block *block = analysis->loop->blocks[place];
    struct mt_motion *state = state_at(analysis, place);
    for (struct mt_instruction *at = block->first; at < block->end; at++) {
        struct mt_operand *access = &at->access;
        bool open = access->pattern == MT_PATTERNS || access->pattern == MT_PATTERN_CONSTANT;
        if (mt_accesses_memory(at) && open && !access->fixed) {
            struct mt_motion address = address_of(&at->address, state);
            access->pattern = patterns[address.pace];
            access->stride = (int64_t)address.step;
        }
        execute(analysis, at, state);
    }
}

void mt_class_loop(const struct mt_flow_loop *loop)
{
    struct analysis analysis = {.loop = loop, .variables = MT_REGISTERS};
    find_variables(&analysis);
    analysis.states = mt_allocate((loop->count + 1) * analysis.variables, sizeof *analysis.states);
    analysis.reached = mt_allocate(loop->count + 1, sizeof *analysis.reached);
    for (size_t i = 0; i < analysis.variables; i++) {
        bool written = i >= MT_REGISTERS || analysis.written >> i & 1;
        analysis.states[i] = (struct mt_motion){
            .pace = written ? MT_ERRATIC : MT_STILL, .origin = (uint16_t)(i + 1), .exact = true};
    }
    do
        run_body(&analysis);
    while (learn(&analysis));
    for (size_t place = 0; place < loop->count; place++)
        class_block(&analysis, place);
    free(analysis.reached);
    free(analysis.states);
}
