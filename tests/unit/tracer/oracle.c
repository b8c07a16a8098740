#include "oracle.h"

#include <assert.h>
#include <signal.h>
#include <unistd.h>

enum { LINE_BYTES = 64 };

struct oracle oracle;

static void log_step(const ucontext_t *context)
{
    assert(oracle.step_count < MT_LENGTH(oracle.steps));
    oracle.steps[oracle.step_count++].state = state_of(context);
}

static void step(int signal, ucontext_t *context)
{
    greg_t *saved = context->uc_mcontext.gregs;
    if (signal == SIGILL)
        return;
    assert(signal != SIGSEGV && note_at(saved[REG_RIP]));
    log_step(context);
    /* The CPU would not stop after a system call, and would show the trap flag in r11. */
    if (note_at(saved[REG_RIP])->calls_system) {
        enum { RESUME_FLAG = 1 << 16 };
        saved[REG_RAX] = getpid();
        saved[REG_RCX] = saved[REG_RIP] += 2;
        saved[REG_R11] = saved[REG_EFL] & ~(TRAP_FLAG | RESUME_FLAG);
        log_step(context);
    }
    saved[REG_EFL] |= TRAP_FLAG;
}

static uint64_t address_of(const struct operand *operand, const struct state *state)
{
    uint64_t address = (uint64_t)operand->displacement;
    if (operand->base < REGISTERS)
        address += state->registers[operand->base];
    if (operand->index < REGISTERS)
        address += state->registers[operand->index] << operand->scale;
    if (operand->narrow)
        address = (uint32_t)address;
    return address + (operand->thread_relative ? thread_pointer() : 0);
}

static void expect(const struct state *state, const struct operand *operand, int64_t offset)
{
    assert(oracle.access_count < MT_LENGTH(oracle.accesses));
    unsigned size = note_at(state->pc)->repeats ? LINE_BYTES : operand->size;
    oracle.accesses[oracle.access_count++] = (struct access){
        state->pc, address_of(operand, state) + (uint64_t)offset, size, operand->store};
}

static void expect_lanes(const struct note *note, const struct state *state)
{
    const struct lanes *lanes = note->lanes;
    for (unsigned lane = 0; lane < lanes->count; lane++)
        if (lanes->mask >> lane & 1)
            expect(state, note->operands,
                   (lanes->wide ? lanes->indices.wide[lane] : lanes->indices.narrow[lane]) *
                       (1 << note->operands[0].scale));
    oracle.counted += lanes->count;
}

/* One access, of a line's size, for each line that an element of each operand starts in. */
static void expect_repeat(const struct note *note, const struct state *state, uint64_t elements)
{
    int64_t size = note->operands[0].size, stride = state->flags & DIRECTION_FLAG ? -size : size;
    for (int64_t i = 0; i < (int64_t)elements; i++)
        for (const struct operand *at = note->operands; at < note->operands + note->count; at++) {
            uint64_t address = address_of(at, state) + (uint64_t)(i * stride);
            if (i == 0 || address / LINE_BYTES != (address - (uint64_t)stride) / LINE_BYTES)
                expect(state, at, i * stride);
        }
    oracle.counted += note->count * ((elements * size + LINE_BYTES - 1) / LINE_BYTES);
}

void consult_oracle(void)
{
    oracle.step_count = oracle.access_count = oracle.counted = 0;
    run_program(step, &oracle.outcome);
    for (struct step *at = oracle.steps, *next; at < oracle.steps + oracle.step_count; at = next) {
        const struct note *note = note_at(at->state.pc);
        at->accesses_before = oracle.access_count;
        oracle.executed[note->family]++;
        for (next = at + 1; note->repeats && next->state.pc == at->state.pc;)
            next++;
        if (note->repeats) {
            expect_repeat(note, &at->state, at->state.registers[RCX] - next->state.registers[RCX]);
        } else if (note->lanes) {
            expect_lanes(note, &at->state);
        } else {
            for (unsigned i = 0; i < note->count; i++)
                expect(&at->state, &note->operands[i], 0);
            oracle.counted += note->count;
        }
    }
}
