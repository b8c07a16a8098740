/* Memory straight from the kernel, never from the application's allocator. Signal-safe. */
#ifndef MT_BASE_PAGES_H
#define MT_BASE_PAGES_H

#include "base/compiler.h"

/* Zeroed memory that costs nothing until it is touched, or NULL. Keeps errno. */
void *mt_pages_get(size_t size);

/* Grows or shrinks `pages`, which may be NULL and may move. NULL on failure; they stay valid. */
void *mt_pages_resize(void *pages, size_t old_size, size_t new_size);

/* Zeroes memory from mt_pages_get and hands what backed it back to the kernel. */
void mt_pages_zero(void *pages, size_t size);

/* For memory that is used densely and at random. It does nothing below 4 MiB. */
void mt_pages_prefer_huge(void *pages, size_t size);

/* Releases pages or a mapped file. Accepts NULL. */
void mt_pages_put(void *pages, size_t size);

/* mmap, bypassing every interposer, with NULL for failure. */
void *mt_pages_map(void *address, size_t size, int protection, int flags, int fd, int64_t offset);

#endif
