/* Each copy carries an ELF note. A symbol would not do, since a program that is linked with
 * libmemtrace.a does not export it. */
#include "runtime/session/copies.h"

#include "base/compiler.h"

#include <link.h>
#include <string.h>

static const struct {
    ElfW(Nhdr) header;
    char name[12];
} note __attribute__((used, section(".note.memtrace"), aligned(4))) = {{sizeof "memtrace", 0, 1},
                                                                       "memtrace"};

/* Objects are visited in the order of lookup. */
static int find_note(struct dl_phdr_info *object, size_t size, void *result)
{
    (void)size;
    const void **found = result;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         !*found && segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_NOTE)
            *found = memmem((const void *)(object->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                            &note, sizeof note);
    return *found != NULL;
}

bool mt_copy_is_first(void)
{
    const void *first = NULL;
    dl_iterate_phdr(find_note, &first);
    return !first || first == &note;
}
