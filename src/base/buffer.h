/* A growing run of bytes. Signal-safe. A zeroed struct is an empty buffer. */
#ifndef MT_BASE_BUFFER_H
#define MT_BASE_BUFFER_H

#include "base/compiler.h"

struct mt_buffer {
    uint8_t *bytes;
    size_t size, capacity;
    bool failed; /* memory ran out once: check this at the end, in place of every call */
};

/* Adds `size` bytes to the end and returns them for the caller to fill, or NULL. */
void *mt_buffer_extend(struct mt_buffer *buffer, size_t size);
void mt_buffer_append(struct mt_buffer *buffer, const void *bytes, size_t size);
void mt_buffer_free(struct mt_buffer *buffer);

#endif
