/* Puts single instructions together into loops, branches and calls that always come to an end. */
#include "choose.h"

#include "base/random.h"

#include <assert.h>
#include <string.h>
#include <sys/mman.h>

enum { DEEPEST = 3, LOOKUP_PERIOD = 1 << 16, TWINS = 3, TWIN_AT = LOOKUP_PERIOD - 1024 };
enum { SCRATCH = 1 << RAX | 1 << RDX | 1 << RSI | 1 << RDI | 1 << R11 }; /* never counters */

struct memory memory;
uint8_t *low_cells;
_Alignas(64) _Thread_local uint8_t thread_cells[CELL_BYTES];
static unsigned gather_count;

static void emit_block(unsigned depth, unsigned length);

/* Few registers make long fragments. With many, the tracer runs out of those that it can borrow. */
static void choose_pool(void)
{
    unsigned wanted = below(4) ? 3 + below(4) : 10, allowed = 0xffff & ~reserved & ~(1U << RSP);
    for (pool = 0; (unsigned)__builtin_popcount(pool) < wanted;)
        pool |= 1U << below(REGISTERS) & allowed;
}

static void emit_push(unsigned from)
{
    add_access(BYTES(INTEGER, 0x40 | from >> 3, 0x50 | (from & 7)), at_register(RSP, -8, 8, true));
}

static void emit_pop(unsigned to)
{
    add_access(BYTES(INTEGER, 0x40 | to >> 3, 0x58 | (to & 7)), at_register(RSP, 0, 8, false));
}

static void emit_without_operands(void)
{
    static const uint8_t plain[] = {0xf5, 0xf8, 0xf9, 0x98, 0x99, 0x9e, 0x9f}; /* cmc to lahf */
    static const uint8_t x87[][2] = {{0xd9, 0xc9}, {0xdb, 0xf1}, {0xda, 0xc1}, {0xd9, 0xe0}};
    if (below(3))
        BYTES(INTEGER, plain[below(sizeof plain)]);
    else /* fxch, fcomi, fcmovb or fchs */
        emit_bytes(X87, x87[below(MT_LENGTH(x87))], 2);
}

static void emit_absolute_move(void)
{
    bool store = below(2);
    uintptr_t address = (uintptr_t)memory.cells + below(PAGE);
    add_access(BYTES(INTEGER, 0x48, store ? 0xa3 : 0xa1),
               at_register(NONE, (int64_t)address, 8, store));
    emit_number(address, 8);
}

/* The trap flag, which the test sets, is taken out. */
static void emit_flags_to_register(void)
{
    struct operand top = at_register(RSP, 0, 8, true);
    add_access(BYTES(INTEGER, 0x9c), at_register(RSP, -8, 8, true));
    EMIT(.opcode = 0x81, .wide = true, .reg = 4, .operand = &top, .immediate_bytes = 4,
         .immediate = 0x8d5);
    emit_pop(pick_register(0));
}

static void emit_push_and_pop_of_memory(void)
{
    struct operand from = prepare_operand(8, false, false);
    add_access(EMIT(.opcode = 0xff, .reg = 6, .operand = &from), at_register(RSP, -8, 8, true));
    struct operand to = prepare_operand(8, true, false);
    struct note *pop = EMIT(.opcode = 0x8f, .operand = &to);
    to.displacement += to.base == RSP ? 8 : 0;
    pop->operands[0] = at_register(RSP, 0, 8, false);
    add_access(pop, to);
}

static void emit_string(unsigned depth)
{
    enum { MOVS = 0xa4, CMPS = 0xa6, STOS = 0xaa, LODS = 0xac, SCAS = 0xae, MOST_SHORT = 24 };
    static const uint8_t opcodes[] = {MOVS, CMPS, STOS, LODS, SCAS};
    unsigned opcode = opcodes[below(sizeof opcodes)], size = 1U << below(4);
    bool repeats = !(reserved & 1 << RCX) && below(4), compares = opcode == CMPS || opcode == SCAS;
    /* The tracer runs a long one in portions. */
    bool is_long = repeats && size == 8 && depth == 0 && !below(3), backward = !below(3);
    unsigned start = backward ? STRING_BYTES - 256 : 0;
    emit_constant(RSI, (uintptr_t)&memory.strings[0][start + below(128)]);
    emit_constant(RDI, (uintptr_t)&memory.strings[below(2)][start + below(128)]);
    if (repeats)
        emit_constant(RCX, is_long ? 2040 + below(20) : below(MOST_SHORT));
    if (backward)
        BYTES(INTEGER, 0xfd);
    uint8_t bytes[3], *end = bytes;
    if (repeats)
        *end++ = compares && below(2) ? 0xf2 : 0xf3;
    if (size == 2 || size == 8)
        *end++ = size == 2 ? 0x66 : 0x48;
    *end++ = opcode + (size > 1);
    struct note *note = emit_bytes(STRING, bytes, (size_t)(end - bytes));
    note->repeats = repeats;
    if (opcode != STOS && opcode != SCAS)
        add_access(note, at_register(RSI, 0, size, false));
    if (opcode != LODS)
        add_access(note, at_register(RDI, 0, size, !compares));
    if (backward)
        BYTES(INTEGER, 0xfc);
}

