/* See arch/registers.h. Only the program counter is known, so every path ends at its first frame.
 */
#ifndef MT_ARCH_OTHER_REGISTERS_H
#define MT_ARCH_OTHER_REGISTERS_H

#include "arch/cpu.h"
#include "base/compiler.h"

#define MT_CAN_UNWIND false
#define MT_RETURN_IN_REGISTER false
enum { MT_DWARF_SP, MT_DWARF_PC, MT_DWARF_RETURN = MT_DWARF_PC, MT_DWARF_REGISTERS };
#define MT_KEPT_REGISTERS MT_DWARF_SP, MT_DWARF_PC

static inline uint64_t mt_registers_of(const ucontext_t *context, uintptr_t *values)
{
    values[MT_DWARF_PC] = mt_context_pc(context);
    return 0;
}

static inline uint64_t mt_registers_here(uintptr_t *values)
{
    values[MT_DWARF_PC] = (uintptr_t)mt_registers_here;
    return 0;
}

static inline uintptr_t mt_return_address(uintptr_t saved)
{
    return saved;
}

enum { MT_SHORTEST_CALL = 4, MT_LONGEST_CALL = 4 };

static inline size_t mt_call_length(const uint8_t *code)
{
    (void)code;
    return 0;
}

#define MT_SIGNAL_RETURN_CODE 0

#endif
