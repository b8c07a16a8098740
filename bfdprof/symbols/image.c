#include "bfdprof/symbols/image.h"

#include "base/file.h"
#include "base/pages.h"
#include "bfdprof/symbols/search.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"
enum { BUILD_ID_SIZE = 129 };

struct wanted {
    const char *build_id; /* empty for any */
    bool needs_lines, needs_crc;
    uint32_t crc;
    bool saw_other_build;
    bfd *found;
};

/* libbfd complains once for every address about debug information that it cannot read. */
static void ignore_complaint(const char *format, va_list arguments)
{
    (void)format, (void)arguments;
}

static void read_build_id(const bfd *image, char hex[BUILD_ID_SIZE])
{
    *hex = '\0';
    for (size_t i = 0; image->build_id && i < image->build_id->size && i < BUILD_ID_SIZE / 2; i++)
        snprintf(hex + 2 * i, 3, "%02x", image->build_id->data[i]);
}

bool mt_image_has_build_id(const bfd *image, const char *build_id)
{
    char own[BUILD_ID_SIZE];
    read_build_id(image, own);
    /* A run records only the start of a very long id. */
    return strncasecmp(own, build_id, strlen(build_id)) == 0;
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
    struct wanted *wanted = context;
    bfd *image = bfd_openr(path, NULL);
    if (!image)
        return false;
    image->flags |= BFD_DECOMPRESS;
    if (bfd_check_format(image, bfd_object) && image->flags & (EXEC_P | DYNAMIC)) {
        if (!mt_image_has_build_id(image, wanted->build_id))
            wanted->saw_other_build = true;
        else if ((!wanted->needs_lines || mt_image_has_lines(image)) &&
                 (!wanted->needs_crc || has_crc(path, wanted->crc)))
            wanted->found = image;
    }
    if (!wanted->found)
        bfd_close(image);
    return wanted->found;
}

bfd *mt_image_open(const char *search_path, const char *path, const char *build_id, bool *rebuilt)
{
    bfd_init();
    bfd_set_error_handler(ignore_complaint);
    struct wanted wanted = {.build_id = build_id};
    mt_search(search_path, path, accept_image, &wanted);
    *rebuilt = wanted.saw_other_build;
    return wanted.found;
}

/* The places that gdb tries. */
static void follow_debuglink(const char *search_path, bfd *image, struct wanted *wanted)
{
    static const struct {
        const char *before, *after;
    } places[] = {{"", ""}, {"", "/.debug"}, {SYSTEM_DEBUG_FOLDER, ""}};
    /* The type of the checksum differs between releases of libbfd. */
    union {
        unsigned long widest;
        uint32_t narrow;
    } crc = {0};
    char *name = bfd_get_debug_link_info(image, (void *)&crc);
    char *binary = realpath(bfd_get_filename(image), NULL);
    const char *folder = dirname(binary);
    wanted->needs_crc = !*wanted->build_id;
    wanted->crc = crc.narrow;
    for (size_t i = 0; name && !wanted->found && i < MT_LENGTH(places); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s%s/%s", places[i].before, folder, places[i].after, name);
        mt_search(search_path, path, accept_image, wanted);
    }
    free(binary);
    free(name);
}

bfd *mt_image_open_debug(const char *search_path, bfd *image, const char *build_id)
{
    char own[BUILD_ID_SIZE];
    if (image) {
        read_build_id(image, own);
        build_id = own;
    }
    struct wanted wanted = {.build_id = build_id, .needs_lines = true};
    if (strlen(build_id) > 2) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, SYSTEM_DEBUG_FOLDER "/.build-id/%.2s/%s.debug", build_id,
                 build_id + 2);
        mt_search(search_path, path, accept_image, &wanted);
    }
    if (!wanted.found && image)
        follow_debuglink(search_path, image, &wanted);
    return wanted.found;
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
