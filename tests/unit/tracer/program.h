/* Random x86-64 programs for the tracer's differential test. Their generator encodes instructions
 * itself and notes what each one accesses, so the test owes nothing to Zydis or to the tracer. */
#ifndef MT_TESTS_TRACER_PROGRAM_H
#define MT_TESTS_TRACER_PROGRAM_H

#include "base/compiler.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R11 = 11, REGISTERS = 16, NONE = 16, RIP };
enum { PAGE = 4096, CELL_BYTES = 2 * PAGE, STRING_BYTES = 6 * PAGE, MOST_GATHERS = 256 };

enum family { INTEGER, ATOMIC, SSE, AVX2, AVX512, X87, STRING, GATHER, BRANCH, FAMILIES };

struct operand {
    int64_t displacement; /* with RIP, the whole address */
    uint8_t base, index, scale;
    bool narrow, thread_relative;
    uint8_t size;
    bool store;
};

/* A gather's or scatter's vectors, which the program loads from here. */
struct lanes {
    union {
        int32_t narrow[16];
        int64_t wide[8];
    } indices;
    uint8_t mask_vector[32];
    uint16_t mask;
    uint8_t count;
    bool wide;
};

struct note {
    enum family family;
    bool repeats, calls_system;
    uint8_t count;
    struct operand operands[2]; /* loads first */
    const struct lanes *lanes;
};

/* All that a program reads or writes, but for `low_cells` and `thread_cells`. */
extern struct memory {
    _Alignas(PAGE) uint8_t stack[CELL_BYTES];
    uint8_t cells[CELL_BYTES], strings[2][STRING_BYTES];
    uint8_t gathered[CELL_BYTES];
    uint8_t vectors[PAGE]; /* the registers' values at the start, and at the end */
    uint64_t counters[8];
    struct lanes lanes[MOST_GATHERS];
} memory;
extern uint8_t *low_cells; /* below 2 GiB */
extern _Thread_local uint8_t thread_cells[CELL_BYTES];

/* Writes a program into this executable's text, fills its memory, and returns where it starts. It
 * takes any values in the registers but rsp, and ends at a ud2. */
uintptr_t generate_program(uint64_t seed);

/* NULL unless one of its instructions starts there. */
const struct note *note_at(uintptr_t pc);

bool cpu_runs(enum family family);
uintptr_t thread_pointer(void);

#endif
