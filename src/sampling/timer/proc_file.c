#include "sampling/timer/proc_file.h"

#include "base/file.h"
#include "base/format.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_open(const struct mt_proc_file *file)
{
    struct stat status;
    return file->fd && fstat(file->fd, &status) == 0 && status.st_dev == file->device &&
           status.st_ino == file->inode;
}

static void open_file(struct mt_proc_file *file, int tid, const char *name)
{
    char path[64];
    struct stat status = {0};
    mt_format(path, sizeof path, "/proc/self/task/%d/%s", tid, name);
    int fd = mt_file_set_aside((int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC));
    bool missing = fd < 0 || fstat(fd, &status) != 0;
    *file = (struct mt_proc_file){missing ? 0 : fd, status.st_dev, status.st_ino, missing};
}

bool mt_proc_file_read(struct mt_proc_file *file, int tid, const char *name, char *text,
                       size_t size)
{
    if (!file->missing && !is_open(file))
        open_file(file, tid, name);
    long length = file->missing ? 0 : syscall(SYS_pread64, file->fd, text, size - 1, 0L);
    text[MT_MAX(length, 0)] = '\0';
    return length > 0;
}

void mt_proc_file_close(struct mt_proc_file *file)
{
    if (is_open(file))
        syscall(SYS_close, file->fd);
    *file = (struct mt_proc_file){0};
}

bool mt_read_schedstat(struct mt_proc_file *file, int tid, uint64_t *cpu_ns, uint64_t *delay_ns)
{
    char text[80], *rest = text;
    if (!mt_proc_file_read(file, tid, "schedstat", text, sizeof text))
        return false;
    *cpu_ns = strtoull(rest, &rest, 10);
    *delay_ns = strtoull(rest, &rest, 10);
    /* The third number counts the thread's turns on a CPU. A kernel that keeps none gives 0. */
    return strtoull(rest, NULL, 10) > 0;
}
