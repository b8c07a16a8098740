#include "runtime/objects/statics.h"

#include "base/elf_symbols.h"
#include "base/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_IMAGES = 2048 };

/* By module number. */
static struct image {
    _Atomic unsigned placed_in; /* 1 more than the load map's generation when `bias` was set */
    bool read;
    uintptr_t bias;
    struct mt_elf_symbols symbols;
    struct mt_object *_Atomic *objects; /* for each symbol, once it has been asked for */
} images[MOST_IMAGES];

static struct mt_ranges extents = {.capacity = MOST_IMAGES};
static unsigned extents_made_in;

/* A program that is rebuilt while it runs leaves another file, with other symbols, at its path. */
static bool file_is_what_was_loaded(const struct image *image)
{
    const struct mt_elf_symbols *symbols = &image->symbols;
    const Elf64_Shdr *note = mt_elf_section(symbols, ".note.gnu.build-id");
    uint8_t loaded[64];
    if (!note || note->sh_size > sizeof loaded || note->sh_offset > symbols->file_size ||
        note->sh_size > symbols->file_size - note->sh_offset)
        return true;
    long memory = syscall(SYS_openat, AT_FDCWD, "/proc/self/mem", O_RDONLY | O_CLOEXEC);
    long got = syscall(SYS_pread64, memory, loaded, note->sh_size, image->bias + note->sh_addr);
    syscall(SYS_close, memory);
    return got == (long)note->sh_size &&
           memcmp(loaded, symbols->file + note->sh_offset, note->sh_size) == 0;
}

static void read_symbols(struct image *image, uint32_t module)
{
    image->read = true;
    mt_elf_symbols_open(&image->symbols, mt_loadmap_path(module), STT_OBJECT, 1);
    if (image->symbols.count && file_is_what_was_loaded(image))
        image->objects = mt_pages_get(image->symbols.count * sizeof *image->objects);
    if (!image->objects)
        mt_elf_symbols_close(&image->symbols);
}

static void place_image(uintptr_t pc, mt_place place, unsigned generation)
{
    uint32_t module = mt_place_module(place);
    if (!module || module >= MOST_IMAGES || images[module].placed_in == generation)
        return;
    struct image *image = &images[module];
    image->bias = pc - mt_place_offset(place);
    if (!image->read)
        read_symbols(image, module);
    if (image->symbols.count) {
        const struct mt_elf_symbol *first = image->symbols.items;
        const struct mt_elf_symbol *last = first + image->symbols.count - 1;
        mt_ranges_set(&extents, (struct mt_range){.low = image->bias + first->offset,
                                                  .high = image->bias + last->offset + last->size,
                                                  .value = image});
    }
    image->placed_in = generation;
}

void mt_statics_notice(uintptr_t pc, mt_place place)
{
    uint32_t module = mt_place_module(place);
    unsigned generation = mt_loadmap_generation + 1;
    if (!module || module >= MOST_IMAGES || images[module].placed_in == generation)
        return;
    int saved = errno;
    uintptr_t entry = getauxval(AT_ENTRY);
    mt_place executable = mt_loadmap_place(entry);
    /* Our interposers run inside windows, but their variables are not the application's. */
    uint32_t ours = mt_place_module(mt_loadmap_place((uintptr_t)mt_statics_notice));
    mt_lock(&mt_objects_lock);
    images[module].read |= module == ours && module != mt_place_module(executable);
    if (extents_made_in != generation)
        mt_ranges_cut(&extents, 0, UINTPTR_MAX, UINT64_MAX);
    extents_made_in = generation;
    place_image(entry, executable, generation);
    place_image(pc, place, generation);
    mt_unlock(&mt_objects_lock);
    errno = saved;
}

static struct mt_object *object_of(struct image *image, size_t index)
{
    if (image->objects[index])
        return image->objects[index];
    const struct mt_elf_symbol *symbol = &image->symbols.items[index];
    struct mt_object wanted = {.kind = MT_OBJECT_STATIC,
                               .name = symbol->name,
                               .places = {(mt_place)(image - images) << 48 | symbol->offset}};
    mt_lock(&mt_objects_lock);
    struct mt_object *object = mt_object_intern(&wanted);
    image->objects[index] = object;
    if (object && !object->held.bytes)
        mt_object_resize(object, (int64_t)symbol->size);
    mt_unlock(&mt_objects_lock);
    return object;
}

struct mt_range mt_static_find(uintptr_t address)
{
    struct mt_range extent = mt_ranges_find(&extents, address);
    struct image *image = extent.value;
    if (!image)
        return extent;
    uintptr_t bias = extent.low - image->symbols.items[0].offset;
    size_t rank = mt_elf_symbols_rank(&image->symbols, address - bias);
    const struct mt_elf_symbol *symbol = &image->symbols.items[rank - 1];
    uintptr_t low = bias + symbol->offset, high = low + symbol->size;
    uintptr_t next = rank < image->symbols.count ? bias + symbol[1].offset : extent.high;
    if (address >= high)
        return (struct mt_range){.low = high, .high = next};
    return (struct mt_range){
        .low = low, .high = MT_MIN(high, next), .value = object_of(image, rank - 1)};
}
