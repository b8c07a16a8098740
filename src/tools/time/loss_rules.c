/* Findings for time that is lost at a line: blocked, in the kernel, or with threads idle. */
#include "tools/time/rules.h"

#include "base/sort.h"
#include "tools/cli/cli.h"
#include "tools/time/summary.h"
#include "tools/view/line_times.h"
#include "tools/view/user_line.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The losses that one change of the program would mend. Seconds are totals over ranks. */
struct fault {
    uint64_t kind; /* enum mt_loss_kind */
    struct mt_spot group;
    const struct mt_loss *chief;
    double seconds, avoidable_s, removable_s, caused_wait_s;
    uint64_t samples, losses;
};

static bool is_one_of(const char *call, const char *const *names)
{
    while (call && *names && strcmp(call, *names) != 0)
        names++;
    return call && *names;
}

#define IS_ONE_OF(call, ...) is_one_of(call, (const char *const[]){__VA_ARGS__, NULL})

/* The calls with which an allocator takes memory and gives it back are part of its page faults. */
static enum mt_loss_kind fault_kind(const struct mt_loss *loss)
{
    bool maps = loss->kind == MT_LOSS_SYSTEM_CALL &&
                IS_ONE_OF(loss->call, "mmap", "munmap", "mremap", "brk", "madvise", "mprotect");
    return maps ? MT_LOSS_PAGE_FAULT : (enum mt_loss_kind)loss->kind;
}

/* Page faults have one remedy wherever they strike. A loop that is not parallel has many lines. */
static struct mt_spot group_of(const struct mt_loss *loss)
{
    if (fault_kind(loss) == MT_LOSS_PAGE_FAULT)
        return (struct mt_spot){0};
    return loss->kind == MT_LOSS_IDLE_THREADS ? (struct mt_spot){.function = loss->spot.function}
                                              : loss->spot;
}

/* The loss's share of the waiting that its line caused on other ranks. */
static double caused_wait_s(struct mt_view *view, const struct mt_loss *loss)
{
    const struct mt_entry *line =
        loss->frame ? mt_view_line(view, mt_user_place_of_frame(view, loss->frame)) : NULL;
    double caused_s = line ? mt_line_seconds(view, line, MT_LINE_CAUSED_WAIT) : 0;
    if (!line || !(caused_s > 0) || loss->kind == MT_LOSS_IDLE_THREADS)
        return 0;
    double line_s =
        line->cost.cpu_s + line->seconds[MT_LINE_SYSTEM] + line->seconds[MT_LINE_BLOCKED];
    return caused_s * fmin(loss->removable_s / line_s, 1);
}

static void add_to(struct fault *sum, const struct fault *term)
{
    if (!sum->chief || term->chief->removable_s > sum->chief->removable_s)
        sum->chief = term->chief;
    sum->seconds += term->seconds;
    sum->removable_s += term->removable_s;
    sum->caused_wait_s += term->caused_wait_s;
    sum->avoidable_s += term->avoidable_s;
    sum->samples += term->samples;
    sum->losses += term->losses;
}

static double rank_part_s(const struct mt_time_rank *rank, enum mt_loss_kind kind)
{
    if (kind == MT_LOSS_IDLE_THREADS)
        return rank->idle_threads_s;
    return kind == MT_LOSS_BLOCKED ? mt_division_off_cpu_s(&rank->time)
                                   : rank->time.part_s[MT_SHOWN_SYSTEM];
}

/* The run cannot get shorter than the busiest rank's remaining time. So a loss on ranks that would
 * only wait longer is worth nothing. The loss is taken to lie where its whole part of the time
 * does.
 */
static double most_saved_s(const struct mt_summary *summary, const struct fault *fault)
{
    const struct mt_time_summary *time = summary->time;
    const struct mt_time_rank *end = time->ranks + summary->ranks.count;
    double whole_s = 0, elapsed_s = 0, remaining_s = 0;
    for (const struct mt_time_rank *rank = time->ranks; rank < end; rank++)
        whole_s += rank->row ? rank_part_s(rank, fault->kind) : 0;
    for (const struct mt_time_rank *rank = time->ranks; rank < end; rank++) {
        if (!rank->row)
            continue;
        double share = whole_s > fault->removable_s / 2 ? rank_part_s(rank, fault->kind) / whole_s
                                                        : 1 / (double)time->rank_count;
        double wait_s = rank->time.part_s[MT_SHOWN_MPI_WAIT];
        double busy_s = rank->time.total_s - (isnan(wait_s) ? rank->time.unsplit_mpi_s : wait_s);
        elapsed_s = fmax(elapsed_s, rank->time.total_s);
        remaining_s = fmax(remaining_s, busy_s - share * fault->removable_s);
    }
    return elapsed_s - remaining_s;
}

