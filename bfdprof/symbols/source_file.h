/* The text of a source file, and whether it is still the text that was compiled. */
#ifndef MT_SYMBOLS_SOURCE_FILE_H
#define MT_SYMBOLS_SOURCE_FILE_H

#include "bfdprof/symbols/binary.h"

struct mt_source_file {
    char *path; /* where it was found; NULL if it was not */
    char *text;
    const char **lines; /* without their line ends; lines[0] is line 1 */
    size_t count;
    bool is_edited;
};

/* `binary` is one that the file was compiled into, or NULL. `run_started` is Unix time in
 * nanoseconds, or 0 if unknown. */
void mt_source_file_open(struct mt_source_file *source, const char *path,
                         const struct mt_binary *binary, const struct mt_search_path *where,
                         uint64_t run_started);
void mt_source_file_close(struct mt_source_file *source);

#endif
