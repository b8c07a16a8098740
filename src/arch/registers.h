/* What the unwinder needs to know of the CPU. Registers go by their numbers in DWARF. Each of
 * x86_64/, aarch64/ and other/ has a registers.h that defines the following.
 *
 *   MT_CAN_UNWIND           if false, a call path is its first instruction alone
 *   MT_DWARF_REGISTERS      how many registers are followed, fewer than 64
 *   MT_DWARF_SP, _PC        the stack pointer and the program counter
 *   MT_DWARF_RETURN         the column of the unwind tables that gives the return address
 *   MT_RETURN_IN_REGISTER   whether a call leaves that address in the register of this number
 *   MT_KEPT_REGISTERS       those that outlive a call, starting with the stack pointer and the PC
 *
 *   mt_registers_of(context, values)  stores an interrupted thread's registers
 *   mt_registers_here(values)         stores the calling function's own
 *       Both return a mask with a bit for each register that they stored.
 *   mt_return_address(saved)          the address without what pointer authentication added
 *
 *   MT_SHORTEST_CALL, MT_LONGEST_CALL, in bytes
 *   mt_call_length(code)    the length of the call instruction at `code`, or 0 if it is none;
 *                           it reads at most 4 bytes
 *   MT_SIGNAL_RETURN_CODE   the bytes of the code that a signal handler returns to */
#ifndef MT_ARCH_REGISTERS_H
#define MT_ARCH_REGISTERS_H

#if defined(__x86_64__)
#include "arch/x86_64/registers.h"
#elif defined(__aarch64__)
#include "arch/aarch64/registers.h"
#else
#include "arch/other/registers.h"
#endif

#endif