static double share_of_run(const struct mt_time_summary *time, double seconds)
{
    return seconds / (time->job.total_s * (double)time->rank_count);
}

/* The interval is two standard errors of a count of samples. */
static struct mt_gain gain_of(const struct mt_summary *summary, const struct fault *fault)
{
    const struct mt_time_summary *time = summary->time;
    double value = fmin(share_of_run(time, fault->removable_s + fault->caused_wait_s),
                        most_saved_s(summary, fault) / time->job.total_s);
    value = fmin(fmax(value, 0), 1);
    double error = 2 * value * sqrt((1 - value) / (double)MT_MAX(fault->samples, 1));
    return (struct mt_gain){value, fmax(value - error, 0), fmin(value + error, 1)};
}

static struct mt_gain scaled(struct mt_gain gain, double low, double value, double high)
{
    return (struct mt_gain){fmin(gain.value * value, 1), gain.low * low, fmin(gain.high * high, 1)};
}

static const char *per_rank(const struct mt_summary *summary, double seconds)
{
    size_t ranks = summary->time->rank_count;
    return mt_view_name(summary->view, "%s%s", mt_seconds(seconds / (double)ranks).text,
                        ranks > 1 ? " per rank" : "");
}

static const char *others_text(const struct mt_summary *summary, const struct fault *fault)
{
    if (share_of_run(summary->time, fault->caused_wait_s) < MT_LEAST_GAIN)
        return "";
    return mt_view_name(summary->view, " Other ranks waited %s for it.",
                        per_rank(summary, fault->caused_wait_s));
}

/* "here", or for what is spread thinly, "here and at 12 other places". */
static const char *where_text(struct mt_view *view, const struct fault *fault)
{
    if (fault->group.function || fault->losses < 2)
        return "here";
    return mt_view_name(view, "here and at %s", mt_plural(fault->losses - 1, "other place").text);
}

static void describe_blocked(const struct mt_summary *summary, const struct fault *fault,
                             struct mt_finding *finding)
{
    const char *call = fault->chief->call;
    bool sleeps = IS_ONE_OF(call, "nanosleep", "clock_nanosleep", "pause");
    finding->kind = "blocked";
    finding->title = sleeps ? "The program sleeps" : "The program is blocked";
    finding->evidence = mt_view_name(summary->view, "It used no CPU for %s, in %s%s %s.%s",
                                     per_rank(summary, fault->seconds), call ? call : "the kernel",
                                     IS_ONE_OF(call, "page fault") ? "s" : "",
                                     where_text(summary->view, fault), others_text(summary, fault));
    if (sleeps)
        finding->remedy = "Remove or shorten the sleep. If it waits for something, wait for that "
                          "directly, or do other work meanwhile.";
    else if (IS_ONE_OF(call, "futex", "flock", "fcntl", "semop", "semtimedop"))
        finding->remedy = "Hold the lock for less time, or do other work until it is free.";
    else if (IS_ONE_OF(call, "wait4", "waitid", "vfork", "clone", "clone3"))
        finding->remedy =
            "Let the child process run beside the computation, or start it less often.";
    else if (IS_ONE_OF(call, "page fault"))
        finding->remedy = "Pages come from a disk. Use less memory if the machine swaps, and read "
                          "a mapped file ahead with madvise(MADV_WILLNEED).";
    else
        finding->remedy = "Read, write and sync less often and in larger pieces, or leave it to "
                          "another thread while the computation goes on.";
    /* Only a sleep is sure to be wasted. A device or a peer may need part of the time anyway. */
    finding->gain = scaled(finding->gain, sleeps ? 1 : 0.5, 1, 1);
}

/* The CPU time that the language's library spends for the line, which fewer calls also shorten. */
static double library_s(struct mt_view *view, const struct mt_spot *spot)
{
    double seconds = 0;
    MT_EACH_ROW(frame, view->profile, frame) {
        if (!frame->samples || !frame->module ||
            mt_view_place(view, frame->module, frame->offset)->owner != MT_OWNER_LANGUAGE)
            continue;
        struct mt_spot caller = mt_spot_of(mt_user_place_of_frame(view, frame));
        seconds += mt_same_spot(&caller, spot) ? frame->cpu_s : 0;
    }
    return seconds;
}

