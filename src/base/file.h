/* Files that appear whole or not at all, and descriptors that stay out of the application's way.
 * Signal-safe. Functions that return int give 0 or an errno value, unless they say otherwise. */
#ifndef MT_BASE_FILE_H
#define MT_BASE_FILE_H

#include "base/buffer.h"

#include <limits.h>

/* Writes all of `bytes`. A closed pipe or a file size limit is an error, never a signal. */
int mt_file_write(int fd, const void *bytes, size_t size);

/* Appends the file's contents and a NUL, which `size` does not count. Works for /proc and /sys. */
int mt_file_read(const char *path, struct mt_buffer *contents);

/* Reads the start of a file into `text`, without trailing white space. */
int mt_file_read_line(const char *path, char *text, size_t size);

/* Maps a regular file for reading; release it with mt_pages_put. NULL, with errno, on failure. */
const void *mt_file_map(const char *path, size_t *size);

/* A file being written under a temporary name. */
struct mt_draft {
    int fd, error; /* the first error sticks, and mt_draft_publish returns it */
    char path[PATH_MAX], temporary[PATH_MAX];
};
enum mt_existing { MT_KEEP_EXISTING, MT_REPLACE_EXISTING };

int mt_draft_open(struct mt_draft *draft, const char *path);
void mt_draft_write(struct mt_draft *draft, const void *bytes, size_t size);
/* Gives the file its name, or removes it after an error. EEXIST if one must be kept. */
int mt_draft_publish(struct mt_draft *draft, enum mt_existing existing);

/* The three steps in one. */
int mt_file_save(const char *path, const void *bytes, size_t size, enum mt_existing existing);

/* Moves a long-lived descriptor to a high number, so that the application's get the numbers they
 * would have got. Returns it; or closes it and returns -1, with errno, if descriptors are scarce.
 */
int mt_file_set_aside(int fd);

/* Has the kernel's table reach those numbers now. Once there are threads, growing it takes 10 ms or
 * more. */
void mt_file_make_room_aside(void);

#endif
