/* A small file of /proc that is read often, and so kept open. Opening it each time would briefly
 * take the lowest free descriptor from under the application's other threads. Signal-safe. */
#ifndef MT_SAMPLING_TIMER_PROC_FILE_H
#define MT_SAMPLING_TIMER_PROC_FILE_H

#include "base/compiler.h"

/* Zeroed, it is closed. */
struct mt_proc_file {
    int fd;
    uint64_t device,
        inode; /* tell it from a file that the application has since given that number */
    bool missing;
};

/* Reads the start of /proc/self/task/TID/NAME into `text`, and returns false if it cannot. Opens
 * the file if need be, also after the application has closed it. */
bool mt_proc_file_read(struct mt_proc_file *file, int tid, const char *name, char *text,
                       size_t size);

void mt_proc_file_close(struct mt_proc_file *file);

/* Reads how long the thread has run, and how long it has been ready to run without a CPU. */
bool mt_read_schedstat(struct mt_proc_file *file, int tid, uint64_t *cpu_ns, uint64_t *delay_ns);

#endif