static void describe_system_calls(const struct mt_summary *summary, const struct fault *fault,
                                  struct mt_finding *finding)
{
    /* A call to a file system costs about a microsecond, in which the kernel could copy 4 KiB. */
    static const double BYTES_PER_CALL_COST = 4096;
    struct mt_view *view = summary->view;
    const char *call = fault->chief->call;
    double bytes = fault->chief->bytes_s / fault->chief->seconds;
    double fixed = BYTES_PER_CALL_COST / (BYTES_PER_CALL_COST + bytes);
    double library = library_s(view, &fault->chief->spot) / fault->seconds;
    finding->kind = "system-calls";
    finding->title = "System calls are costly";
    finding->evidence = mt_view_name(
        view, "The kernel spent %s in %s %s%s.%s", per_rank(summary, fault->seconds),
        call ? call : "system calls", where_text(view, fault),
        bytes >= 1 ? mt_view_name(view, ", on about %s at a time", mt_bytes(round(bytes)).text)
                   : "",
        others_text(summary, fault));
    if (fixed < 0.5) { /* the time goes into copying, which only moving less data removes */
        finding->remedy = "The calls are large already, so move less data: read or write less "
                          "often, in binary, or only what has changed.";
        finding->gain = scaled(finding->gain, fixed, 0.5, 1);
        return;
    }
    if (bytes >= 1)
        finding->remedy = "Move the data in larger pieces: flush only when it must be seen, and "
                          "give the stream a larger buffer.";
    else if (IS_ONE_OF(call, "futex", "sched_yield"))
        finding->remedy = "Threads wake each other too often. Give them larger pieces of work, or "
                          "let them spin: OMP_WAIT_POLICY=active.";
    else
        finding->remedy = "Make the call less often: move it out of the loop, keep files open, and "
                          "remember what it returned.";
    finding->gain = scaled(finding->gain, fixed, fixed * (1 + library / 2), 1 + library);
}

/* The object on which repeated faults took the most time, if it is known. */
static const struct mt_entry *most_faulted(const struct mt_view *view)
{
    double *seconds = mt_allocate(view->objects.count + 1, sizeof *seconds);
    const struct mt_entry *most = NULL;
    MT_EACH_ROW(row, view->profile, time_place) {
        const struct mt_entry *object =
            row->kind == MT_SAMPLED_REPEATED_FAULT ? mt_view_object(view, row->object) : NULL;
        if (object && (seconds[object->index] += row->seconds) > (most ? seconds[most->index] : 0))
            most = object;
    }
    free(seconds);
    return most;
}

/* The user's line that allocated the object; nowhere if it is not on the heap. */
static struct mt_spot allocation_of(struct mt_view *view, const struct mt_entry *object)
{
    MT_EACH_ROW(row, view->profile, object) {
        if (row->kind != MT_OBJECT_HEAP || mt_view_object(view, row->object) != object)
            continue;
        struct mt_path_step steps[MT_OBJECT_FRAMES];
        size_t count = 0;
        for (; count < MT_OBJECT_FRAMES && row->modules[count]; count++)
            steps[count] = (struct mt_path_step){row->modules[count], row->offsets[count] - 1};
        if (count)
            return mt_spot_of(mt_user_place(view, steps, count));
    }
    return (struct mt_spot){0};
}

static void describe_page_faults(const struct mt_summary *summary, const struct fault *fault,
                                 struct mt_finding *finding)
{
    const struct mt_entry *object = most_faulted(summary->view);
    finding->kind = "page-faults";
    finding->title = "Memory is freed and then mapped afresh";
    finding->cause = object ? allocation_of(summary->view, object) : (struct mt_spot){0};
    finding->evidence = mt_view_name(
        summary->view,
        "The kernel spent %s clearing, mapping and unmapping pages, %s of it while the program "
        "did not grow.%s",
        per_rank(summary, fault->seconds), mt_share(fault->avoidable_s, fault->seconds).text,
        others_text(summary, fault));
    finding->remedy = "Allocate such arrays once and reuse them. Or have glibc keep freed memory: "
                      "MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=-1.";
}

