#include "arch/x86_64/tracer/gate.h"

#include <cpuid.h>
#include <signal.h>
#include <sys/syscall.h>

static const int context_slots[MT_REGISTERS] = {
    REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};

bool mt_gate_supported(void)
{
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && ecx & bit_OSXSAVE;
}

/* Saves the flags, and x87, SSE, AVX, AVX-512 and APX state, around a call of runtime(data). The
 * application may have the direction flag set, or floating-point exceptions unmasked. */
__attribute__((naked, noinline)) static void
call_runtime(__attribute__((unused)) struct mt_cache_data *data,
             __attribute__((unused)) void *vectors, __attribute__((unused)) uint64_t *flags,
             __attribute__((unused)) void (*runtime)(struct mt_cache_data *))
{
    __asm__("pushfq; mov (%rsp), %rax; mov %rax, (%rdx); cld\n"
            "mov %rsi, %rbx; mov $0x800e7, %eax; xor %edx, %edx; xsave64 (%rbx)\n"
            "push $0x1f80; ldmxcsr (%rsp); pop %rax\n"
            "call *%rcx\n"
            "mov $0x800e7, %eax; xor %edx, %edx; xrstor64 (%rbx)\n"
            "popfq; ret");
}

static void write_mask_change(struct mt_assembler *code, const uint64_t *fresh, uint64_t *old)
{
    mt_emit_constant(code, MT_RAX, SYS_rt_sigprocmask);
    mt_emit_constant(code, MT_RDI, SIG_SETMASK);
    mt_emit_constant(code, MT_RSI, (uintptr_t)fresh);
    mt_emit_constant(code, MT_RDX, (uintptr_t)old);
    mt_emit_constant(code, MT_R10, sizeof *fresh);
    MT_EMIT(code, 0x0f, 0x05); /* syscall, which keeps the flags */
}

static void write_passage(struct mt_cache *cache)
{
    struct mt_assembler *code = &cache->code;
    struct mt_cache_data *data = cache->data;
    mt_cache_mark(cache, (struct mt_mark){.held = MT_HELD_EXIT});
    for (unsigned i = 0; i < MT_REGISTERS; i++)
        mt_emit_store(code, mt_at_pointer(&data->registers[i]), i);
    mt_cache_mark(cache, (struct mt_mark){.held = MT_HELD_EXIT | MT_HELD_ALL});
    write_mask_change(code, &data->all_signals, &data->signal_mask);

    mt_emit_load(code, MT_RSP, mt_at_pointer(&data->stack), 8);
    mt_emit_constant(code, MT_RDI, (uintptr_t)data);
    mt_emit_constant(code, MT_RSI, (uintptr_t)data->vectors);
    mt_emit_constant(code, MT_RDX, (uintptr_t)&data->flags);
    mt_emit_load(code, MT_RCX, mt_at_pointer(&data->runtime), 8);
    mt_emit_constant(code, MT_RAX, (uintptr_t)call_runtime);
    MT_EMIT(code, 0xff, 0xd0); /* call rax */
    mt_emit_load(code, MT_RSP, mt_at_pointer(&data->registers[MT_RSP]), 8);

    mt_cache_mark(cache, (struct mt_mark){.held = MT_HELD_TARGET | MT_HELD_ALL});
    write_mask_change(code, &data->signal_mask, NULL);
    for (unsigned i = 0; i < MT_REGISTERS; i++)
        mt_emit_load(code, i, mt_at_pointer(&data->registers[i]), 8);
    mt_emit_jump_through(code, mt_at_pointer(&data->jump));
}

void mt_gate_write(struct mt_cache *cache, uintptr_t resume_pc)
{
    struct mt_assembler *code = &cache->code;
    cache->data->all_signals = UINT64_MAX;
    uint32_t not_found = mt_cache_mark(cache, (struct mt_mark){.held = MT_HELD_TARGET});
    mt_emit_store_constant(code, mt_at_pointer(&cache->data->exit), not_found, 4);
    cache->gate = code->offset;
    write_passage(cache);
    cache->resume = code->offset;
    mt_gate_write_exit(cache, mt_cache_mark(cache, (struct mt_mark){.pc = resume_pc}));
    cache->first_offset = code->offset;
    cache->first_mark = cache->mark_count;
}

void mt_gate_write_exit(struct mt_cache *cache, uint32_t index)
{
    mt_emit_store_constant(&cache->code, mt_at_pointer(&cache->data->exit), index, 4);
    mt_emit_jump(&cache->code, cache->gate);
}

static uintptr_t pc_of(const struct mt_cache *cache, const struct mt_mark *mark)
{
    if (mark->held & MT_HELD_EXIT)
        mark = &cache->marks[cache->data->exit];
    return mark->held & MT_HELD_TARGET ? cache->data->target : mark->pc;
}

uintptr_t mt_gate_exit_pc(const struct mt_cache *cache)
{
    return pc_of(cache, &cache->marks[cache->data->exit]);
}

void mt_gate_recover(struct mt_cache *cache, enum mt_trace_mode mode, ucontext_t *context)
{
    struct mt_cache_data *data = cache->data;
    greg_t *saved = context->uc_mcontext.gregs;
    const struct mt_mark *mark = mt_cache_mark_at(cache, (uintptr_t)saved[REG_RIP]);
    if (mark->held & MT_HELD_CURSOR)
        data->cursor = (uint64_t)saved[context_slots[mark->cursor]] +
                       mark->pending * (mode == MT_TRACE_COUNT ? UINT64_C(1) << MT_COUNT_SHIFT
                                                               : sizeof(mt_entry));
    if (mark->held & MT_HELD_COUNTER)
        data->block_counters[data->kept_counter] = (uint64_t)saved[context_slots[mark->scratch]];
    if (mark->held & MT_HELD_PAIR) {
        saved[context_slots[mark->cursor]] = (greg_t)data->spills[0];
        saved[context_slots[mark->scratch]] = (greg_t)data->spills[1];
    }
    if (mark->held & MT_HELD_RCX)
        saved[REG_RCX] = (greg_t)data->spills[2];
    if (mark->held & MT_HELD_ALL)
        mt_context_write(context, data->registers);
    saved[REG_RIP] = (greg_t)pc_of(cache, mark);
}

void mt_context_read(const ucontext_t *context, uint64_t registers[MT_REGISTERS])
{
    for (size_t i = 0; i < MT_REGISTERS; i++)
        registers[i] = (uint64_t)context->uc_mcontext.gregs[context_slots[i]];
}

void mt_context_write(ucontext_t *context, const uint64_t registers[MT_REGISTERS])
{
    for (size_t i = 0; i < MT_REGISTERS; i++)
        context->uc_mcontext.gregs[context_slots[i]] = (greg_t)registers[i];
}
