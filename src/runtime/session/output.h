/* The job's files. Each appears whole or not at all, and never replaces an earlier run's. */
#ifndef MT_RUNTIME_SESSION_OUTPUT_H
#define MT_RUNTIME_SESSION_OUTPUT_H

#include "base/file.h"

#include <stdio.h>

/* Fixes the folder, as an absolute path, so that the application may change its own. */
void mt_output_prepare(void);
const char *mt_output_folder(void);

/* The path of a file in the folder. Its name is given as to mt_format. Signal-safe. */
void mt_output_path(char path[static PATH_MAX], const char *format, ...) MT_PRINTF(2, 3);

/* Writes a file; after a failure, logs one line and returns false. Signal-safe. */
bool mt_output_bytes(const void *bytes, size_t size, const char *format, ...) MT_PRINTF(3, 4);

/* Calls print(stream, argument) in the C locale and writes the result to a file. If that fails, the
 * text goes to standard error. */
void mt_output_text(void (*print)(FILE *stream, const void *argument), const void *argument,
                    const char *format, ...) MT_PRINTF(3, 4);

#endif
