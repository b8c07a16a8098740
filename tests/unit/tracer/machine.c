#include "machine.h"

#include "base/random.h"

#include <signal.h>
#include <string.h>

enum { ARITHMETIC_FLAGS = 0x8d5 };

static const int slots[REGISTERS] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                     REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                     REG_R12, REG_R13, REG_R14, REG_R15};
static struct outcome start;
static struct state end;
static gregset_t caller;
static void (*observer)(int signal, ucontext_t *context);

struct state state_of(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    struct state state = {.pc = saved[REG_RIP],
                          .flags = saved[REG_EFL] & (ARITHMETIC_FLAGS | DIRECTION_FLAG)};
    for (size_t i = 0; i < REGISTERS; i++)
        state.registers[i] = saved[slots[i]];
    return state;
}

static void save_memory(struct outcome *to)
{
    memcpy(&to->memory, &memory, sizeof memory);
    memcpy(to->low_cells, low_cells, CELL_BYTES);
    memcpy(to->thread_cells, thread_cells, CELL_BYTES);
}

void load_program(uint64_t seed)
{
    start.state.pc = generate_program(seed);
    start.state.flags = mt_random(&seed) & ARITHMETIC_FLAGS;
    for (size_t i = 0; i < REGISTERS; i++)
        start.state.registers[i] = mt_random(&seed);
    start.state.registers[RSP] = (uintptr_t)&memory.stack[PAGE + 16];
    save_memory(&start);
}

/* SIGUSR1 exchanges its caller's registers for the program's, and the program's ud2 brings them
 * back. A caller does not expect its vector registers to be kept. */
static void on_any_signal(int signal, siginfo_t *info, void *argument)
{
    (void)info;
    ucontext_t *context = argument;
    greg_t *saved = context->uc_mcontext.gregs;
    if (signal == SIGUSR1) {
        memcpy(caller, saved, sizeof caller);
        for (size_t i = 0; i < REGISTERS; i++)
            saved[slots[i]] = (greg_t)start.state.registers[i];
        saved[REG_RIP] = (greg_t)start.state.pc;
        saved[REG_EFL] = (saved[REG_EFL] & ~ARITHMETIC_FLAGS) | (greg_t)start.state.flags;
        context->uc_mcontext.fpregs->mxcsr = 0x1f80;
        context->uc_mcontext.fpregs->swd = 0;
    }
    observer(signal == SIGUSR1 ? 0 : signal, context);
    if (signal == SIGILL) {
        end = state_of(context);
        memcpy(saved, caller, sizeof caller);
    }
}

void run_program(void (*on_signal)(int signal, ucontext_t *context), struct outcome *outcome)
{
    static const int signals[] = {SIGUSR1, SIGUSR2, SIGILL, SIGTRAP, SIGSEGV};
    struct sigaction action = {.sa_sigaction = on_any_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK},
                     before[MT_LENGTH(signals)];
    sigfillset(&action.sa_mask);
    memcpy(&memory, &start.memory, sizeof memory);
    memcpy(low_cells, start.low_cells, CELL_BYTES);
    memcpy(thread_cells, start.thread_cells, CELL_BYTES);
    observer = on_signal;
    for (size_t i = 0; i < MT_LENGTH(signals); i++)
        sigaction(signals[i], &action, &before[i]);
    raise(SIGUSR1);
    for (size_t i = 0; i < MT_LENGTH(signals); i++)
        sigaction(signals[i], &before[i], NULL);
    outcome->state = end;
    save_memory(outcome);
}
