#include "arch/x86_64/tracer/tracer.h"

#include "arch/x86_64/tracer/gate.h"
#include "arch/x86_64/tracer/original_pc.h"
#include "arch/x86_64/tracer/policy.h"
#include "arch/x86_64/tracer/processor.h"
#include "arch/x86_64/tracer/repeat.h"
#include "arch/x86_64/tracer/translate.h"
#include "base/clock.h"
#include "base/lock.h"
#include "base/pages.h"
#include "runtime/signals/signals.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

enum state {
    IDLE,
    RUNNING, /* in the cache or the runtime */
    HELD,    /* by a signal, or about to start; mt_tracer_release goes on */
    PAUSED,  /* by mt_thread_enter */
};

enum {
    LONGEST_TRANSIT = 4000, /* clock units, or 1 to 2 us: `transit` until a stretch is shorter */
    MOST_COUNTED = 1 << 22, /* the largest quota: about a millisecond of accesses */
    TRAP_FLAG = 1 << 8,
    ALIGN_FLAG = 1 << 18,
};

struct mt_tracer {
    struct mt_thread *thread;
    const struct mt_trace_client *client;
    struct mt_cache cache;
    enum state state;
    unsigned generation; /* of the load map that the cache holds code from */

    /* The current stretch in the cache. */
    enum mt_trace_mode mode;
    enum mt_kind kind; /* of its first fragment */
    uint64_t first_cursor, syscall;
    struct mt_repeat repeat;

    struct mt_trace_meter meter;
    uint64_t clock; /* when the meter was last read */
    /* The time of the shortest stretch so far. It is taken for what the gate adds to each. */
    uint64_t transit;
    struct mt_delivery delivery;
    struct mt_processor processor;
};

/* Where the thread is, in the application's terms, while the tracer has it. */
struct position {
    uint64_t *registers;
    uintptr_t pc;
    uint64_t signal_mask;
    enum mt_variant variant;
    uint32_t link; /* the end of the jump that led here, if it may be patched to skip the runtime */
    bool indirect;
};

static MT_THREAD_LOCAL struct mt_tracer *current;

/* mt_thread_enter calls this during a window. Its body never matters: the runtime sees the call of
 * this address, and lets the thread go on natively. */
static void pause_window(void)
{
}

/* mt_thread_leave calls this natively, and it enters the runtime through the gate. */
static void resume_window(void)
{
    ((void (*)(void))(current->cache.code.runs + current->cache.resume))();
}

static void set_state(struct mt_tracer *tracer, enum state state)
{
    tracer->state = state;
    tracer->thread->pause = state == RUNNING ? pause_window : NULL;
    tracer->thread->resume = state == PAUSED ? resume_window : NULL;
}

static void end_window(struct mt_tracer *tracer, enum mt_trace_ending why)
{
    set_state(tracer, IDLE);
    tracer->client->ended(tracer->client->self, why);
}

static uint64_t lap(struct mt_tracer *tracer)
{
    uint64_t before = tracer->clock;
    tracer->clock = mt_clock_now();
    return tracer->clock - before;
}

static uint32_t site_at(struct mt_thread *thread, uintptr_t ip)
{
    (void)thread;
    return mt_translated_site(&current->cache, ip);
}

/* Accounts for the stretch that has just ended. */
static void collect(struct mt_tracer *tracer, struct position *position)
{
    struct mt_trace_meter *meter = &tracer->meter;
    uint64_t took = lap(tracer), moved = tracer->cache.data->cursor - tracer->first_cursor;
    tracer->transit = MT_MIN(tracer->transit, took);
    meter->own += tracer->transit;
    meter->running += tracer->kind == MT_KIND_SYSCALL ? 0 : took - tracer->transit;
    bool counting = tracer->mode == MT_TRACE_COUNT;
    if (tracer->kind == MT_KIND_SYSCALL) {
        mt_policy_after_syscall(tracer->syscall, position->registers);
    } else if (tracer->kind == MT_KIND_REPEAT) {
        uint64_t accesses = mt_repeat_finish(&tracer->repeat, position->registers, &position->pc,
                                             counting ? NULL : &tracer->delivery);
        meter->counted += counting ? accesses : 0;
    } else if (counting) {
        meter->counted += moved >> MT_COUNT_SHIFT;
        meter->detours += moved % (1 << MT_COUNT_SHIFT);
    } else if (tracer->mode == MT_TRACE_RECORD) {
        mt_delivery_buffer(&tracer->delivery, (const mt_entry *)tracer->first_cursor);
    } else {
        mt_delivery_transport(&tracer->delivery, (const mt_entry *)tracer->first_cursor,
                              tracer->thread, site_at);
    }
}

