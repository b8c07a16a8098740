#include "output/text/function_names.h"

#include "base/format.h"
#include "runtime/session/session.h"

#include <string.h>

static bool is_rebuilt(const struct mt_elf_symbols *symbols, const char *build_id)
{
    enum { ID_AT = sizeof(Elf64_Nhdr) + sizeof "GNU" };
    const Elf64_Shdr *note = mt_elf_section(symbols, ".note.gnu.build-id");
    size_t size = strlen(build_id) / 2;
    if (!note || note->sh_offset > symbols->file_size ||
        ID_AT + size > symbols->file_size - note->sh_offset)
        return false;
    for (size_t i = 0; i < size; i++) {
        char digits[3];
        mt_format(digits, sizeof digits, "%02x", symbols->file[note->sh_offset + ID_AT + i]);
        if (memcmp(digits, build_id + 2 * i, 2) != 0)
            return true;
    }
    return false;
}

void mt_functions_open(struct mt_elf_symbols *symbols, const struct mt_profile *profile,
                       mt_text module)
{
    const struct mt_module_row *row = MT_PROFILE_FIND(profile, module, .module = module);
    mt_elf_symbols_open(symbols, mt_profile_string(profile, module), STT_FUNC, 1);
    if (row && is_rebuilt(symbols, mt_profile_string(profile, row->build_id)))
        symbols->count = 0;
}

struct namer {
    struct mt_profile *profile;
    mt_text module;
    bool opened;
    struct mt_elf_symbols symbols;
};

static void keep_name(struct namer *namer, mt_text module, uint64_t offset)
{
    if (module != namer->module)
        return;
    if (!namer->opened)
        mt_functions_open(&namer->symbols, namer->profile, module);
    namer->opened = true;
    const struct mt_elf_symbol *symbol = mt_elf_symbols_find(&namer->symbols, offset);
    if (symbol)
        MT_PROFILE_ADD(namer->profile, symbol, module, symbol->offset, symbol->size,
                       mt_profile_text(namer->profile, symbol->name));
}

/* Ranks mostly run the same functions, so a few of them (0, 1, 2, 4, 8...) spare the file system
 * the rest. A rank that is ending early has no time for this. */
static void keep_names(struct mt_profile *profile)
{
    int rank = mt_session.identity.rank;
    if (rank & (rank - 1) || !MT_ROW_COUNT(profile, rank) ||
        MT_ROWS(profile, rank)->ending != MT_ENDING_NORMAL)
        return;
    MT_EACH_ROW(loaded, profile, module) {
        struct namer namer = {.profile = profile, .module = loaded->module};
        MT_EACH_ROW(row, profile, pc)
            keep_name(&namer, row->module, row->offset);
        MT_EACH_ROW(row, profile, memory)
            keep_name(&namer, row->module, row->offset);
        MT_EACH_ROW(row, profile, frame)
            keep_name(&namer, row->module, row->offset);
        mt_elf_symbols_close(&namer.symbols);
    }
}

MT_MODULE(function_names) = {.summarise = keep_names};
