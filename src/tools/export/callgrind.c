/* The Callgrind format, for KCachegrind and callgrind_annotate: costs by instruction, and the
 * time of each call. */
#include "base/sort.h"
#include "output/text/figures.h"
#include "profile/paths.h"
#include "tools/cli/cli.h"
#include "tools/cli/quote.h"
#include "tools/summary/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_EVENTS = 2 + MT_MOST_CACHES };
static const char UNKNOWN[] = "???";

struct home {
    const char *function;
    mt_text module;
    const char *file;
    bool known;
};

struct writer {
    FILE *stream;
    const struct mt_summary *summary;
    struct mt_table names; /* those written so far, each of a kind */
    struct mt_table homes;
    double totals[MOST_EVENTS];
};

/* A name always gets a number, since one that starts with a parenthesis would be taken for one. */
static void put_name(struct writer *writer, const char *key, char kind, const char *name)
{
    uint32_t known = writer->names.count;
    void *row = mt_checked(mt_table_get(&writer->names, (uint64_t[]){kind, (uintptr_t)name}));
    fprintf(writer->stream, "%s=(%" PRIu32 ")", key, mt_table_index(&writer->names, row) + 1);
    if (writer->names.count > known) {
        fputc(' ', writer->stream);
        mt_put_text(writer->stream, name && *name ? name : UNKNOWN);
    }
    fputc('\n', writer->stream);
}

/* Names the function that holds `place`, after `prefix`, which is "c" for a callee. Returns its
 * file. Readers tell functions apart by file too, so each keeps the first that it was given. */
static const char *put_function(struct writer *writer, const char *prefix,
                                const struct mt_place *place)
{
    struct mt_view *view = writer->summary->view;
    struct home *home = mt_checked(mt_table_get(
        &writer->homes, &(struct home){.function = place->function, .module = place->module}));
    if (!home->known)
        home->file = place->frames[place->frame_count - 1].file;
    home->known = true;
    put_name(writer, mt_figure("%sob", prefix).text, 'o',
             mt_profile_string(view->profile, place->module));
    put_name(writer, mt_figure("%sfl", prefix).text, 'f', home->file);
    put_name(writer, mt_figure("%sfn", prefix).text, 'n', place->function);
    return home->file;
}

static void put_header(const struct writer *writer)
{
    const struct mt_profile *profile = writer->summary->profile;
    const struct mt_caches *caches = &writer->summary->caches;
    FILE *stream = writer->stream;
    fputs("# callgrind format\nversion: 1\ncreator: " PACKAGE_STRING "\ncmd: ", stream);
    mt_put_text(stream, mt_profile_string(profile, mt_profile_job(profile)->command));
    fputs("\npositions: instr line\nevent: us : CPU time in microseconds (sampled)\n"
          "event: Accesses : Data accesses (estimated)\n",
          stream);
    for (size_t i = 0; i < caches->count; i++)
        fprintf(stream, "event: L%" PRIu64 "miss : Misses in a cache of %s (predicted)\n",
                caches->levels[i].level, mt_bytes((double)caches->levels[i].bytes).text);
    fputs("events: us Accesses", stream);
    for (size_t i = 0; i < caches->count; i++)
        fprintf(stream, " L%" PRIu64 "miss", caches->levels[i].level);
    fputc('\n', stream);
}

static void put_costs(struct writer *writer, const struct mt_place *place)
{
    const struct mt_caches *caches = &writer->summary->caches;
    double costs[MOST_EVENTS] = {1e6 * place->cost->cpu_s, place->cost->memory.accesses};
    for (size_t i = 0; i < caches->count; i++)
        costs[2 + i] = mt_locality_misses(&place->cost->memory, (double)caches->levels[i].bytes);
    fprintf(writer->stream, "0x%" PRIx64 " %u", place->offset, place->frame.line);
    for (size_t i = 0; i < 2 + caches->count; i++) {
        double whole = fmax(round(costs[i]), 0);
        fprintf(writer->stream, " %.0f", whole);
        writer->totals[i] += whole;
    }
    fputc('\n', writer->stream);
}

