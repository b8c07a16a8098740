#include "tools/findings/verdict.h"

#include "profile/missed_mpi.h"
#include "tools/cli/cli.h"
#include "tools/loops/loops.h"
#include "tools/time/summary.h"
#include "tools/waits/stops.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static bool has_accesses(const struct mt_summary *summary)
{
    return summary->view->total.memory.accesses > 0;
}

static bool is_too_short(const struct mt_summary *summary)
{
    return has_accesses(summary) && mt_locality_accesses(&summary->view->total.memory).too_short;
}

static bool can_judge_memory(const struct mt_summary *summary)
{
    return has_accesses(summary) && !is_too_short(summary);
}

static bool can_judge_waits(const struct mt_summary *summary)
{
    return summary->has_balance && !mt_profile_missed_mpi(summary->profile);
}

static bool can_judge_time(const struct mt_summary *summary)
{
    return summary->time && !isnan(summary->time->job.part_s[MT_SHOWN_BLOCKED]);
}

static bool can_judge_idle_threads(const struct mt_summary *summary)
{
    return summary->time && !isnan(summary->time->idle_threads_s);
}

static bool can_judge_sharing(const struct mt_summary *summary)
{
    return MT_ROW_COUNT(summary->profile, shared_reuse) || summary->sharing.count;
}

static bool can_judge_loops(const struct mt_summary *summary)
{
    return can_judge_memory(summary) && !summary->loops->machine.assumed;
}

static bool always(const struct mt_summary *summary)
{
    return summary != NULL;
}

static bool uses_mpi(const struct mt_summary *summary)
{
    return summary->routines.count > 0;
}

static bool has_several_ranks(const struct mt_summary *summary)
{
    return mt_profile_job(summary->profile)->size > 1;
}

/* MPI libraries start threads of their own, so only the ticks show that the program has any. */
static bool has_threads(const struct mt_summary *summary)
{
    static const double MORE_THAN_ONE = 1.2; /* CPU seconds for each second of a rank */
    return summary->view->total.cpu_s > MORE_THAN_ONE * summary->ranks.collecting_s;
}

/* The faults that the rules look for, in the groups that rest on the same measurements. */
static const struct {
    const char *faults;
    bool (*applies)(const struct mt_summary *), (*can_judge)(const struct mt_summary *);
    const char *obstacle;
} GROUPS[] = {
    {"waits for a late rank", has_several_ranks, can_judge_waits,
     "the record of MPI calls is incomplete"},
    {"tiny messages", uses_mpi, always, NULL},
    {"blocking, system calls, page faults, shared CPUs", always, can_judge_time,
     "this run could not divide its time"},
    {"idle threads", has_threads, can_judge_idle_threads, "this run could not watch them"},
    {"poor use of caches", always, can_judge_memory, "too few accesses were sampled"},
    {"loops without vectors", always, can_judge_loops,
     "it needs the machine's ceilings and enough samples"},
    {"sharing between threads", has_threads, can_judge_sharing, "set MEMTRACE_SHARING=yes"},
};

static const char *appended(struct mt_view *view, const char *list, const char *item)
{
    return list ? mt_view_name(view, "%s, %s", list, item) : item;
}

static void list_groups(const struct mt_summary *summary, struct mt_run_verdict *verdict)
{
    struct mt_view *view = summary->view;
    const char *judged = NULL, *unjudged = NULL;
    for (size_t i = 0; i < MT_LENGTH(GROUPS); i++) {
        if (!GROUPS[i].applies(summary))
            continue;
        if (GROUPS[i].can_judge(summary))
            judged = appended(view, judged, GROUPS[i].faults);
        else
            unjudged =
                appended(view, unjudged,
                         mt_view_name(view, "%s (%s)", GROUPS[i].faults, GROUPS[i].obstacle));
    }
    if (judged)
        verdict->ruled_out =
            mt_view_name(view, "Looked for, and none is worth 2%% of the run: %s.", judged);
    if (unjudged)
        verdict->not_judged = mt_view_name(view, "Not judged: %s.", unjudged);
}

/* A title as the middle of a sentence. One that starts with an acronym keeps its capital. */
static const char *as_clause(struct mt_view *view, const char *title)
{
    if (!title[0] || isupper((unsigned char)title[1]))
        return title;
    return mt_view_name(view, "%c%s", tolower((unsigned char)title[0]), title + 1);
}

static const char *first_repair(struct mt_view *view, const struct mt_finding *finding)
{
    const struct mt_spot *cause = mt_finding_cause(finding);
    const char *fault = finding->title;
    if (cause->function)
        fault = mt_view_name(view, "Start %s %s: %s", cause->file ? "at" : "in",
                             mt_spot_text(view, cause), as_clause(view, finding->title));
    if (!mt_has_gain(finding))
        return mt_view_name(view, "%s, in %.0f%% of the run.", fault, 100 * finding->share);
    return mt_view_name(view, "%s, and a repair %s save about %.0f%% of the run.", fault,
                        finding->tentative ? "may" : "should", 100 * finding->gain.value);
}

/* A part of the time other than compute, if it is the largest. */
static const char *limiting_part(const struct mt_summary *summary)
{
    if (!summary->time)
        return NULL;
    const struct mt_division *job = &summary->time->job;
    enum mt_shown_part chief = MT_SHOWN_COMPUTE;
    for (enum mt_shown_part part = 0; part < MT_SHOWN_PARTS; part++)
        chief = job->part_s[part] > job->part_s[chief] ? part : chief;
    if (chief == MT_SHOWN_COMPUTE)
        return NULL;
    return mt_view_name(summary->view, "the largest part of the time, %.0f%%, is \"%s\"",
                        100 * job->part_s[chief] / job->total_s, mt_shown_part_name(chief));
}