static void set_quota(struct mt_tracer *tracer, uint64_t accesses)
{
    struct mt_cache_data *data = tracer->cache.data;
    if (tracer->mode == MT_TRACE_COUNT) {
        data->limit = 0;
        data->cursor = -(MT_MIN(accesses, (uint64_t)MOST_COUNTED) << MT_COUNT_SHIFT);
    } else {
        size_t words = MT_MIN(accesses, (uint64_t)MT_BUFFER_ENTRIES);
        mt_entry *first = &data->buffer[MT_BUFFER_ENTRIES - words];
        data->limit = (uintptr_t)(first + words);
        data->cursor = (uintptr_t)first;
        if (tracer->mode == MT_TRACE_PTWRITE)
            memset(first, 0, (words + MT_BUFFER_SLACK) * sizeof *first);
    }
    tracer->first_cursor = data->cursor;
}

static struct mt_fragment *fragment_at(struct mt_tracer *tracer, const struct position *position,
                                       const struct mt_code_range *range)
{
    struct mt_cache *cache = &tracer->cache;
    uint64_t key = (position->pc * MT_TRACE_MODES + tracer->mode) * 2;
    struct mt_fragment *fragment = mt_table_find(&cache->fragments, &key);
    if (fragment)
        return fragment;
    key += position->variant;
    fragment = mt_table_get(&cache->fragments, &key);
    if (!fragment || fragment->offset)
        return fragment;
    mt_translate(cache, fragment, position->pc, range, tracer->mode, position->variant,
                 !mt_policy_is_own(range));
    /* A page fault in the middle of a stretch would be taken for the application's own time. */
    (void)*(const volatile char *)(cache->code.runs + cache->code.offset);
    return fragment;
}

static void connect(struct mt_tracer *tracer, const struct position *position,
                    struct mt_fragment *fragment)
{
    if (position->link) {
        mt_emit_retarget(&tracer->cache.code, position->link, fragment->offset);
    } else if (position->indirect) {
        mt_translate_lookup(&tracer->cache, fragment, position->pc, tracer->mode);
        /* Another thread may have emptied the table since it was last checked. */
        atomic_thread_fence(memory_order_seq_cst);
        if (tracer->generation != mt_loadmap_generation)
            mt_cache_forget_lookups(&tracer->cache);
    }
}

/* Finds or writes the code for `position`, and sets the next stretch up. Returns its offset, or 0
 * and the reason. */
static uint32_t prepare(struct mt_tracer *tracer, struct position *position,
                        struct mt_trace_order order, enum mt_trace_ending *why)
{
    struct mt_cache *cache = &tracer->cache;
    struct mt_code_range range;
    unsigned generation = mt_loadmap_generation;
    bool flush = generation != tracer->generation || !mt_cache_has_room(cache);
    if (flush)
        mt_cache_flush(cache);
    if (flush || order.mode != tracer->mode)
        position->link = 0;
    tracer->generation = generation;
    tracer->mode = order.mode;

    *why = MT_TRACE_FOREIGN_CODE;
    if (!mt_policy_allows_code(position->pc, &range))
        return 0;
    struct mt_fragment *fragment = fragment_at(tracer, position, &range);
    *why = fragment ? MT_TRACE_UNSAFE : MT_TRACE_LOST;
    tracer->kind = fragment ? fragment->kind : MT_KIND_UNSAFE;
    tracer->syscall = position->registers[MT_RAX];
    if (tracer->kind == MT_KIND_UNSAFE ||
        (tracer->kind == MT_KIND_SYSCALL && !mt_policy_allows_syscall(position->registers)) ||
        (tracer->kind == MT_KIND_REPEAT &&
         !mt_repeat_prepare(&tracer->repeat, cache, position->pc, &range, position->registers,
                            order.accesses)))
        return 0;
    if (tracer->kind == MT_KIND_PLAIN)
        connect(tracer, position, fragment);
    set_quota(tracer, order.accesses);
    return fragment->offset;
}

