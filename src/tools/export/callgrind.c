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

enum name_kind { BINARY_NAME, FILE_NAME, FUNCTION_NAME, NAME_KINDS };

struct home {
    const char *function;
    mt_text module;
    const char *file;
    bool known;
};

struct writer {
    FILE *stream;
    const struct mt_summary *summary;
    struct mt_table names[NAME_KINDS]; /* those written so far */
    struct mt_table homes;
    double totals[MOST_EVENTS];
};

/* A name always gets a number, since one that starts with a parenthesis would be taken for one.
 * KCachegrind ties a function's number to the binary and file that it first stood under, so equal
 * names in different binaries need different numbers: `scope` keeps them apart. */
static void put_name(struct writer *writer, const char *key, enum name_kind kind, const char *name,
                     uint64_t scope)
{
    struct mt_table *names = &writer->names[kind];
    name = mt_view_name(writer->summary->view, "%s", name && *name ? name : UNKNOWN);
    uint32_t known = names->count;
    void *row = mt_checked(mt_table_get(names, (uint64_t[]){scope, (uintptr_t)name}));
    fprintf(writer->stream, "%s=(%" PRIu32 ")", key, mt_table_index(names, row) + 1);
    if (names->count > known) {
        fputc(' ', writer->stream);
        mt_put_text(writer->stream, name);
    }
    fputc('\n', writer->stream);
}

/* Names the function that holds `place`. Returns its
 * file. Readers tell functions apart by file too, so each keeps the first that it was given. */
static const char *put_function(struct writer *writer, bool is_callee, const struct mt_place *place)
{
    struct mt_view *view = writer->summary->view;
    struct home *home = mt_checked(mt_table_get(
        &writer->homes, &(struct home){.function = place->function, .module = place->module}));
    if (!home->known)
        home->file = place->frames[place->frame_count - 1].file;
    home->known = true;
    put_name(writer, is_callee ? "cob" : "ob", BINARY_NAME,
             mt_profile_string(view->profile, place->module), 0);
    put_name(writer, is_callee ? "cfi" : "fl", FILE_NAME, home->file, 0);
    put_name(writer, is_callee ? "cfn" : "fn", FUNCTION_NAME, place->function, place->module);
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
            file = put_function(writer, false, places[i]);
        if (places[i]->frame.file != file)
            put_name(writer, "fi", FILE_NAME, file = places[i]->frame.file, 0);
        put_costs(writer, places[i]);
    }
    free(places);
}

/* The time in the calls from one instruction to one function. */
struct call {
    const struct mt_place *site;
    const char *callee;
    uint64_t callee_module;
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
                           .callee = inside->function,
                           .callee_module = inside->module};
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
        const char *file = put_function(writer, false, call->site);
        if (call->site->frame.file != file)
            put_name(writer, "fi", FILE_NAME, call->site->frame.file, 0);
        put_function(writer, true, call->inside);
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
                            .homes = MT_TABLE_OF(struct home, file, 0)};
    for (size_t i = 0; i < NAME_KINDS; i++)
        writer.names[i] = (struct mt_table){.row_size = 16, .key_size = 16};
    put_header(&writer);
    put_places(&writer);
    put_calls(&writer);
    fputs("\ntotals:", writer.stream);
    for (size_t i = 0; i < 2 + summary->caches.count; i++)
        fprintf(writer.stream, " %.0f", writer.totals[i]);
    fputc('\n', writer.stream);
    mt_close_output(writer.stream, output);
    for (size_t i = 0; i < NAME_KINDS; i++)
        mt_table_free(&writer.names[i]);
    mt_table_free(&writer.homes);
    mt_summary_unload(summary);
    return MT_EXIT_OK;
}

MT_EXPORTER(callgrind) = {"callgrind", "time and misses by instruction, for KCachegrind", export};
