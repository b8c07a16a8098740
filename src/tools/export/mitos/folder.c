#include "tools/export/mitos/folder.h"

#include "tools/cli/cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAVE_HWLOC
#include <hwloc.h>
#endif

char *mt_mitos_field(const char *text)
{
    char *field = mt_sprintf("%s", text);
    for (char *at = field; *at; at++)
        if ((unsigned char)*at < ' ' || strchr(at == field ? ",\"=+-@" : ",\"", *at))
            *at = '_';
    return field;
}

char *mt_mitos_source_name(const char *file)
{
    char *name = mt_mitos_field(file + strspn(file, "/"));
    /* Whatever the debug information says, the copy stays inside src/. */
    for (char *at = name; (at = strstr(at, ".."));)
        *at++ = '_';
    return name;
}

FILE *mt_mitos_create(const char *path)
{
    char *folder = mt_beside(path, ".");
    int error = mt_make_folder(folder);
    if (error)
        mt_fail("cannot write %s: %s", path, strerror(error));
    free(folder);
    return mt_open_output(path);
}

void mt_mitos_copy_source(const char *folder, struct mt_symbols *symbols, const char *file)
{
    size_t count;
    const char *const *lines = mt_symbols_source(symbols, file, &count);
    if (!lines || mt_symbols_source_is_edited(symbols, file))
        return;
    char *name = mt_mitos_source_name(file), *path = mt_sprintf("%s/src/%s", folder, name);
    FILE *copy = mt_mitos_create(path);
    for (size_t i = 0; i < count; i++)
        fprintf(copy, "%s\n", lines[i]);
    mt_close_output(copy, path);
    free(path);
    free(name);
}

#ifdef HAVE_HWLOC
struct hwloc_topology *mt_mitos_load_topology(const char *host)
{
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0 ||
        hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM) != 0 ||
        hwloc_topology_load(topology) != 0)
        mt_fail("cannot read the machine's topology: %s", strerror(errno));
    const char *described = hwloc_obj_get_info_by_name(hwloc_get_root_obj(topology), "HostName");
    if (described && strcmp(described, host) != 0)
        mt_remark("hardware.xml describes %s, but the run was on %s; if they differ, export there, "
                  "or set HWLOC_XMLFILE to a file that lstopo wrote there",
                  described, host);
    return topology;
}

/* These readers take the format of hwloc 1. */
void mt_mitos_write_topology(const char *folder, const char *host)
{
    char *path = mt_sprintf("%s/hardware.xml", folder);
    hwloc_topology_t topology = mt_mitos_load_topology(host);
    if (hwloc_topology_export_xml(topology, path, HWLOC_TOPOLOGY_EXPORT_XML_FLAG_V1) != 0)
        mt_fail("cannot write %s: %s", path, strerror(errno));
    hwloc_topology_destroy(topology);
    free(path);
}
#else
void mt_mitos_write_topology(const char *folder, const char *host)
{
    mt_remark("this build has no hwloc, so %s lacks hardware.xml; on %s, run: "
              "lstopo --export-xml-flags v1 hardware.xml",
              folder, host);
}
#endif
