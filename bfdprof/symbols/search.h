/* Looking for a file that may have moved. */
#ifndef MT_SYMBOLS_SEARCH_H
#define MT_SYMBOLS_SEARCH_H

#include "base/compiler.h"

#define MT_SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

/* Either may be NULL. */
struct mt_search_path {
    const char *bundle;  /* the folder that a bundle was unpacked in: it stands for the root */
    const char *folders; /* from --search-path, joined by colons */
};

typedef bool mt_file_acceptor(const char *candidate, void *context);

/* Offers regular files to `accept` until it takes one, and says whether it did. First comes the
 * bundle's copy of `path`, and then `path` itself. Then each of the folders is tried with ever
 * shorter tails of the path: for /a/b/c.f, FOLDER/a/b/c.f, FOLDER/b/c.f and FOLDER/c.f. */
bool mt_search(const struct mt_search_path *where, const char *path, mt_file_acceptor *accept,
               void *context);

/* The same for the debug file with this build id: under mt_build_id_path, and last from the
 * debuginfod servers. */
bool mt_search_debug_file(const struct mt_search_path *where, const char *build_id,
                          mt_file_acceptor *accept, void *context);

/* Where the system keeps the debug file with this build id. The caller frees the result. */
char *mt_build_id_path(const char *build_id);

#endif