/* The ceiling that limits the most time in loops, if that is most of the CPU time. */
static const char *limiting_ceiling(const struct mt_summary *summary)
{
    const struct mt_loop_summary *loops = summary->loops;
    for (enum mt_bound bound = MT_BOUND_COMPUTE; bound <= MT_BOUND_LATENCY; bound++) {
        double seconds = 0, at_ceiling_s = 0;
        for (size_t i = 0; i < loops->listed.count; i++) {
            const struct mt_loop *loop = loops->listed.items[i];
            if (loop->bound == bound && isfinite(loop->ceiling_share)) {
                seconds += loop->seconds;
                at_ceiling_s += loop->seconds * fmin(loop->ceiling_share, 1);
            }
        }
        if (mt_loop_time_share(loops, seconds) > 0.5)
            return mt_view_name(summary->view,
                                "%.0f%% of the CPU time is in loops that %s limits, which reach "
                                "about %.0f%% of what this machine can do",
                                100 * mt_loop_time_share(loops, seconds), mt_bound_name(bound),
                                100 * at_ceiling_s / seconds);
    }
    return NULL;
}

static const char *chief_limit(const struct mt_summary *summary)
{
    struct mt_view *view = summary->view;
    const char *limit = limiting_part(summary);
    limit = limit ? limit : limiting_ceiling(summary);
    if (limit)
        return limit;
    if (!view->functions.count || !view->functions.items[0]->cost.samples)
        return "the run was too short to show where its time goes";
    const struct mt_entry *function = view->functions.items[0];
    return mt_view_name(view, "the most CPU time, %.0f%%, goes to %s",
                        100 * mt_view_time_share(view, &function->cost), function->name);
}

/* A rank that had stood in one MPI call for most of the run, when a signal ended it. */
static const char *hang(const struct mt_summary *summary)
{
    struct mt_stops stops = mt_find_stops(summary);
    const char *sentence = NULL;
    for (const struct mt_stop *stop = stops.items; !sentence && stop < stops.items + stops.count;
         stop++)
        if (stop->routine && stop->row->for_s > summary->ranks.elapsed_s / 2)
            sentence = mt_view_name(summary->view,
                                    "The job may have hung: when it was ended, rank %" PRIu64
                                    " had stood for %s in %s at %s.",
                                    stop->row->rank, mt_seconds(stop->row->for_s).text,
                                    stop->routine, mt_spot_text(summary->view, &stop->spot));
    free(stops.items);
    return sentence;
}

struct mt_run_verdict mt_judge_run(const struct mt_summary *summary,
                                   const struct mt_findings *findings)
{
    struct mt_run_verdict verdict = {0};
    const char *hung = hang(summary);
    if (findings->count) {
        verdict.sentence = hung ? hung : first_repair(summary->view, &findings->items[0]);
        return verdict;
    }
    verdict.sentence =
        hung ? hung
             : mt_view_name(
                   summary->view, "%s; %s.",
                   mt_profile_complete(summary->profile)
                       ? "No fault was found"
                       : "The job was cut short, and the part that ran shows no fault of speed",
                   chief_limit(summary));
    list_groups(summary, &verdict);
    return verdict;
}

static const char *unprofiled_children(const struct mt_summary *summary)
{
    /* Programs often run a short command or two, which is worth no warning. */
    static const double NOTABLE_SHARE = 0.05;
    double children_s = 0, own_s = 0;
    MT_EACH_ROW(row, summary->profile, rank) {
        children_s += row->children_s;
        own_s += row->user_s + row->system_s;
    }
    if (!(children_s > NOTABLE_SHARE * (children_s + own_s)))
        return NULL;
    return mt_view_name(summary->view,
                        "Child processes used %s of CPU time, %.0f%% of the job's, which is not in "
                        "this profile. Start the program that does the work with 'memtrace run'.",
                        mt_seconds(children_s).text, 100 * children_s / (children_s + own_s));
}

static bool runs_python(const struct mt_summary *summary)
{
    MT_EACH_ROW(job, summary->profile, job)
        if (fnmatch("*/python[0-9]*", mt_profile_string(summary->profile, job->executable), 0) == 0)
            return true;
    return false;
}

struct mt_sentences mt_report_warnings(const struct mt_summary *summary)
{
    enum { MOST_OTHERS = 5 };
    struct mt_sentences warnings = {
        mt_allocate(summary->binary_problems.count + MOST_OTHERS, sizeof(char *)), 0};
    const char *missed_mpi = mt_profile_missed_mpi(summary->profile);
    if (missed_mpi)
        warnings.items[warnings.count++] = mt_view_name(summary->view, "%s.", missed_mpi);
    if (summary->time && summary->time->missed)
        warnings.items[warnings.count++] = summary->time->missed;
    const char *children = unprofiled_children(summary);
    if (children)
        warnings.items[warnings.count++] = children;
    if (runs_python(summary) && !summary->view->regions.count)
        warnings.items[warnings.count++] =
            "The report shows the interpreter and its libraries, not lines of Python. To see the "
            "parts of your script, mark them with HPM_Start and HPM_Stop (the manual's "
            "running.md).";
    if (is_too_short(summary))
        warnings.items[warnings.count++] =
            "The run was too short to judge its use of memory. Run longer, or raise the budget, "
            "as in MEMTRACE_OVERHEAD=30.";
    for (size_t i = 0; i < summary->binary_problems.count; i++)
        warnings.items[warnings.count++] = summary->binary_problems.items[i];
    return warnings;
}
