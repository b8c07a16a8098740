#include "traced.h"

#include "arch/x86_64/tracer/tracer.h"
#include "base/format.h"
#include "base/random.h"
#include "runtime/signals/signals.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The smaller cache is flushed several times in most programs. */
static const uint32_t CACHE_BYTES[] = {40 << 10, 1 << 20};

struct totals totals;
static struct mt_thread thread;
static struct mt_tracer *tracers[MT_LENGTH(CACHE_BYTES)];

static struct {
    struct mt_tracer *tracer;
    enum watching watching;
    enum disturbance disturbance;
    uint64_t random;
    size_t recorded, step; /* how far along the oracle's accesses and steps it has come */
    unsigned edition, steps_left, split_repeats;
    bool in_gate;
    void *closed_page;
    char difference[200];
} run;

#define DIFFERS(...)                                                                               \
    (void)(*run.difference || mt_format(run.difference, sizeof run.difference, __VA_ARGS__))

static unsigned below(unsigned limit)
{
    return (unsigned)(mt_random(&run.random) % limit);
}

static bool recorded(void *self, const mt_entry *entries, size_t count, const struct mt_site *sites,
                     unsigned edition)
{
    (void)self;
    totals.flushes += run.recorded && edition != run.edition;
    run.edition = edition;
    for (size_t i = 0; run.watching == RECORDING && i < count; i++) {
        const struct access *expected = &oracle.accesses[run.recorded + i];
        const struct mt_site *site = &sites[mt_entry_site(entries[i])];
        if (site->pc != expected->pc || mt_entry_address(entries[i]) != expected->address ||
            site->size != expected->size || site->store != expected->store)
            DIFFERS("access %zu is of %u bytes at %lx by %lx, store %d; not %u at %lx by %lx, %d",
                    run.recorded + i, site->size, mt_entry_address(entries[i]), site->pc,
                    site->store, expected->size, expected->address, expected->pc, expected->store);
    }
    run.recorded += count;
    return !*run.difference;
}

static void reopen_page(void)
{
    if (run.closed_page)
        mprotect(run.closed_page, PAGE, PROT_READ | PROT_WRITE);
    run.closed_page = NULL;
}

/* A gather's pages are spared: the lanes that it finishes before a fault are not recorded. */
static void close_a_page(void)
{
    reopen_page();
    run.closed_page = below(2)
                          ? memory.stack + PAGE * below(offsetof(struct memory, strings) / PAGE + 1)
                      : below(2) ? memory.strings[below(2)] + PAGE * below(STRING_BYTES / PAGE)
                                 : low_cells;
    mprotect(run.closed_page, PAGE, below(2) ? PROT_NONE : PROT_READ);
}

static struct mt_trace_order next(void *self)
{
    (void)self;
    if (run.in_gate)
        syscall(SYS_tgkill, getpid(), gettid(), SIGUSR2);
    run.in_gate = false;
    if (run.disturbance == FAULTS && below(4))
        close_a_page();
    bool counts = run.watching == ALTERNATING ? below(2) : run.watching == COUNTING;
    return (struct mt_trace_order){counts ? MT_TRACE_COUNT : MT_TRACE_RECORD,
                                   1 + below(1U << below(14))};
}

static void ended(void *self, enum mt_trace_ending why)
{
    (void)self;
    if (why != MT_TRACE_UNSAFE)
        DIFFERS("the window ended for reason %d", why);
}

/* Arithmetic flags that the program is about to overwrite may differ. */
static bool is_step(const struct state *state, const struct step *step)
{
    return state->pc == step->state.pc &&
           memcmp(state->registers, step->state.registers, sizeof state->registers) == 0 &&
           !((state->flags ^ step->state.flags) & DIRECTION_FLAG) &&
           (run.watching != RECORDING || run.recorded == step->accesses_before);
}

