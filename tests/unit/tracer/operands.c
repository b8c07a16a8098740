#include "choose.h"

#include "base/random.h"

uint64_t random_state;
unsigned pool, reserved;

unsigned below(unsigned limit)
{
    return (unsigned)(mt_random(&random_state) % limit);
}

unsigned pick_register(unsigned except)
{
    for (;;) {
        unsigned name = below(REGISTERS);
        if ((pool & ~except) >> name & 1)
            return name;
    }
}

uintptr_t thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

static int64_t any_displacement(void)
{
    switch (below(4)) {
    case 0:
        return 0;
    case 1:
        return (int8_t)below(256);
    case 2:
        return 64 * (int8_t)below(256);
    default:
        return (int32_t)mt_random(&random_state);
    }
}

/* Returns what the index adds for certain. One that depends on earlier results adds up to 2 KiB. */
static int64_t prepare_index(struct operand *operand, bool aligned)
{
    operand->index = pick_register(1U << operand->base);
    operand->scale = below(4);
    if (!aligned && below(2)) { /* movzx */
        EMIT(.map = 1, .opcode = 0xb6, .rex = true, .reg = operand->index, .rm = pick_register(0));
        return 0;
    }
    int64_t index = (int64_t)below(2000) - 1000;
    emit_constant(operand->index, (uint64_t)index);
    return index * (1 << operand->scale);
}

struct operand prepare_operand(unsigned size, bool store, bool aligned)
{
    enum { BASED, BASELESS, RELATIVE, RED_ZONE, THREAD, NARROW, KINDS };
    unsigned kind = below(2) ? BASED : below(KINDS), offset = below(PAGE) & (aligned ? ~63U : ~0U);
    if (kind == RELATIVE || (kind == RED_ZONE && aligned))
        return at_pointer(memory.cells + offset, size, store);
    if (kind == RED_ZONE)
        return at_register(RSP, -128 + (int)below(56), size, store);

    bool baseless = kind == BASELESS || (kind == THREAD && below(2));
    struct operand operand = at_register(baseless ? NONE : pick_register(0), 0, size, store);
    operand.thread_relative = kind == THREAD;
    operand.narrow = kind == NARROW;
    uint64_t rest = offset + (kind == BASED    ? (uintptr_t)memory.cells
                              : kind == THREAD ? (uintptr_t)thread_cells - thread_pointer()
                                               : (uintptr_t)low_cells);
    if (below(2))
        rest -= (uint64_t)prepare_index(&operand, aligned);
    operand.displacement = baseless ? (int64_t)rest : any_displacement();
    uint64_t ignored = operand.narrow ? mt_random(&random_state) << 32 : 0;
    if (!baseless)
        emit_constant(operand.base, rest - (uint64_t)operand.displacement + ignored);
    return operand;
}
