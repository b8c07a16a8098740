/* The loader takes an entry of the dynamic symbol table whose value is 0 for a mere reference. */
#include "runtime/objects/withdraw.h"

#include "base/compiler.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The linker's name for the header of the library or executable that this file is in. */
extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));

/* The protection of our segment around `address`, or 0 if the address is not ours. */
static int protection_at(uintptr_t address)
{
    const Elf64_Phdr *segments = (const void *)((const char *)&__ehdr_start + __ehdr_start.e_phoff);
    uintptr_t bias = 0;
    for (const Elf64_Phdr *at = segments; at < segments + __ehdr_start.e_phnum; at++) {
        if (at->p_type != PT_LOAD)
            continue;
        if (at->p_offset == 0)
            bias = (uintptr_t)&__ehdr_start - at->p_vaddr;
        if (address - bias - at->p_vaddr < at->p_memsz)
            return PROT_READ | (at->p_flags & PF_W ? PROT_WRITE : 0) |
                   (at->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return 0;
}

static void clear_value(Elf64_Sym *symbol)
{
    uintptr_t address = (uintptr_t)&symbol->st_value, page = address - address % getpagesize();
    int protection = protection_at(address);
    if (!protection || syscall(SYS_mprotect, page, 1UL, protection | PROT_WRITE) != 0)
        return;
    symbol->st_value = 0;
    syscall(SYS_mprotect, page, 1UL, protection);
}

void mt_withdraw_export(const char *name)
{
    int saved = errno;
    Dl_info where;
    Elf64_Sym *symbol = NULL;
    void *function = dlsym(RTLD_DEFAULT, name);
    if (!function)
        dlerror(); /* the failure is not the application's to find */
    else if (dladdr1(function, &where, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
             strcmp(where.dli_sname, name) == 0)
        clear_value(symbol);
    errno = saved;
}
