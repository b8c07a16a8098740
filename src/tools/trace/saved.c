/* Reads our own traces (output/trace/format.h). */
#include "base/sort.h"
#include "profile/codec.h"
#include "tools/cli/cli.h"
#include "tools/cli/progress.h"
#include "tools/trace/readers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_RECORD = 1 << 28 };

/* A stretch of the file in which all accesses of one kind are one thread's. */
struct run {
    uint64_t thread, start, end;
};

struct cursor {
    struct mt_trace *trace;
    uint64_t offset; /* of the current record */
    struct mt_trace_record record;
    struct mt_buffer body;
};

static void damaged(struct cursor *cursor)
{
    struct mt_trace *trace = cursor->trace;
    if (!trace->problem)
        trace->problem = mt_sprintf("%s is damaged at byte %" PRIu64, trace->path, cursor->offset);
}

static uint64_t record_end(const struct cursor *cursor)
{
    return cursor->offset + sizeof cursor->record + cursor->record.size;
}

/* Reads the record at cursor->offset, where the file must stand. False if it is not all there. */
static bool read_record(struct cursor *cursor)
{
    struct mt_trace *trace = cursor->trace;
    if (trace->problem || fread(&cursor->record, sizeof cursor->record, 1, trace->file) != 1)
        return false;
    size_t size = cursor->record.size;
    if (size > LARGEST_RECORD)
        damaged(cursor);
    if (trace->problem || record_end(cursor) > trace->size)
        return false;
    cursor->body.size = 0;
    char *body = mt_checked(mt_buffer_extend(&cursor->body, size + 1));
    body[size] = '\0';
    return fread(body, 1, size, trace->file) == size;
}

/* The record's fixed part, or NULL if it is too short for that. */
static const void *head_of(struct cursor *cursor, size_t size)
{
    if (cursor->record.size >= size)
        return cursor->body.bytes;
    damaged(cursor);
    return NULL;
}

static void read_site(struct cursor *cursor)
{
    struct mt_trace *trace = cursor->trace;
    const struct mt_site_record *given = head_of(cursor, sizeof *given);
    if (!given)
        return;
    uint64_t number = trace->sites.count;
    *(struct mt_trace_site *)mt_checked(mt_table_get(&trace->sites, &number)) =
        (struct mt_trace_site){.key = number,
                               .pc = given->pc,
                               .offset = given->offset,
                               .module = mt_profile_text(&trace->catalogue, (char *)(given + 1)),
                               .size = given->size,
                               .flags = given->flags,
                               .pattern = MT_PATTERNS};
}

static void read_object(struct cursor *cursor)
{
    struct mt_trace *trace = cursor->trace;
    const struct mt_shape *shape = head_of(cursor, sizeof *shape);
    if (!shape)
        return;
    if (shape->element_size && !mt_shape_bytes(shape))
        damaged(cursor);
    struct mt_trace_object *object = mt_checked(mt_buffer_extend(&trace->objects, sizeof *object));
    *object =
        (struct mt_trace_object){*shape, mt_profile_text(&trace->catalogue, (char *)(shape + 1))};
}

static void note_run(struct cursor *cursor)
{
    const struct mt_accesses_record *head = head_of(cursor, sizeof *head);
    if (!head)
        return;
    struct mt_buffer *runs = &cursor->trace->runs[!!(head->flags & MT_ACCESSES_SINGLE)];
    struct run *last = runs->size ? (struct run *)(runs->bytes + runs->size) - 1 : NULL;
    if (!last || last->thread != head->thread) {
        last = mt_checked(mt_buffer_extend(runs, sizeof *last));
        *last = (struct run){.thread = head->thread, .start = cursor->offset};
    }
    last->end = record_end(cursor);
}

static void read_end(struct cursor *cursor)
{
    struct mt_trace *trace = cursor->trace;
    const struct mt_end_record *end =
        head_of(cursor, sizeof *end + trace->sites.count * sizeof(struct mt_site_reuse));
    if (!end)
        return;
    if (!(end->accesses >= 0 && end->accesses < 0x1p80))
        damaged(cursor);
    trace->end = *end;
    trace->ended = true;
    for (size_t i = 0; i < trace->sites.count; i++)
        mt_trace_site(trace, i)->reuse = ((const struct mt_site_reuse *)(end + 1))[i];
}

