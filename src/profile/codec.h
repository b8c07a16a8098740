/* The data file's format (docs/internals/data-format.md), which the gather also sends. Signal-safe.
 */
#ifndef MT_PROFILE_CODEC_H
#define MT_PROFILE_CODEC_H

#include "profile/profile.h"

#define MT_FILE_MAGIC "\x89memtrace\r\n\x1a"
enum { MT_FILE_MAGIC_SIZE = sizeof MT_FILE_MAGIC - 1, MT_FILE_VERSION = 1 };
/* The magic, the version in 4 bytes, the body's size in 8 and its checksum in 8. */
enum { MT_FILE_HEADER_SIZE = MT_FILE_MAGIC_SIZE + 20 };

enum mt_decode_status {
    MT_DECODE_OK,
    MT_DECODE_FOREIGN,
    MT_DECODE_NEWER,
    MT_DECODE_TRUNCATED,
    MT_DECODE_DAMAGED,
    MT_DECODE_NO_MEMORY,
};

/* Appends a whole file to `bytes`, whose `failed` says whether memory ran out. */
void mt_profile_encode(const struct mt_profile *profile, struct mt_buffer *bytes);

/* Merges a file's contents into `profile`. After a failure it may hold some of them. */
enum mt_decode_status mt_profile_decode(struct mt_profile *profile, const void *bytes, size_t size);

/* The same for what follows the header, which lets a fuzzer past the checksum. */
enum mt_decode_status mt_profile_decode_body(struct mt_profile *profile, const void *bytes,
                                             size_t size);

/* The rest of a sentence that starts with the file's name, such as "is cut short". */
const char *mt_decode_status_text(enum mt_decode_status status);

#endif
