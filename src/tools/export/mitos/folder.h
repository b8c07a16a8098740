/* The parts of a folder for MemAxes other than its samples. */
#ifndef MT_TOOLS_EXPORT_MITOS_FOLDER_H
#define MT_TOOLS_EXPORT_MITOS_FOLDER_H

#include "bfdprof/symbols/symbols.h"

#include <stdio.h>

/* MemAxes splits rows at commas and knows no quoting. Returns a copy of `text`, for the caller to
 * free, with an underscore for each character that would break a row or start a formula. */
char *mt_mitos_field(const char *text);

/* The name of a source file under src/, as a field. The caller frees it. */
char *mt_mitos_source_name(const char *file);

/* Copies a source file there, if it can be found. */
void mt_mitos_copy_source(const char *folder, struct mt_symbols *symbols, const char *file);

/* Writes hardware.xml, and warns unless it describes `host`, where the samples were taken. */
void mt_mitos_write_topology(const char *folder, const char *host);

/* Creates the folder of the file at `path`, and opens that. Exits on failure. */
FILE *mt_mitos_create(const char *path);

/* This machine's topology, with a remark if it is not `host`. Only in a build with hwloc. */
struct hwloc_topology *mt_mitos_load_topology(const char *host);

#endif
