#include "tools/heap/heap.h"

#include "base/sort.h"
#include "tools/cli/cli.h"
#include "tools/view/allocations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double STANDARD_ERRORS_FOR_95_PERCENT = 1.96;

enum moment { AT_PEAK, AT_END, WHOLE_RUN };

/* What one call path has in a picture. */
struct path_part {
    const struct mt_allocation *allocation;
    const struct mt_allocating_call *call; /* that it is being grouped by */
    double bytes, blocks;
    bool estimated;
};

static uint64_t tag_of(const struct mt_heap_rank_row *rank)
{
    return mt_top_rank_tag(rank->peak_bytes, rank->rank);
}

static struct path_part part_of(const struct mt_heap_summary *heap,
                                const struct mt_heap_path_row *row, enum moment moment)
{
    struct path_part part = {.estimated = row->estimated};
    if (moment == AT_PEAK) {
        part.bytes = (double)mt_top_rank_get(row->peak_bytes, tag_of(heap->top));
        part.blocks = (double)mt_top_rank_get(row->peak_blocks, tag_of(heap->top));
    } else if (moment == AT_END) {
        part.bytes = (double)row->final_bytes;
        part.blocks = (double)row->final_blocks;
    } else {
        part.bytes = row->allocated_bytes;
        part.blocks = row->allocations;
    }
    return part;
}

static int by_call(const void *left, const void *right)
{
    const struct path_part *a = left, *b = right;
    return MT_COMPARE((uintptr_t)a->call->id, (uintptr_t)b->call->id);
}

static int by_bytes(const void *left, const void *right)
{
    const struct mt_heap_site *a = left, *b = right;
    return a->bytes != b->bytes ? MT_COMPARE(b->bytes, a->bytes) : strcmp(a->name, b->name);
}

static int by_blocks(const void *left, const void *right)
{
    const struct mt_heap_site *a = left, *b = right;
    return a->blocks != b->blocks ? MT_COMPARE(b->blocks, a->blocks) : by_bytes(a, b);
}

/* Sums the first part and those after it that have the same call, and returns how many that is. */
static size_t sum_site(const struct path_part *parts, size_t count, struct mt_heap_site *site)
{
    *site = (struct mt_heap_site){.spot = parts->call->spot, .name = parts->call->name};
    size_t length = 0;
    for (; length < count && by_call(parts, parts + length) == 0; length++) {
        site->bytes += parts[length].bytes;
        site->blocks += parts[length].blocks;
        site->estimated |= parts[length].estimated;
    }
    return length;
}

/* `parts` are those of the site. A path that ends too soon counts for its outermost call. */
static void list_callers(struct mt_heap_site *site, struct path_part *parts, size_t count)
{
    const struct mt_allocation **allocations = mt_allocate(count, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        allocations[i] = parts[i].allocation;
    size_t depth = mt_allocations_fork(allocations, count);
    free(allocations);
    if (!depth)
        return;
    for (struct path_part *part = parts; part < parts + count; part++)
        part->call = &part->allocation->calls[MT_MIN(depth, part->allocation->count - 1)];
    qsort(parts, count, sizeof *parts, by_call);
    site->callers = mt_allocate(count, sizeof *site->callers);
    for (size_t at = 0; at < count;)
        at += sum_site(parts + at, count - at, &site->callers[site->caller_count++]);
}

static void list_sites(struct mt_heap_picture *picture, struct path_part *parts, size_t count,
                       int (*order)(const void *, const void *))
{
    qsort(parts, count, sizeof *parts, by_call);
    picture->sites.items = mt_allocate(count, sizeof *picture->sites.items);
    for (size_t at = 0, length; at < count; at += length) {
        struct mt_heap_site *site = &picture->sites.items[picture->sites.count++];
        length = sum_site(parts + at, count - at, site);
        list_callers(site, parts + at, length);
        if (site->callers)
            qsort(site->callers, site->caller_count, sizeof *site->callers, order);
    }
    qsort(picture->sites.items, picture->sites.count, sizeof *picture->sites.items, order);
}

/* `bytes` is the picture's whole, or 0 if that is just the sum of its paths. */
static struct mt_heap_picture draw(const struct mt_heap_summary *heap,
                                   const struct mt_allocation *allocations, enum moment moment,
                                   double bytes)
{
    size_t rows = MT_ROW_COUNT(heap->profile, heap_path), count = 0;
    struct path_part *parts = mt_allocate(rows, sizeof *parts);
    struct mt_heap_picture picture = {0};
    for (size_t i = 0; i < rows; i++) {
        struct path_part part = part_of(heap, &MT_ROWS(heap->profile, heap_path)[i], moment);
        if (!(part.bytes > 0 && isfinite(part.bytes) && isfinite(part.blocks)))
            continue;
        part.allocation = &allocations[i];
        part.call = allocations[i].calls;
        picture.bytes += part.bytes;
        if (allocations[i].owner == MT_OWNER_MPI)
            picture.mpi_bytes += part.bytes;
        else if (allocations[i].owner == MT_OWNER_USER && allocations[i].count)
            parts[count++] = part;
        else
            picture.other_bytes += part.bytes;
    }
    picture.other_bytes += fmax(bytes - picture.bytes, 0);
    picture.bytes = fmax(bytes, picture.bytes);
    list_sites(&picture, parts, count, moment == WHOLE_RUN ? by_blocks : by_bytes);
    free(parts);
    return picture;
}

struct mt_heap_summary *mt_heap_summary_open(struct mt_view *view)
{
    const struct mt_profile *profile = view->profile;
    if (!MT_ROW_COUNT(profile, heap_rank))
        return NULL;
    struct mt_heap_summary *heap = mt_allocate(1, sizeof *heap);
    double final_bytes = 0;
    heap->profile = profile;
    heap->top = MT_ROWS(profile, heap_rank);
    heap->least_peak_bytes = INFINITY;
    MT_EACH_ROW(row, profile, heap_rank) {
        heap->top = tag_of(row) > tag_of(heap->top) ? row : heap->top;
        heap->least_peak_bytes = fmin(heap->least_peak_bytes, (double)row->peak_bytes);
        heap->mean_peak_bytes += (double)row->peak_bytes / (double)MT_ROW_COUNT(profile, heap_rank);
        heap->allocations += row->allocations;
        final_bytes += (double)row->final_bytes;
    }
    const struct mt_rank_row *rank = MT_PROFILE_FIND(profile, rank, .rank = heap->top->rank);
    heap->peak_s = fmin(heap->top->peak_s, rank ? rank->elapsed_s : INFINITY);
    heap->peak_error_bytes = STANDARD_ERRORS_FOR_95_PERCENT * sqrt(fmax(heap->top->variance, 0));
    struct mt_allocation *allocations = mt_heap_path_allocations(view);
    heap->peak = draw(heap, allocations, AT_PEAK, (double)heap->top->peak_bytes);
    heap->never_freed = draw(heap, allocations, AT_END, final_bytes);
    heap->allocated = draw(heap, allocations, WHOLE_RUN, 0);
    free(allocations);
    return heap;
}

void mt_heap_summary_close(struct mt_heap_summary *heap)
{
    if (!heap)
        return;
    struct mt_heap_picture *pictures[] = {&heap->peak, &heap->never_freed, &heap->allocated};
    for (size_t p = 0; p < MT_LENGTH(pictures); p++) {
        for (size_t i = 0; i < pictures[p]->sites.count; i++)
            free(pictures[p]->sites.items[i].callers);
        free(pictures[p]->sites.items);
    }
    free(heap);
}
