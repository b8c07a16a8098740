/* Raw system calls throughout: the C library's open, read, write and close are cancellation points,
 * and I/O profilers interpose them. */
#include "base/file.h"

#include "base/format.h"
#include "base/lock.h"
#include "base/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int open_file(const char *path, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666);
}

static long read_some(int fd, void *to, size_t size)
{
    long got;
    do
        got = syscall(SYS_read, fd, to, size);
    while (got < 0 && errno == EINTR);
    return got;
}

int mt_file_write(int fd, const void *bytes, size_t size)
{
    uint64_t raised = mt_signal_bit(SIGPIPE) | mt_signal_bit(SIGXFSZ);
    uint64_t mask = mt_signal_mask(SIG_BLOCK, raised);
    int error = 0;
    for (const char *at = bytes; size && !error;) {
        long done = syscall(SYS_write, fd, at, size);
        if (done > 0) {
            at += done;
            size -= (size_t)done;
        } else if (done == 0 || errno != EINTR) {
            error = done ? errno : EIO;
        }
    }
    if (error == EPIPE || error == EFBIG) {
        raised = mt_signal_bit(error == EPIPE ? SIGPIPE : SIGXFSZ);
        syscall(SYS_rt_sigtimedwait, &raised, NULL, &(struct timespec){0, 0}, sizeof raised);
    }
    mt_signal_mask(SIG_SETMASK, mask);
    return error;
}

int mt_file_read(const char *path, struct mt_buffer *contents)
{
    enum { CHUNK = 65536 };
    int fd = open_file(path, O_RDONLY);
    if (fd < 0)
        return errno;
    int error = 0;
    for (long got = 1; got > 0;) {
        char *room = mt_buffer_extend(contents, CHUNK + 1);
        if (!room) {
            error = ENOMEM;
            break;
        }
        got = read_some(fd, room, CHUNK);
        error = got < 0 ? errno : 0;
        contents->size -= CHUNK + 1 - (size_t)MT_MAX(got, 0);
        contents->bytes[contents->size] = '\0';
    }
    syscall(SYS_close, fd);
    return error;
}

int mt_file_read_line(const char *path, char *text, size_t size)
{
    *text = '\0';
    int fd = open_file(path, O_RDONLY);
    if (fd < 0)
        return errno;
    long got = read_some(fd, text, size - 1);
    int error = got < 0 ? errno : 0;
    syscall(SYS_close, fd);
    while (got > 0 && (unsigned char)text[got - 1] <= ' ')
        got--;
    text[MT_MAX(got, 0)] = '\0';
    return error;
}

const void *mt_file_map(const char *path, size_t *size)
{
    int fd = open_file(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    struct stat status;
    const void *bytes = NULL;
    if (fstat(fd, &status) == 0) {
        *size = (size_t)status.st_size;
        errno = S_ISDIR(status.st_mode) ? EISDIR : ENODATA;
        if (S_ISREG(status.st_mode) && *size)
            bytes = mt_pages_map(NULL, *size, PROT_READ, MAP_PRIVATE, fd, 0);
    }
    int error = errno;
    syscall(SYS_close, fd);
    errno = error;
    return bytes;
}

int mt_draft_open(struct mt_draft *draft, const char *path)
{
    const char *slash = strrchr(path, '/');
    int folder = slash ? (int)(slash + 1 - path) : 0;
    struct timespec now; /* hosts that share a folder may use the same process id */
    clock_gettime(CLOCK_MONOTONIC, &now);
    draft->fd = -1;
    mt_format(draft->path, sizeof draft->path, "%s", path);
    if (mt_format(draft->temporary, sizeof draft->temporary, "%.*s.%s.%x-%lx", folder, path,
                  path + folder, getpid(), now.tv_nsec) == sizeof draft->temporary - 1)
        return draft->error = ENAMETOOLONG;
    draft->fd = open_file(draft->temporary, O_WRONLY | O_CREAT | O_EXCL);
    return draft->error = draft->fd < 0 ? errno : 0;
}

void mt_draft_write(struct mt_draft *draft, const void *bytes, size_t size)
{
    if (!draft->error)
        draft->error = mt_file_write(draft->fd, bytes, size);
}

static int give_name(const struct mt_draft *draft, enum mt_existing existing)
{
    if (existing == MT_KEEP_EXISTING) {
        if (link(draft->temporary, draft->path) == 0)
            return 0;
        /* Some file systems have no hard links. */
        if (access(draft->path, F_OK) == 0)
            return EEXIST;
    }
    long failed = syscall(SYS_renameat, AT_FDCWD, draft->temporary, AT_FDCWD, draft->path);
    return failed ? errno : 0;
}

int mt_draft_publish(struct mt_draft *draft, enum mt_existing existing)
{
    if (draft->fd < 0)
        return draft->error;
    if (syscall(SYS_close, draft->fd) != 0 && !draft->error)
        draft->error = errno;
    draft->fd = -1;
    if (!draft->error)
        draft->error = give_name(draft, existing);
    unlink(draft->temporary);
    return draft->error;
}

int mt_file_save(const char *path, const void *bytes, size_t size, enum mt_existing existing)
{
    struct mt_draft draft;
    mt_draft_open(&draft, path);
    mt_draft_write(&draft, bytes, size);
    return mt_draft_publish(&draft, existing);
}

int mt_file_set_aside(int fd)
{
    /* Ours take the top quarter of the allowed numbers at most, and none when fewer than 64 are
     * allowed. Starting at 3072 at the latest keeps the kernel's descriptor table small. */
    enum { FEWEST = 64, HIGHEST_START = 3072 };
    struct rlimit limit;
    int moved = -1;
    if (fd < 0)
        return -1;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur >= FEWEST)
        moved = (int)syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC,
                             MT_MIN(limit.rlim_cur / 4 * 3, (rlim_t)HIGHEST_START));
    syscall(SYS_close, fd);
    if (moved < 0)
        errno = EMFILE;
    return moved;
}

void mt_file_make_room_aside(void)
{
    int saved = errno;
    int fd = mt_file_set_aside((int)syscall(SYS_openat, AT_FDCWD, "/", O_PATH | O_CLOEXEC));
    if (fd >= 0)
        syscall(SYS_close, fd);
    errno = saved;
}