/* A handler must see a state that the native run passed through, and in the same order. */
static void interrupt(ucontext_t *context)
{
    context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    mt_tracer_capture(run.tracer, context);
    struct state state = state_of(context);
    if (note_at(state.pc) && note_at(state.pc)->repeats) {
        run.split_repeats++; /* the oracle need not have stopped at the same element */
    } else {
        size_t last = run.step;
        while (run.step < oracle.step_count && !is_step(&state, &oracle.steps[run.step]))
            run.step++;
        if (run.step == oracle.step_count)
            DIFFERS("a handler saw a state at %lx that does not follow step %zu", state.pc, last);
    }
    reopen_page();
    mt_tracer_release(run.tracer, context);
}

/* The gate blocks signals, which a trap does not survive. So stepping stops before a system call,
 * and goes on at a signal that `next` sends for when the gate unblocks them. */
static void step_on(ucontext_t *context)
{
    greg_t *saved = context->uc_mcontext.gregs;
    if (run.steps_left-- == 0) {
        totals.signals++;
        interrupt(context);
        run.steps_left = below(1U << below(9)) + below(4);
    }
    saved[REG_EFL] &= ~TRAP_FLAG;
    if (memcmp((const void *)saved[REG_RIP], "\x0f\x05", 2) == 0)
        run.in_gate = true;
    else if (mt_tracer_active(run.tracer))
        saved[REG_EFL] |= TRAP_FLAG;
}

static void on_signal(int signal, ucontext_t *context)
{
    if (signal == 0) {
        mt_tracer_begin(run.tracer);
        mt_tracer_release(run.tracer, context);
    }
    if (signal == SIGILL) {
        reopen_page();
    } else if (signal == SIGSEGV) {
        if (!run.closed_page)
            __builtin_trap();
        totals.faults++;
        interrupt(context);
    } else if (run.disturbance == SIGNALS) {
        step_on(context);
    }
}

int open_tracers(void)
{
    static const struct mt_trace_client client = {recorded, next, ended, NULL, NULL};
    int error = 0;
    mt_signals_thread_start(&thread, false);
    for (size_t i = 0; i < MT_LENGTH(tracers) && !error; i++)
        error = mt_tracer_open(&tracers[i], &thread, &client, CACHE_BYTES[i]);
    return error;
}

static void compare_counts(uint64_t counted)
{
    /* Each part of a repeat is rounded up to whole lines. */
    if (run.watching == COUNTING && counted - oracle.counted > 2 * run.split_repeats)
        DIFFERS("%lu accesses were counted, not %lu", counted, oracle.counted);
    if (run.watching == RECORDING && run.recorded != oracle.access_count)
        DIFFERS("%zu accesses were recorded, not %zu", run.recorded, oracle.access_count);
    totals.accesses += run.watching == RECORDING ? run.recorded : 0;
}

const char *compare_traced(uint64_t seed, enum watching watching, enum disturbance disturbance)
{
    static struct outcome outcome;
    const struct outcome *native = &oracle.outcome;
    memset(&run, 0, sizeof run);
    run.random = mt_hash(seed) + watching + WATCHINGS * disturbance;
    run.tracer = tracers[below(MT_LENGTH(tracers))];
    run.watching = watching;
    run.disturbance = disturbance;
    uint64_t counted_before = mt_tracer_meter(run.tracer)->counted;
    run_program(on_signal, &outcome);
    totals.runs++;
    for (size_t i = 0; i < REGISTERS; i++)
        if (outcome.state.registers[i] != native->state.registers[i])
            DIFFERS("register %zu ends as %lx, not %lx", i, outcome.state.registers[i],
                    native->state.registers[i]);
    if (outcome.state.pc != native->state.pc || outcome.state.flags != native->state.flags)
        DIFFERS("it ends at %lx with flags %lx, not at %lx with %lx", outcome.state.pc,
                outcome.state.flags, native->state.pc, native->state.flags);
    if (memcmp(outcome.memory.stack, native->memory.stack, offsetof(struct memory, lanes)) != 0 ||
        memcmp(outcome.low_cells, native->low_cells, CELL_BYTES) != 0 ||
        memcmp(outcome.thread_cells, native->thread_cells, CELL_BYTES) != 0)
        DIFFERS("memory or the vector registers differ at the end");
    compare_counts(mt_tracer_meter(run.tracer)->counted - counted_before);
    return *run.difference ? run.difference : NULL;
}
