/* Other projects' recordings from real hardware, which are not distributed with memtrace. */
#ifndef MT_TESTS_RECORDINGS_H
#define MT_TESTS_RECORDINGS_H

#include "unit.h"

#include "base/file.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct recording {
    char path[PATH_MAX];
    const uint8_t *bytes;
    size_t size;
};

/* Maps a file of ../shared/recordings, or skips the test. */
static inline struct recording open_recording(const char *name)
{
    struct recording file = {0};
    snprintf(file.path, sizeof file.path, "%s/../shared/recordings/%s", getenv("SRCDIR"), name);
    file.bytes = mt_file_map(file.path, &file.size);
    if (!file.bytes) {
        print_message("# %s is absent\n", file.path);
        skip();
    }
    return file;
}

static inline uint64_t word_at(const struct recording *file, size_t offset)
{
    uint64_t word;
    memcpy(&word, file->bytes + offset, sizeof word);
    return word;
}

/* Where a perf.data file's header says that its attributes and its records are. */
enum { PERF_ATTRIBUTES_AT = 24, PERF_DATA_AT = 40, PERF_DATA_SIZE_AT = 48 };
/* perf's own record for a stretch of an AUX area. It holds the size of the bytes that follow it. */
enum { PERF_AUXTRACE = 71 };

/* The offset of the next record of `type` after the one at `offset`, or the first for 0; or 0. */
static inline size_t next_perf_record(const struct recording *file, size_t offset, uint32_t type)
{
    size_t start = word_at(file, PERF_DATA_AT), end = start + word_at(file, PERF_DATA_SIZE_AT);
    for (size_t at = offset ? offset : start; at < end;) {
        struct perf_event_header header;
        memcpy(&header, file->bytes + at, sizeof header);
        if (header.type == type && at != offset)
            return at;
        at += header.size + (header.type == PERF_AUXTRACE ? word_at(file, at + sizeof header) : 0);
    }
    return 0;
}

#endif
