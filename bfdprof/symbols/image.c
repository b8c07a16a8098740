#include "bfdprof/symbols/image.h"

#include "base/file.h"
#include "base/pages.h"
#include "bfdprof/symbols/debuginfod.h"
#include "profile/identity.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct wanted_image {
    const char *identity; /* empty for any */
    bool needs_lines, needs_crc;
    uint32_t crc;
    bool saw_other_build;
    bfd *found;
};

/* We say ourselves what is wrong with a file, and what to do about it. */
static void ignore_complaint(const char *format, va_list arguments)
{
    (void)format, (void)arguments;
}

static void read_build_id(const bfd *image, char hex[MT_IDENTITY_SIZE])
{
    *hex = '\0';
    for (size_t i = 0; image->build_id && i < image->build_id->size && i < MT_IDENTITY_SIZE / 2;
         i++)
        snprintf(hex + 2 * i, 3, "%02x", image->build_id->data[i]);
}

bool mt_image_is_build(const bfd *image, const char *identity)
{
    char own[MT_IDENTITY_SIZE];
    read_build_id(image, own);
    if (!*own && *identity)
        mt_file_identity(bfd_get_filename(image), own);
    return mt_same_build(identity, own);
}

static bool has_crc(const char *path, uint32_t crc)
{
    size_t size = 0;
    const void *bytes = mt_file_map(path, &size);
    bool equal = bytes && bfd_calc_gnu_debuglink_crc32(0, bytes, size) == crc;
    mt_pages_put((void *)bytes, size);
    return equal;
}

static bool accept_image(const char *path, void *context)
{
    struct wanted_image *wanted = context;
    bfd *image = bfd_openr(path, NULL);
    if (!image)
        return false;
    if (bfd_check_format(image, bfd_object) && image->flags & (EXEC_P | DYNAMIC)) {
        if (!mt_image_is_build(image, wanted->identity))
            wanted->saw_other_build = true;
        else if ((!wanted->needs_lines || mt_image_has_lines(image)) &&
                 (!wanted->needs_crc || has_crc(path, wanted->crc)))
            wanted->found = image;
    }
    if (!wanted->found)
        bfd_close(image);
    return wanted->found;
}

bfd *mt_image_open(const struct mt_search_path *where, const char *path, const char *identity,
                   bool *rebuilt)
{
    bfd_init();
    bfd_set_error_handler(ignore_complaint);
    struct wanted_image wanted = {.identity = identity};
    mt_search(where, path, accept_image, &wanted);
    char *fetched = wanted.found ? NULL : mt_fetch_binary(identity);
    if (fetched)
        accept_image(fetched, &wanted);
    free(fetched);
    *rebuilt = wanted.saw_other_build;
    return wanted.found;
}

char *mt_image_debug_link(bfd *image, uint32_t *crc)
{
    /* The type of the checksum differs between releases of libbfd. */
    union {
        unsigned long widest;
        uint32_t narrow;
    } either = {0};
    char *name = bfd_get_debug_link_info(image, (void *)&either);
    *crc = either.narrow;
    return name;
}

/* The places that gdb tries. */
static void follow_debuglink(const struct mt_search_path *where, bfd *image,
                             struct wanted_image *wanted)
{
    static const struct {
        const char *before, *after;
    } places[] = {{"", ""}, {"", "/.debug"}, {MT_SYSTEM_DEBUG_FOLDER, ""}};
    char *name = mt_image_debug_link(image, &wanted->crc);
    char *binary = realpath(bfd_get_filename(image), NULL);
    const char *folder = dirname(binary);
    wanted->needs_crc = !*wanted->identity;
    for (size_t i = 0; name && !wanted->found && i < MT_LENGTH(places); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s%s/%s", places[i].before, folder, places[i].after, name);
        mt_search(where, path, accept_image, wanted);
    }
    free(binary);
    free(name);
}

bfd *mt_image_open_debug(const struct mt_search_path *where, bfd *image, const char *identity)
{
    char own[MT_IDENTITY_SIZE];
    if (image)
        read_build_id(image, own);
    struct wanted_image wanted = {.identity = image ? own : identity, .needs_lines = true};
    if (image)
        follow_debuglink(where, image, &wanted);
    if (!wanted.found)
        mt_search_debug_file(where, wanted.identity, accept_image, &wanted);
    return wanted.found;
}

bool mt_image_links_fortran(bfd *image)
{
    static const char *const runtimes[] = {"libgfortran", "libifcore", "libflang", "libnvf.",
                                           "libFortranRuntime"};
    asection *names = bfd_get_section_by_name(image, ".dynstr");
    bfd_byte *bytes = NULL;
    bool found = false;
    if (names && bfd_malloc_and_get_section(image, names, &bytes) && bytes)
        for (size_t i = 0; i < MT_LENGTH(runtimes); i++)
            found |= memmem(bytes, names->size, runtimes[i], strlen(runtimes[i])) != NULL;
    free(bytes);
    return found;
}

bool mt_image_has_lines(bfd *image)
{
    return bfd_get_section_by_name(image, ".debug_info") ||
           bfd_get_section_by_name(image, ".zdebug_info");
}

asection *mt_image_code_at(bfd *image, uint64_t offset)
{
    for (asection *section = image->sections; section; section = section->next)
        if (section->flags & SEC_CODE && offset - section->vma < section->size)
            return section;
    return NULL;
}
