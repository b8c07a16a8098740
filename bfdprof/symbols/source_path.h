/* The path of a source file, from the pieces that debug information gives. */
#ifndef MT_SYMBOLS_SOURCE_PATH_H
#define MT_SYMBOLS_SOURCE_PATH_H

/* `name` is the file as libdw gives it, and `folder` is where the compiler ran, or NULL. The
 * result has no "." or "x/.." in it, so that one file has one path however it was included. It is
 * relative if the build mapped its folders with -ffile-prefix-map. The caller frees it. */
char *mt_source_path(const char *folder, const char *name);

#endif
