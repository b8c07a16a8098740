#include "tools/diff/machine.h"

#include "tools/diff/noise.h"
#include "tools/findings/findings.h"
#include "tools/time/summary.h"

#include <math.h>
#include <string.h>

/* Clock rates, and neighbours in the caches and in memory, have been seen to change the speed of
 * one program by 27% on a shared virtual machine. A difference of about twice that is taken to be
 * the program's own, in work that we do not count. */
static const double MOST_SPEED_NOISE = 0.5;

static const char *command_of(const struct mt_summary *run)
{
    return mt_profile_string(run->profile, mt_profile_job(run->profile)->command);
}

static const char *build_id_of(const struct mt_summary *run, const char *path)
{
    MT_EACH_ROW(row, run->profile, module)
        if (strcmp(mt_profile_string(run->profile, row->module), path) == 0)
            return mt_profile_string(run->profile, row->build_id);
    return NULL;
}

/* A binary in which only one run was sampled is passed over if that run spent little time in it. */
static bool has_binaries_of(const struct mt_summary *run, const struct mt_summary *other)
{
    const struct mt_entries *functions = &other->view->functions;
    for (size_t i = 0; i < functions->count; i++) {
        const struct mt_entry *function = functions->items[i];
        if (!function->module || mt_view_time_share(other->view, &function->cost) < MT_LEAST_CHANGE)
            continue;
        const char *ours = build_id_of(run, function->module);
        const char *theirs = build_id_of(other, function->module);
        if (!ours || !theirs || !*ours || strcmp(ours, theirs) != 0)
            return false;
    }
    return functions->count > 0;
}

static bool is_same_job(const struct mt_summary *a, const struct mt_summary *b)
{
    if (a->ranks.count != b->ranks.count || a->caches.count != b->caches.count)
        return false;
    for (size_t i = 0; i < a->ranks.count; i++)
        if (a->ranks.items[i].row->threads != b->ranks.items[i].row->threads)
            return false;
    for (size_t i = 0; i < a->caches.count; i++)
        if (a->caches.whole_bytes[i] != b->caches.whole_bytes[i])
            return false;
    return strcmp(command_of(a), command_of(b)) == 0 && has_binaries_of(a, b) &&
           has_binaries_of(b, a);
}

/* The number of MPI calls is left aside, since a slower run polls more often. */
static bool did_same_work(const struct mt_comparison *plain)
{
    bool counted = false;
    for (const struct mt_subject *s = plain->items; s < plain->items + plain->count; s++)
        for (const struct mt_change *change = s->changes; change < s->changes + s->count;
             change++) {
            bool is_work = s->scope == MT_SCOPE_JOB && change->unit != MT_UNIT_SECONDS;
            if ((is_work || change->unit == MT_UNIT_BYTES) && mt_is_real(change))
                return false;
            counted |= is_work && change->verdict != MT_TOO_SHORT;
        }
    return counted;
}

static bool has_kind(const struct mt_findings *findings, const char *kind)
{
    for (size_t i = 0; i < findings->count; i++)
        if (strcmp(findings->items[i].kind, kind) == 0)
            return true;
    return false;
}

/* A setting in the environment can mend a fault with no change to the binary or its command. */
static bool has_same_chief_fault(const struct mt_findings *a, const struct mt_findings *b)
{
    return (!a->count || has_kind(b, a->items[0].kind)) &&
           (!b->count || has_kind(a, b->items[0].kind));
}

static double compute_seconds(const struct mt_summary *run)
{
    return run->time ? run->time->job.part_s[MT_SHOWN_COMPUTE] : run->view->total.cpu_s;
}

static double preempted_seconds(const struct mt_summary *run)
{
    if (!run->time)
        return NAN;
    return run->time->job.part_s[MT_SHOWN_PREEMPTED] + run->time->wait_from_preemption_s;
}

struct mt_machine_noise mt_machine_noise(const struct mt_summary *before,
                                         const struct mt_summary *after,
                                         const struct mt_comparison *plain)
{
    struct mt_machine_noise noise = {0};
    struct mt_findings earlier = mt_find(before), later = mt_find(after);
    double shorter_s = fmin(before->ranks.elapsed_s, after->ranks.elapsed_s);
    double preemption = fabs(preempted_seconds(after) - preempted_seconds(before)) / shorter_s;
    /* Preemption that the job's own placement causes is the job's to mend. */
    if (isfinite(preemption) && !has_kind(&earlier, "placement") && !has_kind(&later, "placement"))
        noise.preemption = preemption;
    double ratio = compute_seconds(after) / compute_seconds(before);
    double speed = fmax(ratio, 1 / ratio) - 1;
    if (speed <= MOST_SPEED_NOISE && !before->time == !after->time && is_same_job(before, after) &&
        did_same_work(plain) && has_same_chief_fault(&earlier, &later))
        noise.speed = speed;
    mt_findings_free(&earlier);
    mt_findings_free(&later);
    return noise;
}
