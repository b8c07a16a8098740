/* Sums a view into a summary, by calling each of its parts. */
#include "tools/summary/summary.h"

#include "tools/caches/caches.h"
#include "tools/cli/cli.h"
#include "tools/heap/heap.h"
#include "tools/loops/sum_loops.h"
#include "tools/time/summary.h"
#include "tools/waits/summary.h"

#include <stdlib.h>

/* A binary without lines is worth a remark if it has this share of the time or of the accesses. */
static const double NOTABLE_SHARE = 0.1;

static void add_gap(struct mt_summary *summary, const char *before, char *ranks, const char *after)
{
    if (ranks)
        summary->gaps.items[summary->gaps.count++] = mt_sprintf("%s %s%s.", before, ranks, after);
    free(ranks);
}

static void find_gaps(struct mt_summary *summary)
{
    static const char *const causes[] = {
        [MT_ENDING_RUNNING] = "Only a periodic save is left of",
        [MT_ENDING_EXIT] = "An exit without MPI_Finalize ended",
        [MT_ENDING_ABORT] = "MPI_Abort ended",
        [MT_ENDING_SIGNAL] = "A signal ended",
    };
    const struct mt_ranks *ranks = &summary->ranks;
    summary->gaps.items = mt_allocate(MT_LENGTH(causes) + 1, sizeof(char *));
    add_gap(summary, "Missing:", mt_missing_ranks_text(ranks), ", left out of every figure");
    for (enum mt_ending ending = MT_ENDING_RUNNING; ending < MT_LENGTH(causes); ending++)
        add_gap(summary, causes[ending], mt_ranks_ending_text(ranks, ending), "");
    if (summary->profile->failed)
        summary->gaps.items[summary->gaps.count++] =
            mt_sprintf("The profiler ran out of memory, so some rows are missing.");
}

static bool is_notable(const struct mt_view *view, const char *module)
{
    /* Time in a runtime is shown at the user's line that called it. */
    if (mt_module_owner(module) != MT_OWNER_USER)
        return false;
    double samples = 0, accesses = 0;
    for (size_t i = 0; i < view->functions.count; i++) {
        const struct mt_entry *function = view->functions.items[i];
        if (function->module == module) {
            samples += (double)function->cost.samples;
            accesses += function->cost.memory.accesses;
        }
    }
    /* Time without any accesses is spent inside MPI, whose lines are not the user's concern. */
    if (accesses == 0 && view->total.memory.accesses > 0)
        return false;
    return samples > NOTABLE_SHARE * (double)view->total.samples ||
           accesses > NOTABLE_SHARE * view->total.memory.accesses;
}

/* The binary of a module that the view has looked at, if it is a file and lacks lines. Our own
 * library's lines are nothing to the user, who may well have upgraded it since the run. */
static const struct mt_binary *faulty_binary(struct mt_view *view, mt_text module)
{
    const char *path = mt_profile_string(view->profile, module);
    if (!mt_view_has_opened(view, module) || *path != '/' ||
        mt_module_owner(path) == MT_OWNER_MEMTRACE)
        return NULL;
    const struct mt_binary *binary = mt_view_binary(view, module);
    return mt_binary_state(binary) == MT_BINARY_OK ? NULL : binary;
}

/* One sentence for all the binaries that lack lines, since each has the same cure. */
static char *lineless_text(const struct mt_view *view, const mt_text *modules, size_t count)
{
    char *names = mt_sprintf("%s", mt_base_name(mt_profile_string(view->profile, modules[0])));
    for (size_t i = 1; i < count; i++) {
        char *more = mt_sprintf("%s%s%s", names, i + 1 < count ? ", " : " and ",
                                mt_base_name(mt_profile_string(view->profile, modules[i])));
        free(names);
        names = more;
    }
    char *text = mt_sprintf("%s have no debug information, so they have no source lines: compile "
                            "them with -g, or install their debug packages.",
                            names);
    free(names);
    return text;
}