static void index_record(struct cursor *cursor)
{
    switch (cursor->record.type) {
    case MT_RECORD_PROFILE:
        if (mt_profile_decode(&cursor->trace->catalogue, cursor->body.bytes, cursor->record.size))
            damaged(cursor);
        break;
    case MT_RECORD_SITE:
        read_site(cursor);
        break;
    case MT_RECORD_OBJECT:
        read_object(cursor);
        break;
    case MT_RECORD_ACCESSES:
        note_run(cursor);
        break;
    case MT_RECORD_END:
        read_end(cursor);
        break;
    default:
        break;
    }
}

static int by_thread(const void *left, const void *right)
{
    const struct run *a = left, *b = right;
    return a->thread != b->thread ? MT_COMPARE(a->thread, b->thread)
                                  : MT_COMPARE(a->start, b->start);
}

void mt_saved_index(struct mt_trace *trace)
{
    struct cursor cursor = {trace, .offset = sizeof trace->header};
    rewind(trace->file);
    if (fread(&trace->header, sizeof trace->header, 1, trace->file) != 1)
        trace->problem = mt_sprintf("%s is cut short", trace->path);
    else if (trace->header.version != MT_TRACE_VERSION)
        trace->problem = mt_sprintf("%s is in format %u; it needs a newer memtrace", trace->path,
                                    trace->header.version);
    for (; read_record(&cursor); cursor.offset = record_end(&cursor)) {
        mt_progress("Opening the trace", cursor.offset, trace->size);
        index_record(&cursor);
    }
    mt_buffer_free(&cursor.body);
    for (struct mt_buffer *runs = trace->runs; runs < trace->runs + 2; runs++)
        mt_sort(runs->bytes, runs->size / sizeof(struct run), sizeof(struct run), by_thread);
    trace->singles = !trace->runs[false].size;
}

static void deliver_record(struct cursor *cursor, struct mt_scan *scan)
{
    struct mt_trace *trace = cursor->trace;
    const struct mt_accesses_record *head = head_of(cursor, sizeof *head);
    if (!head || !!(head->flags & MT_ACCESSES_SINGLE) != trace->singles)
        return;
    struct mt_access *access = &scan->access;
    access->opens_thread |= access->tid != head->tid;
    access->opens_sample |= head->flags & MT_ACCESSES_OPEN_SAMPLE;
    access->tid = head->tid;
    access->cpu = (int32_t)head->cpu;
    access->time_ns = head->time_ns;
    access->data_source = head->data_source;
    access->latency = head->latency;
    const struct mt_saved_access *saved = (const void *)(head + 1);
    for (size_t left = (cursor->record.size - sizeof *head) / sizeof *saved; left--; saved++) {
        if (saved->site >= trace->sites.count || saved->object > mt_trace_object_count(trace)) {
            damaged(cursor);
            return;
        }
        access->address = saved->address;
        access->site = mt_trace_site(trace, saved->site);
        access->object = saved->object;
        mt_scan_deliver(scan);
    }
}

void mt_saved_scan(struct mt_scan *scan)
{
    struct mt_trace *trace = scan->trace;
    struct cursor cursor = {.trace = trace};
    const struct mt_buffer *runs = &trace->runs[trace->singles];
    uint64_t done = 0;
    for (size_t i = 0; i < runs->size / sizeof(struct run) && !trace->problem; i++) {
        const struct run *run = (const struct run *)runs->bytes + i;
        fseeko(trace->file, (off_t)run->start, SEEK_SET);
        for (cursor.offset = run->start; cursor.offset < run->end && read_record(&cursor);
             cursor.offset = record_end(&cursor)) {
            mt_progress(scan->task, done += cursor.record.size, trace->size);
            if (cursor.record.type == MT_RECORD_ACCESSES)
                deliver_record(&cursor, scan);
        }
        if (cursor.offset < run->end)
            damaged(&cursor);
    }
    mt_buffer_free(&cursor.body);
}
