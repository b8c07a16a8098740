/* Which code may run from a copy, and which system calls may be made from one. Signal-safe. */
#ifndef MT_ARCH_X86_64_TRACER_POLICY_H
#define MT_ARCH_X86_64_TRACER_POLICY_H

#include "runtime/session/loadmap.h"

/* Whether the code at `pc` may be copied; if so, `range` is around it. */
bool mt_policy_allows_code(uintptr_t pc, struct mt_code_range *range);

/* Whether it is this library's, whose accesses are not the application's. */
bool mt_policy_is_own(const struct mt_code_range *range);

/* `registers` are as enum mt_register orders them, at the call and after it. */
bool mt_policy_allows_syscall(const uint64_t *registers);
void mt_policy_after_syscall(uint64_t number, const uint64_t *registers);

#endif