static void find_binary_problems(struct mt_summary *summary)
{
    const struct mt_profile *profile = summary->profile;
    struct mt_view *view = summary->view;
    size_t count = 0, lineless_count = 0;
    char **problems = mt_allocate(MT_ROW_COUNT(profile, module) + 1, sizeof *problems);
    mt_text *lineless = mt_allocate(MT_ROW_COUNT(profile, module), sizeof *lineless);
    const char *edited = mt_edited_sources_text(view);
    if (edited)
        problems[count++] = mt_sprintf("%s", edited);
    MT_EACH_ROW(row, profile, module) {
        const struct mt_binary *binary = faulty_binary(view, row->module);
        if (binary && mt_binary_state(binary) != MT_BINARY_NO_LINES)
            problems[count++] = mt_sprintf("%s", mt_binary_problem(binary));
        else if (binary && is_notable(view, mt_profile_string(profile, row->module)))
            lineless[lineless_count++] = row->module;
    }
    if (lineless_count == 1)
        problems[count++] = mt_sprintf("%s", mt_binary_problem(mt_view_binary(view, lineless[0])));
    else if (lineless_count)
        problems[count++] = lineless_text(view, lineless, lineless_count);
    free(lineless);
    summary->binary_problems.items = problems;
    summary->binary_problems.count = count;
}

struct mt_summary *mt_summary_open(struct mt_view *view)
{
    struct mt_summary *summary = mt_allocate(1, sizeof *summary);
    summary->view = view;
    summary->profile = view->profile;
    summary->caches = mt_profile_caches(view->profile);
    mt_ranks_open(&summary->ranks, view->profile);
    mt_sum_calls(summary);
    mt_sum_call_tree(summary);
    mt_sum_memory(summary);
    summary->heap = mt_heap_summary_open(view);
    mt_sum_time(summary);
    find_gaps(summary);
    /* Parts that were saved at different times would make equal ranks look unequal. */
    summary->has_balance =
        mt_profile_complete(view->profile) && mt_balance_of(view->profile, &summary->balance);
    mt_sum_waits(summary);
    mt_sum_loops(summary); /* It reads the waits and the idling that each line caused. */
    mt_sum_caches(summary);
    mt_sum_counters(summary);
    find_binary_problems(summary);

    return summary;
}

void mt_summary_close(struct mt_summary *summary)
{
    for (size_t i = 0; i < summary->gaps.count; i++)
        free(summary->gaps.items[i]);
    for (size_t i = 0; i < summary->binary_problems.count; i++)
        free(summary->binary_problems.items[i]);
    void *lists[] = {
        summary->call_tree.items, summary->routines.items, summary->sites.items,
        summary->pairs.items,     summary->sharing.items,  summary->levels.items,
        summary->counters.items,  summary->gaps.items,     summary->binary_problems.items};
    for (size_t i = 0; i < MT_LENGTH(lists); i++)
        free(lists[i]);
    mt_loop_summary_free(summary->loops);
    mt_heap_summary_close(summary->heap);
    mt_wait_summary_free(summary->waits);
    mt_time_summary_free(summary->time);
    mt_ranks_close(&summary->ranks);
    free(summary);
}

struct mt_summary *mt_summary_load(const char *path, const char *search_path)
{
    struct mt_summary *summary = mt_summary_open(mt_view_load(path, search_path));
    MT_EACH_ROW(row, summary->profile, module) {
        const struct mt_binary *binary = faulty_binary(summary->view, row->module);
        if (binary && mt_binary_state(binary) != MT_BINARY_NO_LINES)
            mt_remark("%s", mt_binary_problem(binary));
    }
    return summary;
}

void mt_summary_unload(struct mt_summary *summary)
{
    struct mt_view *view = summary->view;
    mt_summary_close(summary);
    mt_view_unload(view);
}
