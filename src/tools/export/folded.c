/* Folded stacks, for flame graphs: each call path, with inlined functions and the sampled line. */
#include "tools/cli/cli.h"
#include "tools/cli/quote.h"
#include "tools/summary/summary.h"
#include "tools/view/call_path.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct stack {
    const char *frames;
    uint64_t samples;
};

/* The format has no way to quote its separator. */
static void put_frame(FILE *stack, const char *name)
{
    char *copy = mt_sprintf("%s", name);
    for (char *c = copy; (c = strpbrk(c, ";\t"));)
        *c = *c == ';' ? ',' : ' ';
    fputc(';', stack);
    mt_put_text(stack, copy);
    free(copy);
}

static void put_functions(FILE *stack, struct mt_view *view, const struct mt_place *place)
{
    put_frame(stack, mt_path_function(view, place));
    for (size_t i = place->frame_count - 1; place->owner == MT_OWNER_USER && i--;)
        if (place->frames[i].function &&
            mt_view_frame_owner(view, &place->frames[i]) == MT_OWNER_USER)
            put_frame(stack, place->frames[i].function);
}

static void add_path(struct mt_table *sums, struct mt_view *view, const struct mt_frame_row *row)
{
    struct mt_call_path path;
    mt_view_call_path(view, row, &path);
    char *text;
    size_t size;
    FILE *stack = mt_checked(open_memstream(&text, &size));
    for (size_t i = path.count; i--;)
        put_functions(stack, view, path.places[i]);
    const struct mt_place *sampled = path.places[0];
    if (sampled->frame.file && sampled->owner == MT_OWNER_USER)
        put_frame(stack, mt_line_text(view, sampled->frame.file, sampled->frame.line));
    mt_close_output(stack, "a stack");
    const char *key = mt_view_name(view, "%s", text + 1);
    ((struct stack *)mt_checked(mt_table_get(sums, &key)))->samples += row->samples;
    free(text);
}

/* Where no call paths were recorded, each sample is a path of one frame. */
static void sum_stacks(struct mt_table *sums, struct mt_view *view)
{
    MT_EACH_ROW(row, view->profile, frame)
        if (row->samples)
            add_path(sums, view, row);
    if (sums->count)
        return;
    MT_EACH_ROW(row, view->profile, pc)
        add_path(sums, view,
                 &(struct mt_frame_row){
                     .module = row->module, .offset = row->offset, .samples = row->samples});
}

static int by_frames(const void *left, const void *right)
{
    return strcmp(((const struct stack *)left)->frames, ((const struct stack *)right)->frames);
}

static int export(const char *input, const char *output, const char *search_path)
{
    struct mt_summary *summary = mt_summary_load(input, search_path);
    struct mt_table sums = MT_TABLE_OF(struct stack, samples, 0);
    sum_stacks(&sums, summary->view);
    MT_LIST(struct stack) stacks;
    MT_LIST_FROM(stacks, &sums, by_frames);
    FILE *stream = mt_open_output(output);
    for (size_t i = 0; i < stacks.count; i++)
        fprintf(stream, "%s %" PRIu64 "\n", stacks.items[i].frames, stacks.items[i].samples);
    mt_close_output(stream, output);
    free(stacks.items);
    mt_summary_unload(summary);
    return MT_EXIT_OK;
}

MT_EXPORTER(folded) = {"folded", "time by call path, for flame graphs", export};
