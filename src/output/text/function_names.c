#include "output/text/function_names.h"

#include "profile/identity.h"
#include "runtime/session/session.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

void mt_functions_open(struct mt_elf_symbols *symbols, const struct mt_profile *profile,
                       mt_text module)
{
    const char *path = mt_profile_string(profile, module);
    char found[MT_IDENTITY_SIZE];
    mt_file_identity(path, found);
    *symbols = (struct mt_elf_symbols){0};
    if (mt_same_build(mt_module_identity(profile, module), found))
        mt_elf_symbols_open(symbols, path, STT_FUNC, 1);
}

static bool was_executable(const char *path)
{
    char link[PATH_MAX] = "";
    size_t length = strlen(path);
    return readlink("/proc/self/exe", link, sizeof link - 1) > 0 &&
           strncmp(link, path, length) == 0 && strcmp(link + length, " (deleted)") == 0;
}

/* For a binary without a build id. If the executable was replaced during the run, the kernel still
 * has the one that ran. */
static void keep_checksums(struct mt_profile *profile, mt_text module)
{
    if (*mt_module_identity(profile, module))
        return;
    const char *path = mt_profile_string(profile, module);
    char identity[MT_IDENTITY_SIZE];
    mt_file_identity(was_executable(path) ? "/proc/self/exe" : path, identity);
    if (*identity)
        MT_PROFILE_ADD(profile, checksum, module, mt_profile_text(profile, identity));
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
    if (!namer->opened) {
        keep_checksums(namer->profile, module);
        mt_functions_open(&namer->symbols, namer->profile, module);
    }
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
