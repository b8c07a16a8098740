/* Folders that users name. */
#ifndef MT_BASE_FOLDER_H
#define MT_BASE_FOLDER_H

#include "base/compiler.h"

#include <limits.h>

/* Makes `typed` absolute. A leading ~ is the home folder, even if quotes kept the shell from saying
 * so. Returns 0, or an errno value if the result is too long. */
int mt_folder_resolve(const char *typed, char path[static PATH_MAX]);

/* Creates the folder and any missing ones above it. Returns 0 if files can then be created in it,
 * and otherwise an errno value. */
int mt_folder_make(const char *path);

#endif
