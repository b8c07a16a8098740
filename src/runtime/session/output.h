/* The job's files. Each appears whole or not at all, and never replaces an earlier run's. */
#ifndef MT_RUNTIME_SESSION_OUTPUT_H
#define MT_RUNTIME_SESSION_OUTPUT_H

#include "base/file.h"

#include <stdio.h>

/* Fixes the folder, as an absolute path, so that the application may change its own, and creates
 * it. If it cannot be used, the files go to the current folder or else a temporary one. */
void mt_output_prepare(void);

/* Says so on standard error, if that happened. */
void mt_output_warn(void);

/* Uses a folder that another process has prepared. */
void mt_output_use(const char *path);

const char *mt_output_folder(void);

/* The path of a file in the folder. Its name is given as to mt_format. Signal-safe. */
void mt_output_path(char path[static PATH_MAX], const char *format, ...) MT_PRINTF(2, 3);

/* Jobs that run side by side may have the same J. One that finds a name taken puts this number,
 * which only its own ranks share, into the name. */
void mt_output_set_token(uint64_t token);

/* Changes `path` to that other name. Signal-safe. */
void mt_output_avoid(char path[static PATH_MAX]);

/* Writes a new file at `path`, which it changes if it is taken. Returns 0 or an errno value.
 * Signal-safe. */
int mt_output_save(char path[static PATH_MAX], const void *bytes, size_t size);

/* Writes a file; after a failure, logs one line and returns false. Signal-safe. */
bool mt_output_bytes(const void *bytes, size_t size, const char *format, ...) MT_PRINTF(3, 4);

/* Calls print(stream, argument) in the C locale and writes the result to a file. If that fails, the
 * text goes to standard error. */
void mt_output_text(void (*print)(FILE *stream, const void *argument), const void *argument,
                    const char *format, ...) MT_PRINTF(3, 4);

#endif