/* Returns the address at which the thread goes on: in the cache, or its own. */
static uintptr_t dispatch(struct mt_tracer *tracer, struct position *position)
{
    if (position->pc == (uintptr_t)pause_window) {
        set_state(tracer, PAUSED);
        tracer->meter.pauses++;
        return position->pc;
    }
    enum mt_trace_ending why = tracer->delivery.lost ? MT_TRACE_LOST : MT_TRACE_ASKED;
    uint32_t offset = 0;
    if (position->signal_mask & mt_signal_bit(MT_SIGNAL)) {
        /* The thread may be about to take a lock that the runtime needs, as mt_lock does. */
        why = MT_TRACE_BLOCKED;
    } else if (mt_signals_stack_holds(tracer->thread, position->registers[MT_RSP])) {
        /* A handler that was set behind our back is running on the stack that the runtime needs. */
        why = MT_TRACE_UNSAFE;
    } else if (!tracer->delivery.lost && !tracer->delivery.refused) {
        struct mt_trace_order order = tracer->client->next(tracer->client->self);
        if (order.accesses)
            offset = prepare(tracer, position, order, &why);
    }
    if (!offset) {
        end_window(tracer, why);
        return position->pc;
    }
    set_state(tracer, RUNNING);
    return tracer->cache.code.runs + offset;
}

static void return_from_call(struct position *position)
{
    position->pc = *(const uintptr_t *)position->registers[MT_RSP];
    position->registers[MT_RSP] += sizeof(uintptr_t);
    position->link = 0;
    position->indirect = false;
}

static void runtime(struct mt_cache_data *data)
{
    int saved = errno;
    struct mt_tracer *tracer = current;
    const struct mt_mark *exit = &tracer->cache.marks[data->exit];
    struct position position = {.registers = data->registers,
                                .pc = mt_gate_exit_pc(&tracer->cache),
                                .signal_mask = data->signal_mask,
                                .link =
                                    exit->held & MT_MARK_LINK ? exit->offset + MT_LINK_BYTES : 0,
                                .indirect = exit->held & MT_HELD_TARGET};
    if (tracer->state == RUNNING)
        collect(tracer, &position);
    else
        lap(tracer); /* the thread has been running natively, as in an MPI call */
    if (tracer->state != RUNNING && position.pc == (uintptr_t)resume_window)
        return_from_call(&position);
    data->jump = tracer->state == IDLE ? position.pc : dispatch(tracer, &position);
    data->target = position.pc;
    tracer->meter.own += lap(tracer);
    errno = saved;
}

int mt_tracer_open(struct mt_tracer **opened, struct mt_thread *thread,
                   const struct mt_trace_client *client, uint32_t code_size)
{
    if (!mt_gate_supported() || !mt_signals_stack_top(thread))
        return ENOTSUP;
    struct mt_tracer *tracer = mt_pages_get(sizeof *tracer);
    int error = tracer ? mt_cache_open(&tracer->cache, code_size) : ENOMEM;
    if (error) {
        mt_pages_put(tracer, sizeof *tracer);
        return error;
    }
    tracer->thread = thread;
    tracer->client = tracer->delivery.client = client;
    tracer->delivery.cache = &tracer->cache;
    tracer->transit = LONGEST_TRANSIT;
    tracer->processor = mt_processor_here();
    tracer->cache.data->runtime = runtime;
    tracer->cache.data->stack = mt_signals_stack_top(thread);
    mt_gate_write(&tracer->cache, (uintptr_t)resume_window);
    mt_original_pc_add_cache(&tracer->cache);
    *opened = tracer;
    return 0;
}

void mt_tracer_begin(struct mt_tracer *tracer)
{
    current = tracer;
    tracer->delivery.lost = tracer->delivery.refused = tracer->repeat.unfinished = false;
    set_state(tracer, tracer->thread->depth ? PAUSED : HELD);
    atomic_thread_fence(memory_order_seq_cst); /* pairs with mt_tracer_code_changed */
}

void mt_tracer_end(struct mt_tracer *tracer)
{
    lap(tracer);
    if (tracer->state != IDLE)
        end_window(tracer, MT_TRACE_ASKED);
}

bool mt_tracer_active(const struct mt_tracer *tracer)
{
    return tracer->state != IDLE;
}

