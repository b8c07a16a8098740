/* What the linker puts in place of these functions in the fuzzers. Memory comes from the heap,
 * where ASan can watch it, and no path that an input names is ever opened. */
#include "base/pages.h"
#include "bfdprof/symbols/search.h"

#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

void *__wrap_mt_pages_get(size_t size)
{
    return calloc(1, size);
}

void *__wrap_mt_pages_resize(void *pages, size_t old_size, size_t new_size)
{
    uint8_t *moved = realloc(pages, new_size);
    old_size = pages ? old_size : 0;
    if (moved && new_size > old_size)
        memset(moved + old_size, 0, new_size - old_size);
    return moved;
}

void __wrap_mt_pages_zero(void *pages, size_t size)
{
    memset(pages, 0, size);
}

void __wrap_mt_pages_put(void *pages, size_t size)
{
    free(pages);
}

void *__wrap_mt_pages_map(void *address, size_t size, int protection, int flags, int fd,
                          int64_t offset)
{
    return NULL;
}

bool __wrap_mt_search(const char *search_path, const char *path,
                      bool (*accept)(const char *candidate, void *context), void *context)
{
    return false;
}
