#include "arch/x86_64/tracer/policy.h"

#include "arch/x86_64/tracer/decode.h"
#include "base/elf_symbols.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum verdict { UNKNOWN, ALLOWED, REFUSED };

static bool may_be_copied(const char *path)
{
    /* The C library unloads its character set converters without a call that we could see. */
    if (strstr(path, "/gconv/"))
        return false;
    /* The kernel restarts a restartable sequence, as in TCMalloc, only at its own addresses. */
    struct mt_elf_symbols file;
    mt_elf_symbols_open(&file, path, STT_FUNC, UINT64_MAX);
    bool restartable = mt_elf_section(&file, "__rseq_cs") != NULL;
    mt_elf_symbols_close(&file);
    return !restartable;
}

bool mt_policy_allows_code(uintptr_t pc, struct mt_code_range *range)
{
    static _Atomic uint8_t verdicts[MT_MOST_MODULES + 1];
    if (!mt_loadmap_range(pc, range) || !range->immutable)
        return false;
    if (verdicts[range->module] == UNKNOWN)
        verdicts[range->module] = may_be_copied(mt_loadmap_path(range->module)) ? ALLOWED : REFUSED;
    return verdicts[range->module] == ALLOWED;
}

bool mt_policy_is_own(const struct mt_code_range *range)
{
    /* Linked statically, we cannot be told from the program. */
    uintptr_t size = range->high - range->low;
    return (uintptr_t)mt_policy_is_own - range->low < size &&
           getauxval(AT_ENTRY) - range->low >= size;
}

bool mt_policy_allows_syscall(const uint64_t *registers)
{
    switch (registers[MT_RAX]) {
    case SYS_clone: /* the child would run in our cache */
    case SYS_clone3:
    case SYS_fork:
    case SYS_vfork:
    case SYS_execve: /* these do not return */
    case SYS_execveat:
    case SYS_exit:
    case SYS_exit_group:
    case SYS_rt_sigreturn:
    case SYS_arch_prctl: /* these may change the rules that the gate relies on */
    case SYS_prctl:
    case SYS_seccomp:
    case SYS_rseq:
        return false;
    default:
        return true;
    }
}

void mt_policy_after_syscall(uint64_t number, const uint64_t *registers)
{
    if (number == SYS_munmap || number == SYS_mprotect || number == SYS_pkey_mprotect ||
        number == SYS_mremap || (number == SYS_mmap && registers[MT_R10] & MAP_FIXED))
        mt_loadmap_changed(registers[MT_RDI], registers[MT_RSI]);
}
