/* A bundle is one file that holds a run with the binaries, debug files and sources that a report of
 * it reads. It is unpacked into a temporary folder, which is removed when the program ends.
 * docs/user/source-lines.md gives the format. */
#ifndef MT_TOOLS_CLI_BUNDLE_H
#define MT_TOOLS_CLI_BUNDLE_H

#include "base/compiler.h"

/* The folders of a bundle. The first has the data file, which is its first member, and the job's
 * traces. The second stands for the root of the machine that the bundle was made on. */
#define MT_BUNDLE_RUN "run"
#define MT_BUNDLE_ROOT "root"

/* If `path` is a bundle, the path of its data file, once unpacked; otherwise `path`. Exits with a
 * message if the bundle is damaged. */
const char *mt_unbundled(const char *path);

/* If `path` is, or leads to, a file of an unpacked bundle: that bundle's MT_BUNDLE_ROOT. Otherwise
 * NULL. */
const char *mt_bundle_root(const char *path);

/* These exit with a message if the bundle cannot be written. It gets its name only when whole. */
struct mt_bundle_writer *mt_bundle_create(const char *path);
void mt_bundle_add(struct mt_bundle_writer *writer, const char *name, const void *bytes,
                   size_t size);
void mt_bundle_finish(struct mt_bundle_writer *writer);

#endif
