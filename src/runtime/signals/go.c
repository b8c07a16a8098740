#include "runtime/signals/go.h"

#include "base/elf_symbols.h"
#include "runtime/session/loadmap.h"
#include "runtime/session/notes.h"
#include "runtime/session/state.h"

_Atomic bool mt_go_seen;

static bool was_built_by_go(const char *path)
{
    struct mt_elf_symbols file;
    mt_elf_symbols_open(&file, path, STT_FUNC, UINT64_MAX);
    bool found = mt_elf_section(&file, ".go.buildinfo") != NULL;
    mt_elf_symbols_close(&file);
    return found;
}

bool mt_go_owns(uintptr_t handler)
{
    enum { UNKNOWN, GO, OTHER };
    static _Atomic uint8_t kinds[MT_MOST_MODULES + 1];
    uint32_t module = mt_place_module(mt_loadmap_place(handler));
    if (module && kinds[module] == UNKNOWN)
        kinds[module] = was_built_by_go(mt_loadmap_path(module)) ? GO : OTHER;
    if (kinds[module] == GO && !atomic_exchange(&mt_go_seen, true) && !mt_session.identity.uses_mpi)
        mt_note("a Go program ends without calling the C library, so this profile reaches only to "
                "its last periodic save");
    return kinds[module] == GO;
}
