#include "mpi/front/rebind.h"

#include "mpi/abi/library.h"
#include "mpi/front/entries.h"
#include "mpi/front/next.h"
#include "runtime/session/copies.h"

#include <stdatomic.h>

enum correction { NONE, TOOL_TO_STUB, PROGRAM_TO_STUB, TO_NULL };

struct situation {
    const struct mt_loaded *object;
    bool in_front; /* the object precedes us, or is the executable that we are linked into */
    bool bypassed; /* some of our names may be bound to MPI's definitions */
};

static bool is_bound_to_mpi(const char *name)
{
    struct mt_loaded definer;
    return mt_loaded_first(name, &definer) && mt_mpi_owns(&definer);
}

static enum correction correction_for(const struct situation *situation, const char *name,
                                      bool weak, int *entry)
{
    if (name[0] == 'P' || name[0] == 'p') {
        *entry = situation->in_front ? mt_mpi_entry_named(name + 1) : -1;
        void *tools = *entry < 0 ? NULL : mt_loaded_definition(situation->object, name + 1);
        return tools && tools != mt_mpi_stub(*entry) ? TOOL_TO_STUB : NONE;
    }
    *entry = weak || situation->bypassed ? mt_mpi_entry_named(name) : -1;
    if (*entry < 0)
        return NONE;
    if (situation->bypassed && is_bound_to_mpi(name))
        return PROGRAM_TO_STUB;
    return weak && !mt_mpi_next_definition(name, NULL).address ? TO_NULL : NONE;
}

static bool needs_correction(const char *name, bool weak, const void *situation)
{
    int entry;
    return correction_for(situation, name, weak, &entry) != NONE;
}

static void correct(const struct situation *situation, const ElfW(Rela) * relocation, bool is_call)
{
    const struct mt_loaded *object = situation->object;
    const ElfW(Sym) *symbol = &object->symbols[ELF64_R_SYM(relocation->r_info)];
    if (symbol->st_shndx != SHN_UNDEF || !symbol->st_name || relocation->r_addend)
        return;
    int entry;
    enum correction correction = correction_for(situation, object->strings + symbol->st_name,
                                                ELF64_ST_BIND(symbol->st_info) == STB_WEAK, &entry);
    void *const *bound = (void *const *)(object->base + relocation->r_offset);
    if (correction == TOOL_TO_STUB)
        mt_mpi_behind_tool[entry] = true;
    if (correction == TOOL_TO_STUB || correction == PROGRAM_TO_STUB)
        mt_loaded_rebind(object, relocation, mt_mpi_stub(entry));
    else if (correction == TO_NULL && !is_call && *bound == mt_mpi_stub(entry))
        mt_loaded_rebind(object, relocation, NULL);
}

/* The symbols are far fewer than the relocations, and most objects need nothing. */
static void correct_all(const struct situation *situation)
{
    const struct mt_loaded *object = situation->object;
    if (!mt_loaded_any_import(object, needs_correction, situation) || mt_mpi_owns(object))
        return;
    for (int table = 0; table < 2; table++)
        for (size_t i = 0; i < object->relocation_count[table]; i++)
            correct(situation, &object->relocations[table][i], table == 1);
}

void mt_mpi_rebind_once(const struct mt_loaded *object)
{
    /* A thread that comes meanwhile must not seal a page that another is writing to. */
    static atomic_flag busy = ATOMIC_FLAG_INIT;
    static uintptr_t latest;
    if (atomic_flag_test_and_set(&busy))
        return;
    if (latest != object->low)
        correct_all(&(struct situation){.object = object});
    latest = object->low;
    atomic_flag_clear(&busy);
}

struct start {
    unsigned own_order;
    bool bypassed;
};

static bool correct_at_start(const struct mt_loaded *object, void *state)
{
    const struct start *start = state;
    correct_all(&(struct situation){object, object->order <= start->own_order, start->bypassed});
    return false;
}

/* An executable that holds libmemtrace.a cannot bind to the stubs that the linker does not see. */
__attribute__((constructor(102))) static void rebind_program(void)
{
    struct mt_loaded mpi;
    struct start start = {.own_order = mt_mpi_own_object().order};
    start.bypassed = start.own_order == 0 ||
                     (mt_loaded_first(MT_MPI_LIBRARY_MARK, &mpi) && mpi.order < start.own_order);
    if (mt_copy_is_first())
        mt_loaded_search(correct_at_start, &start, NULL);
}