/* Lanes that are masked off point anywhere. */
static void fill_lanes(struct lanes *lanes, unsigned element_size)
{
    lanes->mask = below(4) ? below(1 << 16) : 0xffff * below(2);
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        bool active = lanes->mask >> lane & 1;
        int64_t index = active ? (int64_t)below(1000) - 500 : (int64_t)mt_random(&random_state);
        if (lanes->wide)
            lanes->indices.wide[lane] = index;
        else
            lanes->indices.narrow[lane] = (int32_t)index;
        if ((lane + 1) * element_size <= sizeof lanes->mask_vector)
            lanes->mask_vector[(lane + 1) * element_size - 1] = (active ? 128 : 0) + below(128);
    }
}

static void load_vector(enum encoding encoding, unsigned to, const void *from)
{
    struct operand operand = at_pointer(from, 16U << encoding, false);
    EMIT(encoding == EVEX ? AVX512 : AVX2, encoding, .map = 1, .opcode = 0x10, .length = encoding,
         .reg = to, .operand = &operand);
}

static void emit_gather(void)
{
    enum encoding encoding = cpu_runs(AVX512) && below(2) ? EVEX : VEX;
    bool wide = below(2), scatters = encoding == EVEX && below(2);
    unsigned length = below(encoding + 1), size = 4U << wide, vectors = 16 * encoding;
    unsigned index = below(vectors), data = (index + 1 + below(7)) % vectors;
    unsigned mask = encoding == EVEX ? 1 + below(7) : (index + 8 + below(8)) % vectors;
    struct lanes *lanes = &memory.lanes[gather_count++];
    lanes->wide = below(2);
    lanes->count = (16U << length) / MT_MAX(size, 4U << lanes->wide);
    fill_lanes(lanes, size);
    load_vector(encoding, index, &lanes->indices);
    struct operand bits = at_pointer(&lanes->mask, 2, false);
    if (encoding == EVEX) /* kmovw */
        EMIT(AVX512, VEX, .map = 1, .opcode = 0x90, .reg = mask, .operand = &bits);
    else
        load_vector(VEX, mask, lanes->mask_vector);

    struct operand operand = {8 * (int8_t)below(256), pick_register(0), index, below(4),
                              .size = size,           .store = scatters};
    emit_constant(operand.base, (uintptr_t)&memory.gathered[PAGE] - operand.displacement);
    struct note *note = EMIT(GATHER, encoding, 0x66, 2, (scatters ? 0xa0 : 0x90) + lanes->wide,
                             .wide = wide, .reg = data, .operand = &operand, .length = length,
                             .third = encoding == VEX ? mask : 0,
                             .mask = encoding == EVEX ? mask : 0, .vector_index = true);
    note->operands[0].index = NONE;
    note->lanes = lanes;
}

static void emit_system_call(void)
{
    enum { GETPID = 39 };
    emit_constant(RAX, GETPID);
    BYTES(INTEGER, 0x0f, 0x05)->calls_system = true;
}

/* Gives the last instruction a 32-bit distance, and returns its end. */
static uint8_t *emit_distance(const uint8_t *target)
{
    emit_number(target ? (uint64_t)(target - (here + 4)) : 0, 4);
    return here;
}

static void land_here(uint8_t *jump_end)
{
    int32_t distance = (int32_t)(here - jump_end);
    memcpy(jump_end - 4, &distance, 4);
}

static uint8_t *emit_jump(const uint8_t *target)
{
    BYTES(BRANCH, 0xe9);
    return emit_distance(target);
}

