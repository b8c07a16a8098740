#include "runtime/session/loadmap.h"

#include "base/file.h"
#include "base/format.h"
#include "base/lock.h"
#include "base/random.h"
#include "runtime/session/notes.h"
#include "runtime/session/session.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_RANGES = 4096, MOST_SEGMENTS = 64 };

struct module {
    uint64_t hash; /* of the path and the build id */
    char build_id[72], path[PATH_MAX - 80];
};

/* One line of /proc/self/maps. */
struct mapping {
    uint64_t low, high, offset, inode;
    const char *permissions, *path;
};

_Atomic unsigned mt_loadmap_generation;

static struct mt_table modules = MT_TABLE_OF(struct module, build_id, MT_MOST_MODULES);
static struct mt_lock lock;

/* Readers take no lock. They use the snapshot that `edition` names, and retry if it has changed. */
static struct snapshot {
    size_t count;
    struct mt_code_range ranges[MOST_RANGES];
    uint64_t inodes[MOST_RANGES];
} snapshots[2];
static _Atomic unsigned edition, read_in_generation;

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

static uint64_t take_number(char **text, unsigned base)
{
    uint64_t value = 0;
    for (; (**text >= '0' && **text <= '9') || (**text >= 'a' && **text <= 'f'); ++*text)
        value = value * base + (uint64_t)(**text <= '9' ? **text - '0' : **text - 'a' + 10);
    *text += **text != '\0';
    return value;
}

static struct mapping parse_mapping(char *line)
{
    static const char deleted[] = " (deleted)";
    struct mapping mapping = {.low = take_number(&line, 16)};
    mapping.high = take_number(&line, 16);
    mapping.permissions = line;
    line += strnlen(line, 5);
    mapping.offset = take_number(&line, 16);
    take_number(&line, 16);
    take_number(&line, 16);
    mapping.inode = take_number(&line, 10);
    mapping.path = line += strspn(line, " ");
    size_t length = strlen(line);
    if (length >= sizeof deleted && strcmp(line + length - strlen(deleted), deleted) == 0)
        line[length - strlen(deleted)] = '\0';
    return mapping;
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

static void read_snapshot(char *text, int memory, const struct snapshot *old,
                          struct snapshot *fresh)
{
    struct mapping image = {0};
    fresh->count = 0;
    for (char *line; (line = strsep(&text, "\n")) && *line && fresh->count < MOST_RANGES;) {
        struct mapping mapping = parse_mapping(line);
        bool vdso = strcmp(mapping.path, "[vdso]") == 0;
        /* Some linkers map a small library's first page several times. */
        bool repeat = mapping.inode && mapping.inode == image.inode &&
                      mapping.low - image.low <= 4 * (uint64_t)getpagesize();
        if (mapping.offset == 0 && (mapping.inode || vdso) && !repeat)
            image = mapping;
        if (mapping.permissions[2] != 'x')
            continue;
        struct mt_code_range range = {.low = mapping.low, .high = mapping.high};
        size_t known = old ? first_after(old, range.low) : 0;
        if (old && known < old->count && old->ranges[known].low == range.low &&
            old->inodes[known] == mapping.inode) {
            range.bias = old->ranges[known].bias;
            range.module = old->ranges[known].module;
        } else if (vdso || (mapping.inode && mapping.inode == image.inode)) {
            identify(memory, image.low, mapping.path, &range);
        }
        range.immutable = range.module && strncmp(mapping.permissions, "r-xp", 4) == 0;
        fresh->inodes[fresh->count] = mapping.inode;
        fresh->ranges[fresh->count++] = range;
    }
}

/* Returns 0 or an errno value. /proc/self is empty once the main thread has ended. */
static int publish_snapshot(struct mt_buffer *text)
{
    unsigned generation = mt_loadmap_generation;
    int memory = (int)syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/mem", O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return errno;
    int error = mt_file_read("/proc/thread-self/maps", text);
    if (!error) {
        read_snapshot((char *)text->bytes, memory,
                      generation == read_in_generation ? &snapshots[edition % 2] : NULL,
                      &snapshots[(edition + 1) % 2]);
        edition++;
        read_in_generation = generation;
    }
    syscall(SYS_close, memory);
    return error;
}

static void refresh(void)
{
    int saved = errno;
    struct mt_buffer text = {0};
    mt_lock(&lock);
    int error = publish_snapshot(&text);
    mt_unlock(&lock);
    mt_buffer_free(&text);
    if (error)
        mt_note(
            "the process's map could not be read from /proc (%s), so some code has no place and "
            "was not traced",
            mt_error_text(error));
    errno = saved;
}

static bool find_current(uintptr_t address, struct mt_code_range *range)
{
    if (read_in_generation != mt_loadmap_generation || !find_overlap(address, 1, range))
        return false;
    range->immutable &= unloading == unloading_here;
    return true;
}

bool mt_loadmap_range(uintptr_t address, struct mt_code_range *range)
{
    if (find_current(address, range))
        return true;
    refresh();
    return find_current(address, range);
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

static void forget_code(void)
{
    mt_loadmap_generation++;
    if (mt_session_is_ours()) /* a forked child has none of the code caches */
        MT_NOTIFY(code_changed, ());
}

void mt_loadmap_unloading_begins(void)
{
    unloading++;
    unloading_here++;
    forget_code();
}

void mt_loadmap_unloading_ends(void)
{
    forget_code();
    unloading_here--;
    unloading--;
}

void mt_loadmap_changed(uintptr_t low, size_t size)
{
    if (lock.holder) { /* the snapshot that is being read may be from before the change */
        mt_lock(&lock);
        mt_unlock(&lock);
    }
    /* Ranges without a module hold generated code, which nothing remembers; but a library may be
     * loaded where they were, so they too make the map stale. */
    struct mt_code_range range;
    bool any = false, known_code = false;
    for (uintptr_t at = low; at - low < size && find_overlap(at, size - (at - low), &range);
         at = range.high) {
        any = true;
        known_code |= range.module != 0;
    }
    if (known_code)
        forget_code();
    else if (any)
        read_in_generation = mt_loadmap_generation - 1;
}
