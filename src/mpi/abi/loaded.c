#include "mpi/abi/loaded.h"

#include "base/lock.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { HIDDEN_VERSION = 0x8000 };

static void read_dynamic_section(struct mt_loaded *object, const ElfW(Dyn) * entry)
{
    size_t relative = 0;
    for (; entry->d_tag != DT_NULL; entry++) {
        /* The loader has made most addresses absolute, but not those in a read-only section. */
        uintptr_t value = entry->d_un.d_ptr;
        const void *address = (const void *)(value < object->base ? object->base + value : value);
        switch (entry->d_tag) {
        case DT_SYMTAB:
            object->symbols = address;
            break;
        case DT_STRTAB:
            object->strings = address;
            break;
        case DT_GNU_HASH:
            object->gnu_hash = address;
            break;
        case DT_HASH:
            object->old_hash = address;
            break;
        case DT_VERSYM:
            object->versions = address;
            break;
        case DT_RELA:
            object->relocations[0] = address;
            break;
        case DT_JMPREL:
            object->relocations[1] = address;
            break;
        case DT_RELASZ:
            object->relocation_count[0] = value / sizeof(ElfW(Rela));
            break;
        case DT_PLTRELSZ:
            object->relocation_count[1] = value / sizeof(ElfW(Rela));
            break;
        case DT_RELACOUNT:
            relative = value;
            break;
        default:
            break;
        }
    }
    if (relative && relative <= object->relocation_count[0]) { /* these come first */
        object->relocations[0] += relative;
        object->relocation_count[0] -= relative;
    }
}

struct search {
    mt_loaded_test *test;
    void *argument;
    unsigned visited;
    struct mt_loaded object;
};

static int visit(struct dl_phdr_info *info, size_t size, void *state)
{
    (void)size;
    struct search *search = state;
    struct mt_loaded *object = &search->object;
    *object = (struct mt_loaded){.order = search->visited++,
                                 .path = info->dlpi_name,
                                 .base = info->dlpi_addr,
                                 .low = UINTPTR_MAX,
                                 .segments = info->dlpi_phdr,
                                 .segment_count = info->dlpi_phnum};
    for (size_t i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        uintptr_t start = object->base + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            read_dynamic_section(object, (const ElfW(Dyn) *)start);
        if (segment->p_type == PT_LOAD) {
            object->low = MT_MIN(object->low, start);
            object->high = MT_MAX(object->high, start + segment->p_memsz);
        }
    }
    return search->test(object, search->argument);
}

bool mt_loaded_search(mt_loaded_test *test, void *argument, struct mt_loaded *found)
{
    struct search search = {.test = test, .argument = argument};
    if (!dl_iterate_phdr(visit, &search))
        return false;
    if (found)
        *found = search.object;
    return true;
}

static bool holds(const struct mt_loaded *object, void *address)
{
    return (uintptr_t)address >= object->low && (uintptr_t)address < object->high;
}

bool mt_loaded_at(const void *address, struct mt_loaded *found)
{
    return mt_loaded_search(holds, (void *)address, found);
}

/* A GNU hash table lists the symbols from `first` on. Each bucket starts a run of them, and the
 * lowest bit of a symbol's word in `chain` is set at the end of its run. */
struct gnu_table {
    uint32_t bucket_count, first;
    const uint32_t *buckets, *chain;
};

static struct gnu_table gnu_table_of(const struct mt_loaded *object)
{
    const uint32_t *header = object->gnu_hash;
    const uint32_t *buckets = header + 4 + header[2] * (sizeof(ElfW(Addr)) / sizeof *header);
    return (struct gnu_table){header[0], header[1], buckets, buckets + header[0]};
}

static size_t symbol_count(const struct mt_loaded *object)
{
    if (!object->gnu_hash)
        return object->old_hash ? object->old_hash[1] : 0;
    struct gnu_table table = gnu_table_of(object);
    uint32_t last = 0;
    for (uint32_t i = 0; i < table.bucket_count; i++)
        last = MT_MAX(last, table.buckets[i]);
    if (!last)
        return table.first;
    while (!(table.chain[last - table.first] & 1))
        last++;
    return last + 1;
}

static const char *name_at(const struct mt_loaded *object, size_t index)
{
    return object->strings + object->symbols[index].st_name;
}

static void *definition_at(const struct mt_loaded *object, size_t index, const char *name)
{
    const ElfW(Sym) *symbol = &object->symbols[index];
    bool hidden = object->versions && object->versions[index] & HIDDEN_VERSION;
    return symbol->st_shndx != SHN_UNDEF && !hidden && strcmp(name_at(object, index), name) == 0
               ? (void *)(object->base + symbol->st_value)
               : NULL;
}

void *mt_loaded_definition(const struct mt_loaded *object, const char *name)
{
    void *address = NULL;
    if (!object->gnu_hash) {
        for (size_t i = 1, count = symbol_count(object); i < count && !address; i++)
            address = definition_at(object, i, name);
        return address;
    }
    uint32_t hash = 5381; /* the format fixes this function */
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (uint8_t)*letter;
    struct gnu_table table = gnu_table_of(object);
    for (uint32_t i = table.buckets[hash % table.bucket_count]; i && !address; i++) {
        uint32_t word = table.chain[i - table.first];
        if ((word | 1) == (hash | 1))
            address = definition_at(object, i, name);
        if (word & 1)
            break;
    }
    return address;
}