static void emit_branches(unsigned depth)
{
    if (!below(3)) {
        BYTES(BRANCH, below(8) ? 0x70 + below(16) : 0xe3, 0); /* or jrcxz */
        uint8_t *end = here;
        emit_any_form();
        end[-1] = (uint8_t)(here - end);
        return;
    }
    BYTES(BRANCH, 0x0f, 0x80 + below(16));
    uint8_t *otherwise = emit_distance(NULL);
    emit_block(depth, below(4));
    uint8_t *past = below(2) ? emit_jump(NULL) : NULL;
    land_here(otherwise);
    if (past) {
        emit_block(depth, below(4));
        land_here(past);
    }
}

static void emit_loop(unsigned depth)
{
    enum { IN_REGISTER, IN_MEMORY, BY_LOOP, BY_JRCXZ } kind = below(reserved & 1 << RCX ? 2 : 4);
    unsigned outer = reserved, counter = RCX, turns = 1 + below(depth == 1 ? 24 : 4);
    struct operand cell = at_pointer(&memory.counters[depth], 8, true);
    if (kind == IN_REGISTER)
        do
            counter = below(REGISTERS);
        while ((reserved | SCRATCH | 1 << RSP) >> counter & 1);
    if (kind == IN_MEMORY) {
        EMIT(.opcode = 0xc7, .wide = true, .operand = &cell, .immediate_bytes = 4,
             .immediate = turns);
    } else {
        emit_constant(counter, turns);
        reserved |= 1U << counter;
    }
    choose_pool();
    uint8_t *top = here;
    emit_block(depth, 1 + below(6));
    if (kind == BY_LOOP) { /* loop, loope or loopne reaches only 128 bytes */
        BYTES(BRANCH, 0xe0 + below(3), 2);
        BYTES(BRANCH, 0xeb, 5);
        emit_jump(top);
    } else if (kind == BY_JRCXZ) { /* every flag stays live */
        struct operand less = at_register(RCX, -1, 0, false);
        EMIT(.opcode = 0x8d, .wide = true, .reg = RCX, .operand = &less);
        BYTES(BRANCH, 0xe3, 5);
        emit_jump(top);
    } else { /* dec, which leaves the carry live */
        EMIT(.opcode = 0xff, .wide = true, .reg = 1, .rm = counter,
             .operand = kind == IN_MEMORY ? &cell : NULL);
        BYTES(BRANCH, 0x0f, 0x85);
        emit_distance(top);
    }
    reserved = outer;
}

/* A call or a jump through a register or memory. Returns the place of the target's address. */
static uint8_t *emit_indirect(bool calls, const uint8_t *target)
{
    bool in_memory = below(2);
    struct operand slot = in_memory ? prepare_operand(8, true, false) : at_pointer(NULL, 0, false);
    unsigned holder = pick_register(1U << slot.base | 1U << slot.index);
    emit_constant(holder, (uintptr_t)target);
    uint8_t *address = here - 8;
    if (in_memory)
        EMIT(.opcode = 0x89, .wide = true, .reg = holder, .operand = &slot);
    slot.store = false;
    struct note *note = EMIT(BRANCH, .prefix = below(4) || slot.thread_relative ? 0 : 0x3e,
                             .opcode = 0xff, .reg = calls ? 2 : 4, .rm = holder,
                             .operand = in_memory ? &slot : NULL); /* 3e is notrack */
    if (calls)
        add_access(note, at_register(RSP, -8, 8, true));
    return address;
}

static void emit_indirect_jump(void)
{
    uint8_t *address = emit_indirect(false, NULL);
    emit_number(mt_random(&random_state), below(8)); /* never run, but the tracer may decode it */
    memcpy(address, &here, sizeof here);
}

static void emit_call(const uint8_t *function)
{
    if (below(2)) {
        emit_indirect(true, function);
    } else {
        add_access(BYTES(BRANCH, 0xe8), at_register(RSP, -8, 8, true));
        emit_distance(function);
    }
}

static void emit_return(bool pops_argument)
{
    struct note *note = pops_argument ? BYTES(BRANCH, 0xc2, 8, 0)
                        : below(2)    ? BYTES(BRANCH, 0xc3)
                                      : BYTES(BRANCH, 0xf3, 0xc3);
    add_access(note, at_register(RSP, 0, 8, false));
}

