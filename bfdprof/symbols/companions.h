/* The files that a binary was read from, for copying them elsewhere. */
#ifndef MT_SYMBOLS_COMPANIONS_H
#define MT_SYMBOLS_COMPANIONS_H

struct mt_binary;

/* `found` is where the file is now. A copy will be found if it is at `wanted`, below a folder that
 * stands for the root. That is NULL if no copy would be found. */
typedef void mt_file_visitor(const char *wanted, const char *found, void *context);

/* Visits the binary, its debug file, the file that dwz shares, and the .dwo files that were read.
 */
void mt_binary_each_file(struct mt_binary *binary, mt_file_visitor *visit, void *context);

#endif