static int by_function(const void *left, const void *right)
{
    const struct mt_place *a = *(struct mt_place *const *)left,
                          *b = *(struct mt_place *const *)right;
    int order = MT_COMPARE(a->module, b->module);
    order = order ? order : strcmp(a->function, b->function);
    return order ? order : MT_COMPARE(a->offset, b->offset);
}

static void put_places(struct writer *writer)
{
    const struct mt_view *view = writer->summary->view;
    const struct mt_place **places = mt_allocate(mt_view_place_count(view), sizeof(void *));
    size_t count = 0;
    for (size_t i = 0; i < mt_view_place_count(view); i++)
        if (mt_view_place_at(view, i)->cost)
            places[count++] = mt_view_place_at(view, i);
    qsort(places, count, sizeof(void *), by_function);
    const char *file = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!i || places[i]->function != places[i - 1]->function ||
            places[i]->module != places[i - 1]->module)
            file = put_function(writer, "", places[i]);
        if (places[i]->frame.file != file)
            put_name(writer, "fi", 'f', file = places[i]->frame.file);
        put_costs(writer, places[i]);
    }
    free(places);
}

/* The time in the calls from one instruction to one function. */
struct call {
    const struct mt_place *site;
    const char *callee;
    const struct mt_place *inside; /* some instruction of the callee */
    uint64_t samples;
    double cpu_s;
    const struct mt_frame_row *last_path; /* so that recursion counts a path once */
};

static void sum_calls(struct mt_table *calls, struct mt_view *view, const struct mt_frame_row *path)
{
    const struct mt_frame_row *frames[MT_DEEPEST_PATH];
    size_t count = mt_path_frames(view->profile, path, frames);
    for (size_t i = 1; i < count; i++) {
        const struct mt_place *inside =
            mt_view_place(view, frames[i - 1]->module, frames[i - 1]->offset);
        struct call key = {.site = mt_view_place(view, frames[i]->module, frames[i]->offset),
                           .callee = inside->function};
        struct call *call = mt_checked(mt_table_get(calls, &key));
        if (call->last_path == path)
            continue;
        call->inside = inside;
        call->samples += path->samples;
        call->cpu_s += path->cpu_s;
        call->last_path = path;
    }
}

/* The format wants a count of calls, which sampling does not give: it gets the count of samples. */
static void put_calls(struct writer *writer)
{
    struct mt_view *view = writer->summary->view;
    struct mt_table calls = MT_TABLE_OF(struct call, inside, 0);
    MT_EACH_ROW(row, view->profile, frame)
        if (row->samples)
            sum_calls(&calls, view, row);
    for (size_t i = 0; i < calls.count; i++) {
        const struct call *call = mt_table_at(&calls, i);
        const char *file = put_function(writer, "", call->site);
        if (call->site->frame.file != file)
            put_name(writer, "fi", 'f', call->site->frame.file);
        put_function(writer, "c", call->inside);
        fprintf(writer->stream, "calls=%" PRIu64 " 0x%" PRIx64 " %u\n0x%" PRIx64 " %u %.0f\n",
                call->samples, call->inside->offset, call->inside->frame.line, call->site->offset,
                call->site->frame.line, 1e6 * call->cpu_s);
    }
    mt_table_free(&calls);
}

static int export(const char *input, const char *output, const char *search_path)
{
    struct mt_summary *summary = mt_summary_load(input, search_path);
    struct writer writer = {.stream = mt_open_output(output),
                            .summary = summary,
                            .names = {.row_size = 16, .key_size = 16},
                            .homes = MT_TABLE_OF(struct home, file, 0)};
    put_header(&writer);
    put_places(&writer);
    put_calls(&writer);
    fputs("\ntotals:", writer.stream);
    for (size_t i = 0; i < 2 + summary->caches.count; i++)
        fprintf(writer.stream, " %.0f", writer.totals[i]);
    fputc('\n', writer.stream);
    mt_close_output(writer.stream, output);
    mt_table_free(&writer.names);
    mt_table_free(&writer.homes);
    mt_summary_unload(summary);
    return MT_EXIT_OK;
}

MT_EXPORTER(callgrind) = {"callgrind", "time and misses by instruction, for KCachegrind", export};
