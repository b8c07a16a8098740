/* Files from the servers that the user names in DEBUGINFOD_URLS. */
#ifndef MT_SYMBOLS_DEBUGINFOD_H
#define MT_SYMBOLS_DEBUGINFOD_H

/* Each returns the path of the file in libdebuginfod's cache, for the caller to free; or NULL.
 * `build_id` is hexadecimal. Nothing is asked unless the variable is set. */
char *mt_fetch_debug_file(const char *build_id);
char *mt_fetch_binary(const char *build_id);
char *mt_fetch_source(const char *build_id, const char *path);

#endif
