/* The profiles by call stack and by call site. */
#include "base/clock.h"
#include "base/printable.h"
#include "base/settings.h"
#include "base/sort.h"
#include "mpi/tally/stacks.h"
#include "output/text/mpi/sections.h"

/* The sums of one stack or site. */
struct caller {
    struct mt_mpi_run run;
    int64_t units;
};

static void by_stack(const struct mt_mpi_tally *tally, struct mt_mpi_sums *sums, const void *unused)
{
    (void)unused;
    if (tally->key.stack)
        mt_mpi_sums_add(
            sums, tally,
            (struct mt_mpi_key){.stack = tally->key.stack, .routine = tally->key.routine});
}

static void by_site(const struct mt_mpi_tally *tally, struct mt_mpi_sums *sums, const void *unused)
{
    size_t depth;
    (void)unused;
    if (tally->key.stack)
        mt_mpi_sums_add(sums, tally,
                        (struct mt_mpi_key){.caller = mt_mpi_stack(tally->key.stack, &depth)->place,
                                            .routine = tally->key.routine});
}

static int costliest_first(const void *left, const void *right)
{
    const struct caller *a = left, *b = right;
    return MT_COMPARE(b->units, a->units);
}

/* Fills `storage` with a struct caller for each run of sums, and returns how many. */
static size_t rank_callers(const struct mt_mpi_sums *sums, struct mt_buffer *storage)
{
    for (size_t i = 0; i < sums->count;) {
        const struct mt_mpi_sum *first = &sums->items[i];
        struct caller caller = {{first, first}, 0};
        for (; i < sums->count && sums->items[i].key.stack == first->key.stack &&
               sums->items[i].key.caller == first->key.caller;
             i++)
            caller.units += (caller.run.end++)->units;
        mt_buffer_append(storage, &caller, sizeof caller);
    }
    size_t count = storage->size / sizeof(struct caller);
    mt_sort(storage->bytes, count, sizeof(struct caller), costliest_first);
    return count;
}

static void print_routines(FILE *stream, struct mt_mpi_run run, double unit_s)
{
    fputs("   MPI Routine                  #calls        time(sec)\n", stream);
    for (const struct mt_mpi_sum *sum = run.first; sum != run.end; sum++)
        fprintf(stream, "   %-22s %12ld    %12.3f\n", mt_mpi_name(sum->key.routine), sum->calls,
                (double)sum->units * unit_s);
}

static void print_stack(FILE *stream, const struct caller *caller, double unit_s)
{
    size_t depth;
    uint32_t number = caller->run.first->key.stack;
    const struct mt_mpi_frame *frames = mt_mpi_stack(number, &depth);
    fprintf(stream, " \ntime in MPI routines = %.3f sec, call stack index = %u\ncall stack:\n",
            (double)caller->units * unit_s, number - 1);
    for (size_t i = 0; i < depth; i++) {
        uint32_t module = mt_place_module(frames[i].place);
        if (module)
            fprintf(stream, "  filename = %s\n    address = 0x%016lx,  offset  = 0x%08lx\n",
                    MT_PRINTABLE(mt_loadmap_path(module)), frames[i].address,
                    mt_place_offset(frames[i].place));
        else
            fputs("  filename is unknown\n", stream);
    }
    print_routines(stream, caller->run, unit_s);
}

static void print_site(FILE *stream, const struct caller *caller, double unit_s)
{
    mt_place place = caller->run.first->key.caller;
    fprintf(stream, " \ncommunication time = %.3f sec, call site address = 0x%08lx\n",
            (double)caller->units * unit_s, mt_place_offset(place));
    fprintf(stream, "  in %s\n", MT_PRINTABLE(mt_loadmap_path(mt_place_module(place))));
    print_routines(stream, caller->run, unit_s);
}

static void print_callers(FILE *stream, bool stacks)
{
    struct mt_mpi_sums sums = mt_mpi_sum(stacks ? by_stack : by_site, NULL);
    struct mt_buffer storage = {0};
    size_t count = rank_callers(&sums, &storage);
    const struct caller *callers = (const struct caller *)storage.bytes;
    double unit_s = mt_clock_seconds_per_unit();
    fprintf(stream, "\n" MT_SHORT_RULE "Profile by call %s, traceback level = %ld",
            stacks ? "stack" : "site", MT_MAX(mt_settings.traceback_level - 1, 0));
    if (stacks)
        fprintf(stream, ", number of stacks = %zu", count);
    fprintf(stream,
            "\n" MT_SHORT_RULE
            "These are return addresses. For the line of a call, in code built with -g:\n"
            "    addr2line -f -C -e FILENAME %s\n" MT_SHORT_RULE,
            stacks ? "OFFSET" : "ADDRESS");
    for (size_t i = 0; i < MT_MIN(count, (size_t)mt_settings.reported_stacks); i++)
        (stacks ? print_stack : print_site)(stream, &callers[i], unit_s);
    fputc('\n', stream);
    mt_buffer_free(&storage);
    mt_mpi_sums_free(&sums);
}

void mt_print_call_stacks(FILE *stream)
{
    print_callers(stream, true);
}

void mt_print_call_sites(FILE *stream)
{
    print_callers(stream, false);
}
