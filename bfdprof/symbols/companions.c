#include "bfdprof/symbols/companions.h"

#include "bfdprof/symbols/binary.h"
#include "profile/identity.h"
#include "tools/cli/cli.h"

#include <stdlib.h>
#include <string.h>

/* By its build id or, failing that, by its link. The caller frees the result. */
static char *debug_file_path(struct mt_binary *binary)
{
    if (binary->debug == binary->image)
        return mt_sprintf("%s", binary->path);
    if (mt_is_build_id(binary->identity) || !binary->image)
        return mt_build_id_path(binary->identity);
    uint32_t crc;
    char *link = mt_image_debug_link(binary->image, &crc);
    char *path = mt_beside(binary->path, link ? link : "");
    free(link);
    return path;
}

/* libdw looks for a .dwo file beside the debug file, and then in the folder that the compiler ran
 * in. It looks for one with an absolute name only there. */
static void visit_split_file(struct mt_binary *binary, struct mt_compiled_unit *unit,
                             const char *debug_path, mt_file_visitor *visit, void *context)
{
    const char *name = mt_unit_split_name(unit), *folder = mt_unit_folder(unit);
    if (!name || !unit->is_read || unit->lacks_body)
        return;
    if (*name == '/' || strstr(name, "../")) {
        visit(NULL, name, context);
        return;
    }
    char *wanted = mt_beside(debug_path, name);
    char *found = mt_beside(binary->debug_info.own.path, name);
    if (!mt_modified_at(found) && folder) {
        free(found);
        found = mt_sprintf("%s/%s", folder, name);
    }
    visit(wanted, found, context);
    free(wanted);
    free(found);
}

void mt_binary_each_file(struct mt_binary *binary, mt_file_visitor *visit, void *context)
{
    const struct mt_debug_info *info = &binary->debug_info;
    if (binary->image)
        visit(binary->path, bfd_get_filename(binary->image), context);
    if (!binary->debug)
        return;
    char *debug_path = debug_file_path(binary);
    if (binary->debug != binary->image)
        visit(debug_path, bfd_get_filename(binary->debug), context);
    if (info->shared.dwarf) {
        char *path = mt_build_id_path(info->shared_identity);
        visit(path, info->shared.path, context);
        free(path);
    }
    struct mt_compiled_unit *units = (struct mt_compiled_unit *)info->units.bytes;
    for (size_t i = 0; i < info->units.size / sizeof *units; i++)
        visit_split_file(binary, &units[i], debug_path, visit, context);
    free(debug_path);
}
