/* Runs the generated program: natively, one instruction at a time, or under the tracer. */
#ifndef MT_TESTS_TRACER_MACHINE_H
#define MT_TESTS_TRACER_MACHINE_H

#include "program.h"

#include <ucontext.h>

enum { TRAP_FLAG = 1 << 8, DIRECTION_FLAG = 1 << 10 };

struct state {
    uint64_t registers[REGISTERS], pc, flags;
};

struct outcome {
    struct state state;
    struct memory memory;
    uint8_t low_cells[CELL_BYTES], thread_cells[CELL_BYTES];
};

struct state state_of(const ucontext_t *context);

/* Generates a program, and notes the state in which each of its runs begins. */
void load_program(uint64_t seed);

/* Runs it to its end. `on_signal` is called with the first context, as signal 0, and then for each
 * SIGTRAP, SIGSEGV and SIGUSR2 and the final SIGILL, with all signals blocked. */
void run_program(void (*on_signal)(int signal, ucontext_t *context), struct outcome *outcome);

#endif