static void emit_function_and_calls(unsigned depth)
{
    bool framed = !(reserved & 1 << RBP) && below(2), has_argument = !below(4);
    unsigned outer = reserved;
    uint8_t *past = emit_jump(NULL), *function = here;
    if (framed) {
        emit_push(RBP);
        BYTES(INTEGER, 0x48, 0x89, 0xe5); /* mov %rsp, %rbp */
        reserved |= 1 << RBP;
        choose_pool();
    }
    emit_block(depth, below(5));
    if (framed)
        add_access(BYTES(INTEGER, 0xc9), at_register(RBP, 0, 8, false)); /* leave */
    emit_return(has_argument);
    reserved = outer;
    land_here(past);
    for (unsigned calls = 1 + below(2); calls--;) {
        if (has_argument)
            emit_push(pick_register(0));
        emit_call(function);
    }
}

/* Functions whose addresses share a slot of the tracer's table of indirect targets. */
static uint8_t *twin(unsigned number)
{
    return arena + TWIN_AT + number * LOOKUP_PERIOD;
}

static void emit_twins(void)
{
    for (unsigned i = 0; i < TWINS; i++) {
        here = twin(i);
        pool = SCRATCH;
        reserved = 0xffff & ~SCRATCH;
        emit_any_form();
        emit_any_form();
        emit_return(false);
    }
    reserved = 0;
}

static void emit_piece(unsigned depth)
{
    unsigned choice = below(depth < DEEPEST ? 36 : 30);
    if (choice < 18)
        emit_any_form();
    else if (choice < 20)
        emit_without_operands();
    else if (choice == 20)
        emit_flags_to_register();
    else if (choice == 21)
        emit_push_and_pop_of_memory();
    else if (choice == 22)
        emit_string(depth);
    else if (choice < 25 && cpu_runs(GATHER) && gather_count < MOST_GATHERS)
        emit_gather();
    else if (choice < 27)
        emit_indirect(true, twin(below(TWINS)));
    else if (choice == 27)
        emit_indirect_jump();
    else if (choice == 28 && !(reserved & 1 << RCX) && !below(3))
        emit_system_call();
    else if (choice < 30)
        emit_absolute_move();
    else if (choice < 32)
        emit_branches(depth + 1);
    else if (choice < 35)
        emit_loop(depth + 1);
    else
        emit_function_and_calls(depth + 1);
}

static void emit_block(unsigned depth, unsigned length)
{
    while (length--) {
        if (!below(depth ? 16 : 4))
            choose_pool();
        emit_piece(depth);
    }
}

/* Loads or stores every vector, opmask and x87 register, so that comparing memory compares them. */
static void move_all_registers(bool store)
{
    enum { X87_REGISTERS = 4 };
    enum encoding encoding = cpu_runs(AVX512) ? EVEX : cpu_runs(AVX2) ? VEX : LEGACY;
    uint8_t *place = memory.vectors;
    for (unsigned i = 0; i < (encoding == EVEX ? 32 : 16); i++, place += 64) {
        struct operand operand = at_pointer(place, 16U << encoding, store);
        EMIT(SSE + encoding, encoding, .map = 1, .opcode = 0x10 + store, .length = encoding,
             .reg = i, .operand = &operand);
    }
    for (unsigned i = 0; encoding == EVEX && i < 8; i++, place += 2) {
        struct operand operand = at_pointer(place, 2, store);
        EMIT(AVX512, VEX, .map = 1, .opcode = 0x90 + store, .reg = i, .operand = &operand);
    }
    for (unsigned i = 0; i < X87_REGISTERS; i++, place += 16) { /* fild, or fstp */
        struct operand operand = at_pointer(place, store ? 10 : 4, store);
        EMIT(X87, .opcode = 0xdb, .reg = store ? 7 : 0, .operand = &operand);
    }
    struct operand control = at_pointer(place, 4, true);
    EMIT(SSE, .map = 1, .opcode = 0xae, .reg = 3, .operand = &control);
}

static void fill(void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i += 8)
        memcpy((uint8_t *)bytes + i, &(uint64_t){mt_random(&random_state)}, 8);
}

uintptr_t generate_program(uint64_t seed)
{
    if (!low_cells)
        low_cells = mmap(NULL, CELL_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
    random_state = mt_hash(seed);
    gather_count = 0;
    fill(&memory, sizeof memory);
    fill(low_cells, CELL_BYTES);
    fill(thread_cells, CELL_BYTES);
    open_arena();
    emit_twins();
    here = arena;
    move_all_registers(false);
    choose_pool();
    emit_block(0, 40);
    move_all_registers(true);
    BYTES(INTEGER, 0x0f, 0x0b);
    assert(here < twin(0));
    close_arena();
    return (uintptr_t)arena;
}