static bool defines(const struct mt_loaded *object, void *name)
{
    return mt_loaded_definition(object, name) != NULL;
}

void *mt_loaded_first(const char *name, struct mt_loaded *found)
{
    struct mt_loaded object;
    found = found ? found : &object;
    return mt_loaded_search(defines, (void *)name, found) ? mt_loaded_definition(found, name)
                                                          : NULL;
}

static bool is_import_that(const struct mt_loaded *object, size_t index, mt_import_test *test,
                           const void *argument)
{
    const ElfW(Sym) *symbol = &object->symbols[index];
    return symbol->st_shndx == SHN_UNDEF &&
           test(name_at(object, index), ELF64_ST_BIND(symbol->st_info) == STB_WEAK, argument);
}

bool mt_loaded_any_import(const struct mt_loaded *object, mt_import_test *test,
                          const void *argument)
{
    /* A library's imports precede its hashed symbols. An executable's may be among them. */
    size_t count =
        object->gnu_hash && object->order ? gnu_table_of(object).first : symbol_count(object);
    for (size_t i = 1; i < count; i++)
        if (is_import_that(object, i, test, argument))
            return true;
    return false;
}

static bool is_named(const char *name, bool weak, const void *wanted)
{
    (void)weak;
    return strcmp(name, wanted) == 0;
}

bool mt_loaded_imports(const struct mt_loaded *object, const char *name)
{
    return mt_loaded_any_import(object, is_named, name);
}

bool mt_loaded_mentions_pmpi(const struct mt_loaded *object)
{
    for (size_t i = 1, count = symbol_count(object); i < count; i++)
        if (strncmp(name_at(object, i), "PMPI", 4) == 0 ||
            strncmp(name_at(object, i), "pmpi", 4) == 0)
            return true;
    return false;
}

enum protection { READ_ONLY, SEALED, WRITABLE };

/* A page is sealed if the loader made it read-only once it had filled it in. */
static enum protection protection_of(const struct mt_loaded *object, uintptr_t page, uintptr_t size)
{
    bool writable = false, sealed = false;
    for (size_t i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        uintptr_t start = object->base + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_LOAD && page + size > start && page < end)
            writable = segment->p_flags & PF_W;
        if (segment->p_type == PT_GNU_RELRO) /* the loader rounds both ends down */
            sealed = page + size > start && page + size <= end;
    }
    return !writable ? READ_ONLY : sealed ? SEALED : WRITABLE;
}

/* This makes the system call itself, since our own mprotect would take it for a change of code. The
 * lock keeps one thread from sealing a page to which another is about to write. */
static void overwrite(const struct mt_loaded *object, void *volatile *word, void *address)
{
    static struct mt_lock lock;
    uintptr_t size = (uintptr_t)getpagesize(), page = (uintptr_t)word / size * size;
    enum protection protection = protection_of(object, page, size);
    if (protection == WRITABLE)
        *word = address;
    if (protection != SEALED)
        return;
    mt_lock(&lock);
    if (syscall(SYS_mprotect, page, size, PROT_READ | PROT_WRITE) == 0) {
        *word = address;
        syscall(SYS_mprotect, page, size, PROT_READ);
    }
    mt_unlock(&lock);
}

static bool is_own_function(const struct mt_loaded *object, size_t index)
{
    const ElfW(Sym) *symbol = &object->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
}

/* Takes the imports of which `test` is true or, without a test, the object's own functions. */
static void rebind_all(const struct mt_loaded *object, mt_import_test *test,
                       mt_binding_choice *choose, const void *argument)
{
    for (size_t table = 0; table < MT_LENGTH(object->relocations); table++) {
        for (size_t i = 0; i < object->relocation_count[table]; i++) {
            const ElfW(Rela) *relocation = &object->relocations[table][i];
            size_t index = ELF64_R_SYM(relocation->r_info);
            if (!index || relocation->r_addend || relocation->r_offset % sizeof(void *) ||
                !(test ? is_import_that(object, index, test, argument)
                       : is_own_function(object, index)))
                continue;
            void *volatile *word = (void *volatile *)(object->base + relocation->r_offset);
            void *bound = *word, *address = choose(name_at(object, index), bound, argument);
            if (address != bound)
                overwrite(object, word, address);
        }
    }
}

void mt_loaded_rebind(const struct mt_loaded *object, mt_import_test *test,
                      mt_binding_choice *choose, const void *argument)
{
    /* The imports are far fewer than the relocations, and most objects have none that matter. */
    if (mt_loaded_any_import(object, test, argument))
        rebind_all(object, test, choose, argument);
}

void mt_loaded_rebind_own(const struct mt_loaded *object, mt_binding_choice *choose,
                          const void *argument)
{
    rebind_all(object, NULL, choose, argument);
}
