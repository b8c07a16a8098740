/* Looking for a file that may have moved. */
#ifndef MT_SYMBOLS_SEARCH_H
#define MT_SYMBOLS_SEARCH_H

#include "base/compiler.h"

/* Offers regular files to `accept` until it takes one, and says whether it did. First comes `path`
 * itself. Then each folder of `search_path`, which may be NULL, is tried with ever shorter tails of
 * the path: for /a/b/c.f, FOLDER/a/b/c.f, FOLDER/b/c.f and FOLDER/c.f. */
bool mt_search(const char *search_path, const char *path,
               bool (*accept)(const char *candidate, void *context), void *context);

#endif
