#include "base/pages.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *mt_pages_map(void *address, size_t size, int protection, int flags, int fd, int64_t offset)
{
    long pages = syscall(SYS_mmap, address, size, protection, flags, fd, offset);
    return pages == -1 ? NULL : (void *)pages;
}

void *mt_pages_get(size_t size)
{
    int saved = errno;
    void *pages = mt_pages_map(NULL, size, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    errno = saved;
    return pages;
}

void *mt_pages_resize(void *pages, size_t old_size, size_t new_size)
{
    if (!pages)
        return mt_pages_get(new_size);
    int saved = errno;
    long moved = syscall(SYS_mremap, pages, old_size, new_size, MREMAP_MAYMOVE);
    errno = saved;
    return moved == -1 ? NULL : (void *)moved;
}

void mt_pages_zero(void *pages, size_t size)
{
    /* Fails for locked memory. */
    if (syscall(SYS_madvise, pages, size, MADV_DONTNEED) != 0)
        memset(pages, 0, size);
}

void mt_pages_prefer_huge(void *pages, size_t size)
{
    int saved = errno;
    if (size >= 4 << 20)
        syscall(SYS_madvise, pages, size, MADV_HUGEPAGE);
    errno = saved;
}

void mt_pages_put(void *pages, size_t size)
{
    if (pages)
        syscall(SYS_munmap, pages, size);
}
