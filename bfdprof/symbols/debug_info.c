#include "bfdprof/symbols/debug_info.h"

#include "base/sort.h"
#include "profile/identity.h"
#include "tools/cli/cli.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Some code of a unit. Ranges may overlap, where a linker kept one copy of several units' code. */
struct unit_range {
    uint64_t start, end;
    uint64_t reach; /* the highest end of this range and all before it */
    size_t unit;
};

static bool open_file(struct mt_dwarf_file *file, const char *path, struct mt_names *names)
{
    file->fd = open(path, O_RDONLY | O_CLOEXEC);
    file->dwarf = file->fd >= 0 ? dwarf_begin(file->fd, DWARF_C_READ) : NULL;
    file->path = file->dwarf ? mt_names_store(names, path) : NULL;
    if (file->fd >= 0 && !file->dwarf)
        close(file->fd);
    return file->dwarf;
}

static void close_file(struct mt_dwarf_file *file)
{
    if (file->dwarf) {
        dwarf_end(file->dwarf);
        close(file->fd);
    }
    *file = (struct mt_dwarf_file){0};
}

static void to_hexadecimal(const uint8_t *bytes, ssize_t size, char text[MT_IDENTITY_SIZE])
{
    *text = '\0';
    for (ssize_t i = 0; i < size && i < MT_IDENTITY_SIZE / 2; i++)
        snprintf(text + 2 * i, 3, "%02x", bytes[i]);
}

/* `dwz -5` writes the link to its shared file as DWARF 5 defines it (section 7.3.6), which libdw
 * does not look for: a version in two bytes, a flag, the name, and a checksum after its size. The
 * shared file has the same checksum and no name. Returns the name, or NULL. */
static const char *read_standard_link(Dwarf *dwarf, char checksum[MT_IDENTITY_SIZE])
{
    enum { NAME_AT = 3 };
    Elf *elf = dwarf_getelf(dwarf);
    size_t titles = 0;
    elf_getshdrstrndx(elf, &titles);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *title =
            gelf_getshdr(section, &header) ? elf_strptr(elf, titles, header.sh_name) : NULL;
        Elf_Data *data = title && !strcmp(title, ".debug_sup") ? elf_getdata(section, NULL) : NULL;
        if (!data || !data->d_buf || data->d_size <= NAME_AT)
            continue;
        const uint8_t *name = (uint8_t *)data->d_buf + NAME_AT,
                      *end = name + data->d_size - NAME_AT;
        const uint8_t *name_end = memchr(name, 0, (size_t)(end - name));
        if (!name_end || end - name_end < 2)
            return NULL;
        to_hexadecimal(name_end + 2, MT_MIN(end - name_end - 2, name_end[1]), checksum);
        return (const char *)name;
    }
    return NULL;
}

struct shared_search {
    struct mt_debug_info *info;
    struct mt_names *names;
    char identity[MT_IDENTITY_SIZE];
};

static bool accept_shared(const char *path, void *context)
{
    struct shared_search *search = context;
    struct mt_dwarf_file *file = &search->info->shared;
    if (!open_file(file, path, search->names))
        return false;
    const void *id = NULL;
    char identity[MT_IDENTITY_SIZE];
    ssize_t size = dwelf_elf_gnu_build_id(dwarf_getelf(file->dwarf), &id);
    to_hexadecimal(id, size, identity);
    if (size <= 0)
        read_standard_link(file->dwarf, identity);
    if (strcmp(identity, search->identity) != 0)
        close_file(file);
    return file->dwarf;
}

static void open_shared(struct mt_debug_info *info, const struct mt_search_path *where,
                        struct mt_names *names)
{
    struct shared_search search = {.info = info, .names = names};
    const char *name = NULL;
    const void *id = NULL;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->own.dwarf, &name, &id);
    to_hexadecimal(id, size, search.identity);
    name = size > 0 ? name : read_standard_link(info->own.dwarf, search.identity);
    if (!name || !*name)
        return;
    info->shared_identity = mt_names_store(names, search.identity);
    char *real = realpath(info->own.path, NULL);
    char *path = *name == '/' || !real ? mt_sprintf("%s", name) : mt_beside(real, name);
    if (mt_search(where, path, accept_shared, &search) ||
        mt_search_debug_file(where, search.identity, accept_shared, &search))
        dwarf_setalt(info->own.dwarf, info->shared.dwarf);
    else
        info->missing = name;
    free(path);
    free(real);
}

/* .debug_aranges would be quicker to read, but clang does not write it. */
static void find_units(struct mt_debug_info *info, struct mt_names *names)
{
    Dwarf_Die root;
    uint8_t type;
    for (Dwarf_CU *cu = NULL;
         dwarf_get_units(info->own.dwarf, cu, &cu, NULL, &type, &root, NULL) == 0;) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        struct unit_range range = {.unit = info->units.size / sizeof(struct mt_compiled_unit)};
        mt_unit_open(mt_checked(mt_buffer_extend(&info->units, sizeof(struct mt_compiled_unit))),
                     &root, names);
        Dwarf_Addr base;
        for (ptrdiff_t at = 0; (at = dwarf_ranges(&root, at, &base, &range.start, &range.end)) > 0;)
            if (range.start && range.start < range.end)
                mt_buffer_append(&info->ranges, &range, sizeof range);
    }
    struct unit_range *ranges = (struct unit_range *)info->ranges.bytes;
    size_t count = info->ranges.size / sizeof *ranges;
    /* The start is the first member. */
    mt_sort(ranges, count, sizeof *ranges, mt_compare_integers);
    for (size_t i = 0; i < count; i++)
        ranges[i].reach = MT_MAX(ranges[i].end, i ? ranges[i - 1].reach : 0);
}

bool mt_debug_info_open(struct mt_debug_info *info, const char *path,
                        const struct mt_search_path *where, struct mt_names *names)
{
    *info = (struct mt_debug_info){0};
    if (!open_file(&info->own, path, names))
        return false;
    open_shared(info, where, names);
    find_units(info, names);
    return info->ranges.size;
}

void mt_debug_info_close(struct mt_debug_info *info)
{
    for (size_t at = 0; at < info->units.size; at += sizeof(struct mt_compiled_unit))
        mt_unit_close((struct mt_compiled_unit *)(info->units.bytes + at));
    mt_buffer_free(&info->units);
    mt_buffer_free(&info->ranges);
    close_file(&info->own);
    close_file(&info->shared);
}

static struct mt_compiled_unit *unit_at(const struct mt_debug_info *info, uint64_t offset)
{
    const struct unit_range *ranges = (const struct unit_range *)info->ranges.bytes;
    size_t low = mt_count_up_to(offset, ranges, info->ranges.size / sizeof *ranges, sizeof *ranges);
    for (; low && ranges[low - 1].reach > offset; low--)
        if (ranges[low - 1].end > offset)
            return (struct mt_compiled_unit *)info->units.bytes + ranges[low - 1].unit;
    return NULL;
}

void mt_debug_info_locate(struct mt_debug_info *info, uint64_t offset, struct mt_location *location,
                          struct mt_definition *definition)
{
    struct mt_compiled_unit *unit = unit_at(info, offset);
    if (!unit)
        return;
    mt_unit_locate(unit, offset, location, definition);
    if (unit->lacks_body && !info->missing)
        info->missing = mt_unit_split_name(unit);
}
