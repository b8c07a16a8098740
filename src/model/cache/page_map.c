#include "model/cache/page_map.h"

#include "model/entry.h"

#include <stdlib.h>
#include <string.h>

enum { HUGE_PAGE_BYTES = 1 << MT_HUGE_PAGE_BITS };

/* The figures of one mapping, in KiB. Rss does not include the pages of hugetlbfs. */
struct mapping_text {
    uint64_t low, high, resident, transparent, page_size, eligible;
};

static void read_figure(const char *line, const char *name, uint64_t *sum)
{
    size_t length = strlen(name);
    if (strncmp(line, name, length) == 0)
        *sum += strtoull(line + length, NULL, 10);
}

static size_t keep(struct mt_page_map *map, size_t count, const struct mapping_text *text)
{
    if (text->high - text->low < HUGE_PAGE_BYTES || count == MT_MOST_LARGE_MAPPINGS)
        return count;
    bool untouched = text->resident < HUGE_PAGE_BYTES >> 10;
    bool huge = text->page_size >= HUGE_PAGE_BYTES >> 10 ||
                (untouched ? text->eligible > 0 : 2 * text->transparent > text->resident);
    map->mappings[count] = (struct mt_large_mapping){text->low, text->high, huge};
    return count + 1;
}

void mt_page_map_parse(struct mt_page_map *map, const char *smaps)
{
    struct mapping_text text = {0};
    size_t count = 0;
    for (const char *line = smaps; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        /* A mapping's first line starts with its range in lower case; a figure's name does not. */
        if (line[strspn(line, "0123456789abcdef")] == '-') {
            char *dash;
            count = keep(map, count, &text);
            text = (struct mapping_text){.low = strtoull(line, &dash, 16)};
            text.high = strtoull(dash + 1, NULL, 16);
        } else if (text.high - text.low >= HUGE_PAGE_BYTES) {
            read_figure(line, "Rss:", &text.resident);
            read_figure(line, "AnonHugePages:", &text.transparent);
            read_figure(line, "ShmemPmdMapped:", &text.transparent);
            read_figure(line, "FilePmdMapped:", &text.transparent);
            read_figure(line, "KernelPageSize:", &text.page_size);
            read_figure(line, "THPeligible:", &text.eligible);
        }
    }
    map->count = keep(map, count, &text);
}

bool mt_page_map_is_huge(const struct mt_page_map *map, uint64_t address, uint64_t object_bytes)
{
    for (size_t low = 0, high = map->count; low < high;) {
        size_t middle = (low + high) / 2;
        const struct mt_large_mapping *mapping = &map->mappings[middle];
        if (address < mapping->low)
            high = middle;
        else if (address >= mapping->high)
            low = middle + 1;
        else
            return mapping->huge;
    }
    /* From this size on, most of a block lies on aligned huge pages wherever it starts. */
    return map->huge_by_default && object_bytes >= 2UL * HUGE_PAGE_BYTES;
}
