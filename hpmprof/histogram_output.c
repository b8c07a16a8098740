#include "hpmprof/histogram_output.h"

#include "arch/cpu.h"
#include "base/elf_symbols.h"
#include "base/format.h"
#include "base/log.h"
#include "base/printable.h"
#include "base/settings.h"
#include "base/sort.h"
#include "runtime/session/output.h"
#include "runtime/session/session.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

mt_place mt_program_place(void)
{
    return mt_loadmap_place(getauxval(AT_ENTRY));
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The library that PROFILE_SHAREDLIB names by a path, which may be a link, or by the start of its
 * file name; else the executable. */
static uint32_t covered_module(const struct mt_hits *hits, const char *library)
{
    char real[PATH_MAX];
    bool exists = library && realpath(library, real);
    for (size_t i = 0; library && i < hits->places.count; i++) {
        uint32_t module = mt_place_module(*(const mt_place *)mt_table_at(&hits->places, i));
        const char *path = mt_loadmap_path(module);
        if ((exists && strcmp(path, real) == 0) ||
            strncmp(last_part(path), library, strlen(library)) == 0)
            return module;
    }
    if (library)
        mt_log("rank %d has no sample in %s, which PROFILE_SHAREDLIB names, so its hpm_histogram "
               "covers the executable",
               mt_session.identity.rank, MT_PRINTABLE(library));
    return mt_place_module(mt_program_place());
}

static bool read_text_section(struct mt_histogram *histogram, const char *path)
{
    /* The running executable stays readable there even if it has been rebuilt meanwhile. */
    char running[PATH_MAX] = "", deleted[PATH_MAX];
    mt_format(deleted, sizeof deleted, "%s (deleted)", path);
    if (readlink("/proc/self/exe", running, sizeof running - 1) > 0 &&
        strcmp(running, deleted) == 0)
        path = "/proc/self/exe";
    struct mt_elf_symbols file;
    mt_elf_symbols_open(&file, path, STT_FUNC, UINT64_MAX);
    const Elf64_Shdr *text = mt_elf_section(&file, ".text");
    if (text) {
        histogram->text_address = text->sh_addr;
        histogram->text_size = MT_MIN(text->sh_size, (uint64_t)UINT32_MAX);
    }
    mt_elf_symbols_close(&file);
    return text;
}

/* The symbols of one module at a time. */
struct namer {
    bool by_symbol;
    uint32_t module;
    struct mt_elf_symbols symbols;
};

static const char *name_of(struct namer *namer, mt_place place)
{
    uint32_t module = mt_place_module(place);
    if (namer->by_symbol && module != namer->module) {
        mt_elf_symbols_close(&namer->symbols);
        mt_elf_symbols_open(&namer->symbols, mt_loadmap_path(module), STT_FUNC, 1);
        namer->module = module;
    }
    const struct mt_elf_symbol *symbol =
        mt_elf_symbols_find(&namer->symbols, mt_place_offset(place));
    return symbol ? symbol->name : module ? mt_loadmap_path(module) : "unknown";
}

static void fill(struct mt_histogram *histogram, const struct mt_hits *hits, uint32_t module)
{
    const char *handler = mt_settings.hpm_profile_handler;
    struct namer namer = {.by_symbol = handler && strncasecmp(handler, "sym", 3) == 0};
    struct mt_buffer copy = {0};
    mt_buffer_append(&copy, hits->places.rows,
                     hits->places.count * sizeof(struct mt_histogram_bin));
    const struct mt_histogram_bin *places = (const struct mt_histogram_bin *)copy.bytes;
    size_t count = copy.size / sizeof *places;
    mt_sort(copy.bytes, count, sizeof *places, mt_compare_integers);
    for (size_t i = 0; i < count; i++) {
        uint64_t offset = mt_place_offset(places[i].key) - histogram->text_address;
        if (mt_place_module(places[i].key) == module && offset < histogram->text_size) {
            offset /= mt_histogram_unit(histogram->format, MT_IS_X86_64);
            mt_histogram_add(histogram, (uint32_t)offset, places[i].hits);
        } else {
            histogram->outside += places[i].hits;
            mt_histogram_add_other(histogram, name_of(&namer, places[i].key), places[i].hits);
        }
    }
    histogram->outside += hits->unplaced;
    histogram->failed |= count < hits->places.count;
    mt_elf_symbols_close(&namer.symbols);
    mt_buffer_free(&copy);
}

void mt_write_histogram(const struct mt_hits *hits, enum mt_histogram_format format)
{
    bool is_hpm = format == MT_HISTOGRAM_HPM;
    const char *kind = is_hpm ? "hpm_histogram" : "vmon.out";
    uint32_t module = covered_module(hits, is_hpm ? mt_settings.profile_sharedlib : NULL);
    struct mt_histogram histogram;
    mt_histogram_init(&histogram, format);
    if (!read_text_section(&histogram, mt_loadmap_path(module))) {
        mt_log("cannot write %s: no .text section was found in %s", kind, mt_loadmap_path(module));
        return;
    }
    mt_format(histogram.event, sizeof histogram.event, "%s", hits->event);
    histogram.threshold = hits->threshold;
    fill(&histogram, hits, module);
    struct mt_buffer bytes = {0};
    mt_histogram_encode(&histogram, &bytes);
    if (histogram.failed || bytes.failed)
        mt_log("cannot write %s: out of memory", kind);
    else
        mt_output_bytes(bytes.bytes, bytes.size, "%s.%s.%d", kind, mt_session.identity.job,
                        mt_session.identity.rank);
    mt_buffer_free(&bytes);
    mt_histogram_free(&histogram);
}
