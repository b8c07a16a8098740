#include "base/buffer.h"

#include "base/pages.h"

#include <string.h>

void *mt_buffer_extend(struct mt_buffer *buffer, size_t size)
{
    if (!buffer->bytes || size > buffer->capacity - buffer->size) {
        size_t capacity = MT_ROUND_UP(buffer->size + size + buffer->capacity / 2 + 1, 4096);
        uint8_t *bytes = mt_pages_resize(buffer->bytes, buffer->capacity, capacity);
        if (!bytes) {
            buffer->failed = true;
            return NULL;
        }
        buffer->bytes = bytes;
        buffer->capacity = capacity;
    }
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

void mt_buffer_append(struct mt_buffer *buffer, const void *bytes, size_t size)
{
    void *room = size ? mt_buffer_extend(buffer, size) : NULL;
    if (room)
        memcpy(room, bytes, size);
}

void mt_buffer_free(struct mt_buffer *buffer)
{
    mt_pages_put(buffer->bytes, buffer->capacity);
    *buffer = (struct mt_buffer){0};
}