static void describe_idle_threads(const struct mt_summary *summary, const struct fault *fault,
                                  struct mt_finding *finding)
{
    struct mt_view *view = summary->view;
    finding->kind = "idle-threads";
    finding->title = "Threads are idle while others work";
    finding->share = fmin(finding->share / summary->time->team, 1);
    finding->evidence = mt_view_name(
        view, "Of %.0f threads, some spun or slept for %s in all while the rest ran %s.",
        summary->time->team, per_rank(summary, fault->seconds),
        fault->group.function ? "this function" : where_text(view, fault));
    finding->remedy = "Run this code in parallel or, if it is, share its work evenly, as with "
                      "schedule(dynamic). Or use more ranks with fewer threads.";
    /* The gain assumes perfect sharing, so that is its upper end. */
    finding->gain = scaled(finding->gain, 0.5, 1, 1);
}

static void offer(struct mt_findings *findings, const struct mt_summary *summary,
                  const struct fault *fault)
{
    static void (*const describe[MT_LOSS_KINDS])(const struct mt_summary *, const struct fault *,
                                                 struct mt_finding *) = {
        [MT_LOSS_SYSTEM_CALL] = describe_system_calls,
        [MT_LOSS_PAGE_FAULT] = describe_page_faults,
        [MT_LOSS_BLOCKED] = describe_blocked,
        [MT_LOSS_IDLE_THREADS] = describe_idle_threads};
    enum { FEWEST_SAMPLES = 4, SURE_SAMPLES = 16 }; /* for errors of 100% and of 50% */
    struct mt_finding finding = {.spot = fault->chief->spot,
                                 .share = share_of_run(summary->time, fault->seconds),
                                 .gain = gain_of(summary, fault),
                                 .tentative = fault->samples < SURE_SAMPLES};
    if (fault->kind != MT_LOSS_IDLE_THREADS && fault->avoidable_s > 0) /* threads overlap */
        finding.share *= fault->removable_s / fault->avoidable_s;
    if (fault->samples < FEWEST_SAMPLES || !(finding.gain.value >= MT_LEAST_GAIN))
        return;
    describe[fault->kind](summary, fault, &finding);
    mt_findings_offer(findings, &finding);
}

/* Blocked time that no sample placed is still known from the clocks. */
static void offer_unplaced_sleep(struct mt_findings *findings, const struct mt_summary *summary)
{
    const struct mt_time_summary *time = summary->time;
    double share = time->job.part_s[MT_SHOWN_BLOCKED] / time->job.total_s;
    if (time->observed || time->idle_threads_s != 0 || time->rank_count > 1 || !(share > 0))
        return;
    mt_findings_offer(
        findings,
        &(struct mt_finding){
            .kind = "blocked",
            .title = "The program is blocked",
            .evidence = mt_view_name(summary->view,
                                     "It used no CPU for %s: asleep, or waiting for I/O or a lock.",
                                     mt_seconds(time->job.part_s[MT_SHOWN_BLOCKED]).text),
            .remedy = "Run it again with MEMTRACE_OBSERVER=always, to see the lines and the system "
                      "calls.",
            .share = share,
            .gain = {share, share / 2, share}});
}

void mt_find_lost_time(struct mt_findings *findings, const struct mt_summary *summary)
{
    const struct mt_time_summary *time = summary->time;
    if (!time || time->is_stretch || !(time->job.total_s > 0))
        return;
    struct mt_table faults = MT_TABLE_OF(struct fault, chief, 0);
    for (const struct mt_loss *loss = time->losses.items;
         loss < time->losses.items + time->losses.count; loss++) {
        struct fault term = {.kind = fault_kind(loss),
                             .group = group_of(loss),
                             .chief = loss,
                             .seconds = loss->seconds,
                             .avoidable_s = loss->avoidable_s,
                             .removable_s = loss->removable_s,
                             .caused_wait_s = caused_wait_s(summary->view, loss),
                             .samples = loss->samples,
                             .losses = 1};
        if (loss->removable_s > 0 || term.kind == MT_LOSS_PAGE_FAULT)
            add_to(mt_checked(mt_table_get(&faults, &term)), &term);
    }
    /* What is too small to stand alone may still add up. */
    struct fault rest[MT_LOSS_KINDS] = {{0}};
    for (size_t i = 0; i < faults.count; i++) {
        const struct fault *fault = mt_table_at(&faults, i);
        rest[fault->kind].kind = fault->kind;
        if (share_of_run(time, fault->removable_s + fault->caused_wait_s) >= MT_LEAST_GAIN)
            offer(findings, summary, fault);
        else
            add_to(&rest[fault->kind], fault);
    }
    for (size_t kind = 0; kind < MT_LOSS_KINDS; kind++)
        if (rest[kind].chief)
            offer(findings, summary, &rest[kind]);
    offer_unplaced_sleep(findings, summary);
    mt_table_free(&faults);
}
