#include "runtime/session/loadmap.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/format.h"
#include "base/lock.h"
#include "base/random.h"
#include "runtime/session/mappings.h"
#include "runtime/session/thread.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_RANGES = 4096, MOST_SEGMENTS = 64 };

struct module {
    uint64_t hash; /* of the path and the build id */
    char build_id[72], path[PATH_MAX - 80];
};

_Atomic unsigned mt_loadmap_generation;
_Atomic int mt_loadmap_error;
void (*_Atomic mt_loadmap_on_change)(void);

static struct mt_table modules = MT_TABLE_OF(struct module, build_id, MT_MOST_MODULES);
static struct mt_lock lock;

/* The executable mappings that we know of, in order of address. Readers take no lock. They use the
 * snapshot that `edition` names, and retry if it has changed; a writer fills in the other one. */
static struct snapshot {
    size_t count;
    struct mt_code_range ranges[MOST_RANGES];
    uint64_t inodes[MOST_RANGES];
} snapshots[2];
static _Atomic unsigned edition;

/* Calls of dlclose in progress: on all threads, and on this one. */
static _Atomic unsigned unloading;
static MT_THREAD_LOCAL volatile unsigned unloading_here;

/* The index of the first range that ends after `address`, or the count. */
static size_t first_after(const struct snapshot *snapshot, uintptr_t address)
{
    size_t low = 0, high = snapshot->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (snapshot->ranges[middle].high <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool find_overlap(uintptr_t low, size_t size, struct mt_code_range *range)
{
    for (;;) {
        unsigned seen = edition;
        const struct snapshot *snapshot = &snapshots[seen % 2];
        size_t at = first_after(snapshot, low);
        bool found = at < snapshot->count;
        if (found)
            *range = snapshot->ranges[at];
        atomic_thread_fence(memory_order_acquire);
        if (seen == edition)
            return found && (range->low <= low || range->low - low < size);
    }
}

/* Reads through /proc/self/mem, which cannot fault if another thread unloads the module. */
static bool peek(int memory, uint64_t address, void *to, size_t size)
{
    return syscall(SYS_pread64, memory, to, size, address) == (long)size;
}

static void read_build_id(int memory, uint64_t address, const Elf64_Phdr *notes,
                          struct module *module)
{
    size_t unit = notes->p_align == 8 ? 8 : 4;
    Elf64_Nhdr note;
    for (uint64_t at = 0; at < notes->p_memsz && peek(memory, address + at, &note, sizeof note);) {
        uint8_t id[32];
        size_t size = MT_MIN(note.n_descsz, sizeof id);
        at = MT_ROUND_UP(at + sizeof note + note.n_namesz, unit);
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
            peek(memory, address + at, id, size))
            for (size_t i = 0; i < size; i++)
                mt_format(module->build_id + 2 * i, 3, "%02x", id[i]);
        at = MT_ROUND_UP(at + note.n_descsz, unit);
    }
}

/* Fills in the range's bias and module from the ELF image that starts at `image`, if it is one. */
static void identify(int memory, uint64_t image, const char *path, struct mt_code_range *range)
{
    static Elf64_Phdr segments[MOST_SEGMENTS];
    static struct module fresh;
    Elf64_Ehdr header;
    if (!peek(memory, image, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phnum > MOST_SEGMENTS ||
        !peek(memory, image + header.e_phoff, segments, header.e_phnum * sizeof *segments))
        return;
    for (size_t i = header.e_phnum; i-- > 0;)
        if (segments[i].p_type == PT_LOAD)
            range->bias = image - (segments[i].p_vaddr - segments[i].p_offset);
    *fresh.build_id = '\0';
    for (size_t i = 0; i < header.e_phnum; i++)
        if (segments[i].p_type == PT_NOTE)
            read_build_id(memory, range->bias + segments[i].p_vaddr, &segments[i], &fresh);
    fresh.hash =
        mt_hash_bytes(path, strlen(path)) ^ mt_hash_bytes(fresh.build_id, strlen(fresh.build_id));
    struct module *module = mt_table_get(&modules, &fresh);
    if (!module)
        return;
    if (!*module->path) {
        memcpy(module->build_id, fresh.build_id, sizeof fresh.build_id);
        mt_format(module->path, sizeof module->path, "%s", path);
    }
    range->module = mt_table_index(&modules, module) + 1;
}

static const struct snapshot *current_snapshot(void)
{
    return &snapshots[edition % 2];
}

/* An empty snapshot to fill in, under the lock. Incrementing `edition` publishes it. */
static struct snapshot *next_snapshot(void)
{
    struct snapshot *next = &snapshots[(edition + 1) % 2];
    next->count = 0;
    return next;
}

static void append(struct snapshot *to, struct mt_code_range range, uint64_t inode)
{
    if (to->count == MOST_RANGES)
        return;
    to->inodes[to->count] = inode;
    to->ranges[to->count++] = range;
}

/* Publishes the known ranges without those that overlap [low, high), and with `range` in their
 * place if it is given. Returns whether a module's code was among those removed. */
static bool replace_ranges(uintptr_t low, uintptr_t high, const struct mt_code_range *range,
                           uint64_t inode)
{
    const struct snapshot *old = current_snapshot();
    struct snapshot *next = next_snapshot();
    bool module_removed = false;
    size_t at = 0;
    for (; at < old->count && old->ranges[at].high <= low; at++)
        append(next, old->ranges[at], old->inodes[at]);
    for (; at < old->count && old->ranges[at].low < high; at++)
        module_removed |= old->ranges[at].module != 0;
    if (range)
        append(next, *range, inode);
    for (; at < old->count; at++)
        append(next, old->ranges[at], old->inodes[at]);
    edition++;
    return module_removed;
}

static bool is_vdso(const struct mt_mapping *mapping)
{
    return strcmp(mapping->path, "[vdso]") == 0;
}

/* Some linkers have a small library's first page mapped several times. The lowest is the start. */
static bool repeats_first_page(const struct mt_mapping *first, const struct mt_mapping *later)
{
    return later->inode && later->inode == first->inode && !first->offset &&
           later->low - first->low <= 4 * (uint64_t)getpagesize();
}

/* `image` is the nearest mapping below that holds the start of a file. */
static struct mt_code_range range_of(int memory, const struct mt_mapping *mapping,
                                     const struct mt_mapping *image)
{
    const struct snapshot *old = current_snapshot();
    struct mt_code_range range = {.low = mapping->low, .high = mapping->high};
    size_t known = first_after(old, range.low);
    if (known < old->count && old->ranges[known].low == range.low &&
        old->inodes[known] == mapping->inode) {
        range.bias = old->ranges[known].bias;
        range.module = old->ranges[known].module;
    } else if (is_vdso(mapping) || (mapping->inode && mapping->inode == image->inode)) {
        identify(memory, image->low, mapping->path, &range);
    }
    range.immutable = range.module && mapping->immutable;
    return range;
}

/* /proc/self is empty once the main thread has ended, which /proc/thread-self never is. */
#define MAPS "/proc/thread-self/maps"

static int open_for_reading(const char *path)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

/* Returns 0 or an errno value. */
static int learn_all(int memory)
{
    struct mt_buffer contents = {0};
    int error = mt_file_read(MAPS, &contents);
    struct snapshot *next = next_snapshot();
    struct mt_mapping image = {0};
    for (char *text = (char *)contents.bytes, *line;
         !error && (line = strsep(&text, "\n")) && *line;) {
        struct mt_mapping mapping = mt_mapping_parse(line);
        if (!mapping.offset && (mapping.inode || is_vdso(&mapping)) &&
            !repeats_first_page(&image, &mapping))
            image = mapping;
        if (mapping.executable)
            append(next, range_of(memory, &mapping, &image), mapping.inode);
    }
    edition += !error;
    mt_buffer_free(&contents);
    return error;
}

/* Steps down through the file's adjacent mappings to its start. False if there is a gap. */
static bool find_image(int maps, struct mt_mapping *image)
{
    struct mt_mapping below;
    for (int step = 0; step < MOST_SEGMENTS && image->inode; step++) {
        if (mt_mapping_query(maps, image->low - 1, &below, NULL, 0) != 0 ||
            below.inode != image->inode || (!image->offset && !repeats_first_page(&below, image)))
            break;
        *image = below;
    }
    return !image->inode || !image->offset;
}

/* Learns only the mapping around `address`. False if the kernel cannot tell us that way. */
static bool learn_one(int memory, uintptr_t address)
{
    static char path[PATH_MAX];
    struct mt_mapping mapping = {0};
    int maps = open_for_reading(MAPS);
    if (maps < 0)
        return false;
    int error = mt_mapping_query(maps, address, &mapping, path, sizeof path);
    struct mt_mapping image = mapping;
    bool is_code = !error && mapping.executable, found = is_code && find_image(maps, &image);
    syscall(SYS_close, maps);
    if (found) {
        struct mt_code_range range = range_of(memory, &mapping, &image);
        replace_ranges(range.low, range.high, &range, mapping.inode);
    }
    return is_code ? found : !error || error == ENOENT;
}

static void learn(uintptr_t address)
{
    int saved = errno;
    uint64_t began_ns = mt_clock_ns();
    mt_lock(&lock);
    size_t known = current_snapshot()->count;
    int memory = open_for_reading("/proc/thread-self/mem"), error = memory < 0 ? errno : 0;
    if (!error && (!known || known == MOST_RANGES || !learn_one(memory, address)))
        error = learn_all(memory);
    if (memory >= 0)
        syscall(SYS_close, memory);
    /* Our handler and the tracer block every signal, and count their own time. */
    bool counted = mt_signal_mask(SIG_BLOCK, 0) & mt_signal_bit(SIGSTKFLT);
    mt_unlock(&lock);
    if (error)
        mt_loadmap_error = error;
    if (!counted && mt_thread_current)
        mt_thread_charge(mt_thread_current, mt_clock_ns() - began_ns);
    errno = saved;
}

static bool find_known(uintptr_t address, struct mt_code_range *range)
{
    if (!find_overlap(address, 1, range))
        return false;
    range->immutable &= unloading == unloading_here;
    return true;
}

bool mt_loadmap_range(uintptr_t address, struct mt_code_range *range)
{
    if (find_known(address, range))
        return true;
    learn(address);
    return find_known(address, range);
}

mt_place mt_loadmap_place(uintptr_t address)
{
    struct mt_code_range range;
    return mt_loadmap_range(address, &range) ? mt_place_in(&range, address) : 0;
}

const char *mt_loadmap_path(uint32_t module)
{
    return module ? ((const struct module *)mt_table_at(&modules, module - 1))->path : "";
}

mt_text mt_place_export(struct mt_profile *profile, mt_place place)
{
    if (!mt_place_module(place))
        return 0;
    const struct module *module = mt_table_at(&modules, mt_place_module(place) - 1);
    mt_text path = mt_profile_text(profile, module->path);
    if (!MT_PROFILE_FIND(profile, module, .module = path))
        MT_PROFILE_ADD(profile, module, .module = path,
                       .build_id = mt_profile_text(profile, module->build_id));
    return path;
}

static void announce_change(void)
{
    void (*on_change)(void) = mt_loadmap_on_change;
    mt_loadmap_generation++;
    if (on_change)
        on_change();
}

static int read_loader_counts(struct dl_phdr_info *object, size_t size, void *counts)
{
    (void)size;
    *(struct mt_unloading *)counts = (struct mt_unloading){object->dlpi_adds, object->dlpi_subs};
    return true;
}

struct mt_unloading mt_loadmap_unloading_begins(void)
{
    struct mt_unloading counts = {0};
    dl_iterate_phdr(read_loader_counts, &counts);
    unloading++;
    unloading_here++;
    announce_change();
    return counts;
}

/* Which ranges of one edition still hold a loaded object's code. */
struct survey {
    unsigned edition;
    uint8_t loaded[MOST_RANGES / 8];
};

/* A thread that holds the loader's lock may want ours, so we cannot hold ours while the loader
 * calls this. The caller checks afterwards that the edition has not changed. */
static int mark_loaded(struct dl_phdr_info *object, size_t size, void *argument)
{
    struct survey *survey = argument;
    const struct snapshot *snapshot = &snapshots[survey->edition % 2];
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        uintptr_t low = object->dlpi_addr + segment->p_vaddr, high = low + segment->p_memsz;
        for (size_t at = first_after(snapshot, low);
             at < snapshot->count && snapshot->ranges[at].low < high; at++)
            survey->loaded[at / 8] |= 1U << at % 8;
    }
    return false;
}

/* If anything was loaded meanwhile, it may lie where the old code did, so nothing is kept. */
static void keep_loaded_ranges(struct mt_unloading before)
{
    struct survey survey = {.edition = edition};
    struct mt_unloading after = {0};
    dl_iterate_phdr(mark_loaded, &survey);
    dl_iterate_phdr(read_loader_counts, &after);
    mt_lock(&lock);
    const struct snapshot *old = current_snapshot();
    struct snapshot *next = next_snapshot();
    bool reliable = survey.edition == edition && after.loads == before.loads;
    for (size_t at = 0; reliable && at < old->count; at++)
        if (survey.loaded[at / 8] >> at % 8 & 1)
            append(next, old->ranges[at], old->inodes[at]);
    edition++;
    mt_unlock(&lock);
}

void mt_loadmap_unloading_ends(struct mt_unloading before)
{
    struct mt_unloading after = {0};
    dl_iterate_phdr(read_loader_counts, &after);
    if (after.unloads != before.unloads) {
        keep_loaded_ranges(before);
        announce_change();
    }
    unloading_here--;
    unloading--;
}

void mt_loadmap_changed(uintptr_t low, size_t size)
{
    struct mt_code_range range;
    /* A thread that holds the lock may be about to publish what it read before the change. */
    if (!lock.holder && !find_overlap(low, size, &range))
        return;
    mt_lock(&lock);
    bool module_removed = find_overlap(low, size, &range) &&
                          replace_ranges(low, low + MT_MIN(size, UINTPTR_MAX - low), NULL, 0);
    mt_unlock(&lock);
    /* Ranges without a module hold generated code, of which nobody else remembers anything. */
    if (module_removed)
        announce_change();
}