static void recover(struct mt_tracer *tracer, ucontext_t *context)
{
    greg_t *saved = context->uc_mcontext.gregs, copy = saved[REG_RIP];
    mt_gate_recover(&tracer->cache, tracer->mode, context);
    /* A system call has just left the copy's address in rcx. */
    if (tracer->kind == MT_KIND_SYSCALL &&
        mt_cache_holds(&tracer->cache, (uintptr_t)saved[REG_RCX]))
        saved[REG_RCX] += saved[REG_RIP] - copy;
}

void mt_tracer_capture(struct mt_tracer *tracer, ucontext_t *context)
{
    greg_t *pc = &context->uc_mcontext.gregs[REG_RIP];
    bool in_cache = mt_cache_holds(&tracer->cache, (uintptr_t)*pc);
    if (in_cache)
        recover(tracer, context);
    if (in_cache && tracer->state == RUNNING) {
        uint64_t registers[MT_REGISTERS];
        struct position position = {.registers = registers, .pc = (uintptr_t)*pc};
        mt_context_read(context, registers);
        collect(tracer, &position);
        mt_context_write(context, registers);
        *pc = (greg_t)position.pc;
        set_state(tracer, HELD);
        tracer->meter.signals++;
        tracer->meter.own += lap(tracer);
    } else if (tracer->state == HELD) {
        lap(tracer);
        end_window(tracer, MT_TRACE_ESCAPED);
    }
}

void mt_tracer_release(struct mt_tracer *tracer, ucontext_t *context)
{
    greg_t *saved = context->uc_mcontext.gregs;
    if (tracer->state != HELD)
        return;
    lap(tracer);
    if (saved[REG_EFL] & (TRAP_FLAG | ALIGN_FLAG)) {
        end_window(tracer, MT_TRACE_UNSAFE);
        return;
    }
    uint64_t registers[MT_REGISTERS];
    struct position position = {
        .registers = registers, .pc = (uintptr_t)saved[REG_RIP], .variant = MT_VARIANT_BRIEF};
    memcpy(&position.signal_mask, &context->uc_sigmask, sizeof position.signal_mask);
    mt_context_read(context, registers);
    if (position.pc == (uintptr_t)resume_window)
        return_from_call(&position);
    saved[REG_RIP] = (greg_t)dispatch(tracer, &position);
    mt_context_write(context, registers);
    tracer->meter.own += lap(tracer);
}

const struct mt_trace_meter *mt_tracer_meter(const struct mt_tracer *tracer)
{
    return &tracer->meter;
}

uint64_t mt_tracer_own(const struct mt_tracer *tracer)
{
    return tracer->meter.own + mt_clock_now() - tracer->clock;
}

void mt_tracer_weigh_blocks(struct mt_tracer *tracer, enum mt_trace_mode mode, double weight,
                            unsigned group)
{
    enum mt_block_set set = mode == MT_TRACE_COUNT ? MT_COUNTED_REGISTER_LOOPS : MT_RECORDED_BLOCKS;
    mt_block_counts_weigh(&tracer->cache.blocks[set], weight, group);
}

void mt_tracer_time_blocks(struct mt_tracer *tracer, double seconds, unsigned group)
{
    mt_block_counts_time(&tracer->cache.blocks[MT_RECORDED_BLOCKS], seconds, group);
}

void mt_tracer_forget_blocks(struct mt_tracer *tracer)
{
    for (size_t set = 0; set < MT_BLOCK_SETS; set++)
        mt_block_counts_clear(&tracer->cache.blocks[set]);
}

void mt_tracer_export_blocks(const struct mt_tracer *tracer, struct mt_profile *profile)
{
    for (size_t set = 0; set < MT_BLOCK_SETS; set++)
        mt_block_counts_export(&tracer->cache.blocks[set], profile);
    MT_PROFILE_ADD(profile, processor, .name = mt_profile_text(profile, tracer->processor.name),
                   .vector_bits = tracer->processor.vector_bits, .threads = 1);
}

void mt_tracer_code_changed(struct mt_tracer *tracer)
{
    /* Emptying the table is slow. A thread that is outside the cache needs none of that, since it
     * compares the generation before it goes in again. */
    if (tracer->state != IDLE && (tracer != current || tracer->state == RUNNING))
        mt_cache_forget_lookups(&tracer->cache);
}
