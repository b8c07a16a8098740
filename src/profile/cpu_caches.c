#include "profile/cpu_caches.h"

#include "base/file.h"
#include "base/format.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_INDICES = 8, TEXT_BYTES = 512 };

static const char *attribute(uint64_t cpu, size_t index, const char *name,
                             char text[static TEXT_BYTES])
{
    char path[96];
    mt_format(path, sizeof path, "/sys/devices/system/cpu/cpu%lu/cache/index%zu/%s", cpu, index,
              name);
    mt_file_read_line(path, text, TEXT_BYTES);
    return text;
}

size_t mt_read_cpu_caches(uint64_t cpu, struct mt_cache_row *caches, size_t most)
{
    size_t count = 0;
    for (size_t i = 0; i < MOST_INDICES && count < most; i++) {
        char text[TEXT_BYTES];
        if (strcmp(attribute(cpu, i, "type", text), "Instruction") == 0)
            continue;
        struct mt_cache_row cache = {.level = strtoull(attribute(cpu, i, "level", text), NULL, 10)};
        cache.bytes = strtoull(attribute(cpu, i, "size", text), NULL, 10) << 10;
        for (const char *digit = attribute(cpu, i, "shared_cpu_map", text); *digit; digit++)
            cache.cpus += (uint64_t)__builtin_popcountl(strtoul((char[]){*digit, '\0'}, NULL, 16));
        if (cache.bytes)
            caches[count++] = cache;
    }
    return count;
}
