/* Findings for threads that wait for a CPU, and for memory on a remote NUMA node. */
#include "tools/time/rules.h"

#include "tools/cli/cli.h"
#include "tools/time/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of each of the threads' seconds, the share in which the rank waited for a CPU. */
static double preempted_share(const struct mt_time_rank *rank)
{
    const struct mt_division *time = &rank->time;
    double main_s = time->part_s[MT_SHOWN_PREEMPTED] + rank->mpi_preempted_s;
    return fmax(main_s, rank->placement->workers_preempted_s / (double)MT_MAX(rank->row->team, 1)) /
           time->total_s;
}

/* What the rank would save with a CPU for each thread, apart from its waits for other ranks. A rank
 * that is preempted while it waits in MPI loses nothing by that. */
static double lost_s(const struct mt_time_rank *rank)
{
    const struct mt_division *time = &rank->time;
    double transfer_s = time->part_s[MT_SHOWN_MPI_TRANSFER];
    double main_s =
        time->part_s[MT_SHOWN_PREEMPTED] +
        (transfer_s > 0 ? rank->mpi_preempted_s * transfer_s / mt_division_mpi_s(time) : 0);
    return fmax(main_s, rank->placement->workers_preempted_s / (double)MT_MAX(rank->row->team, 1));
}

static bool is_known(const struct mt_time_rank *rank)
{
    return rank->row && rank->placement && rank->time.total_s > 0 &&
           !isnan(rank->time.part_s[MT_SHOWN_PREEMPTED]);
}

static unsigned count_cpus(const uint64_t *mask)
{
    unsigned count = 0;
    for (size_t i = 0; i < MT_CPU_MASK_WORDS; i++)
        count += (unsigned)__builtin_popcountll(mask[i]);
    return count;
}

static bool lies_within(const uint64_t *mask, const uint64_t *other)
{
    for (size_t i = 0; i < MT_CPU_MASK_WORDS; i++)
        if (mask[i] & ~other[i])
            return false;
    return true;
}

/* The host of the rank that was preempted most. */
struct crowd {
    const struct mt_time_rank *worst;
    const char *host;
    uint64_t ranks, threads;
    uint64_t confined_threads; /* that may use only CPUs of the worst rank's */
    unsigned allowed_cpus;     /* the worst rank's */
    uint64_t host_cpus;
};

static struct crowd crowd_around(const struct mt_summary *summary, const struct mt_time_rank *worst)
{
    const struct mt_time_rank *ranks = summary->time->ranks;
    mt_text host = summary->ranks.items[worst - ranks].row->host;
    struct crowd crowd = {.worst = worst,
                          .host = mt_profile_string(summary->profile, host),
                          .allowed_cpus = count_cpus(worst->placement->cpus)};
    uint64_t used[MT_CPU_MASK_WORDS] = {0};
    for (size_t i = 0; i < summary->ranks.count; i++) {
        if (!is_known(&ranks[i]) || summary->ranks.items[i].row->host != host)
            continue;
        const uint64_t *cpus = ranks[i].placement->cpus, team = MT_MAX(ranks[i].row->team, 1);
        crowd.ranks++;
        crowd.threads += team;
        crowd.confined_threads +=
            count_cpus(cpus) && lies_within(cpus, worst->placement->cpus) ? team : 0;
        for (size_t word = 0; word < MT_CPU_MASK_WORDS; word++)
            used[word] |= cpus[word];
    }
    /* A batch system may give each rank a cpuset of its own. */
    crowd.host_cpus =
        worst->placement->host_cpus ? MT_MAX(worst->placement->host_cpus, count_cpus(used)) : 0;
    return crowd;
}

static bool launched_by(const struct mt_summary *summary, const struct mt_time_rank *rank,
                        const char *launcher)
{
    return rank->placement &&
           strcmp(mt_profile_string(summary->profile, rank->placement->launcher), launcher) == 0;
}

/* The option that gives each rank CPUs of its own, one for each of its threads. */
static const char *binding_option(const struct mt_summary *summary, const struct mt_time_rank *rank)
{
    uint64_t team = rank->row ? MT_MAX(rank->row->team, 1) : 1;
    if (launched_by(summary, rank, "openmpi"))
        return mt_view_name(summary->view, "mpirun --map-by slot:PE=%lu --bind-to core", team);
    if (launched_by(summary, rank, "hydra"))
        return mt_view_name(summary->view, "mpiexec -bind-to core:%lu", team);
    if (launched_by(summary, rank, "slurm"))
        return mt_view_name(summary->view, "srun --cpus-per-task=%lu --cpu-bind=cores", team);
    return "taskset, or the launcher's binding option";
}

static const char *ranks_option(const struct mt_summary *summary, const struct crowd *crowd,
                                uint64_t cpus)
{
    uint64_t ranks = cpus * crowd->ranks / MT_MAX(crowd->threads, 1);
    struct mt_view *view = summary->view;
    if (!ranks || crowd->ranks == 1)
        return mt_view_name(view, "OMP_NUM_THREADS=%lu", MT_MAX(cpus / MT_MAX(crowd->ranks, 1), 1));
    if (launched_by(summary, crowd->worst, "openmpi"))
        return mt_view_name(view, "mpirun --map-by ppr:%lu:node", ranks);
    if (launched_by(summary, crowd->worst, "slurm"))
        return mt_view_name(view, "srun --ntasks-per-node=%lu", ranks);
    return mt_view_name(view, "mpiexec -ppn %lu", ranks);
}

static const char *crowd_text(struct mt_view *view, const struct crowd *crowd)
{
    if (crowd->threads == crowd->ranks || crowd->ranks == 1)
        return mt_view_name(view, "%s",
                            mt_plural(crowd->threads, crowd->ranks > 1 ? "rank" : "thread").text);
    return mt_view_name(view, "%lu threads of %lu ranks", crowd->threads, crowd->ranks);
}

/* Returns the first half of the evidence. */
static const char *name_the_cause(const struct mt_summary *summary, const struct crowd *crowd,
                                  struct mt_finding *finding)
{
    struct mt_view *view = summary->view;
    const struct mt_placement_row *placement = crowd->worst->placement;
    if (placement->quota_cpus > 0 && placement->quota_cpus < (double)crowd->threads &&
        placement->throttled_s >= MT_LEAST_GAIN * crowd->worst->time.total_s) {
        finding->title = "The job's cgroup allows too little CPU time";
        finding->remedy = mt_view_name(
            view, "Raise the limit to %lu CPUs, as with docker run --cpus; or keep within it: %s.",
            crowd->threads,
            ranks_option(summary, crowd, (uint64_t)fmin(placement->quota_cpus, 1e6)));
        return mt_view_name(view, "On %s, %s share a quota of %.3g CPUs", crowd->host,
                            crowd_text(view, crowd), placement->quota_cpus);
    }
    if (crowd->host_cpus && crowd->threads > crowd->host_cpus) {
        finding->title = "The job has more threads than CPUs";
        finding->remedy = mt_view_name(
            view, "Run on more hosts, or ask for more CPUs, so that each thread has one: %s.",
            ranks_option(summary, crowd, crowd->host_cpus));
        return mt_view_name(view, "On %s, %s run on %s", crowd->host, crowd_text(view, crowd),
                            mt_plural(crowd->host_cpus, "CPU").text);
    }
    if (crowd->allowed_cpus && crowd->confined_threads > crowd->allowed_cpus) {
        finding->title = "Threads share a CPU that they are bound to";
        finding->remedy = mt_view_name(
            view,
            "Give each thread a CPU: %s. Check OMP_PLACES too, and any sched_setaffinity in "
            "the program.",
            binding_option(summary, crowd->worst));
        return mt_view_name(view, "On %s, %lu threads are confined to %u of its %s", crowd->host,
                            crowd->confined_threads, crowd->allowed_cpus,
                            mt_plural(crowd->host_cpus, "CPU").text);
    }
    finding->title = "Something else competes for the job's CPUs";
    finding->remedy = mt_view_name(
        view,
        "Run where nothing else does, as with srun --exclusive. If nothing did, the job's own "
        "threads met on one CPU; bind them: %s.",
        binding_option(summary, crowd->worst));
    return mt_view_name(view, "On %s the job has a CPU for each thread", crowd->host);
}

static void find_crowding(struct mt_findings *findings, const struct mt_summary *summary)
{
    const struct mt_time_summary *time = summary->time;
    const struct mt_time_rank *worst = NULL;
    double mean_lost_s = 0, least_lost_s = INFINITY, remaining_s = 0, share = 0;
    for (const struct mt_time_rank *rank = time->ranks; rank < time->ranks + summary->ranks.count;
         rank++) {
        if (!is_known(rank))
            continue;
        double wait_s = rank->time.part_s[MT_SHOWN_MPI_WAIT];
        wait_s = isnan(wait_s) ? rank->time.unsplit_mpi_s : wait_s;
        worst = !worst || preempted_share(rank) > preempted_share(worst) ? rank : worst;
        mean_lost_s += lost_s(rank) / (double)time->rank_count;
        share += preempted_share(rank) / (double)time->rank_count;
        least_lost_s = fmin(least_lost_s, lost_s(rank));
        remaining_s = fmax(remaining_s, rank->time.total_s - wait_s - lost_s(rank));
    }
    if (!worst)
        return;
    /* What every rank lost is saved for sure. At best only the busiest rank's work remains. */
    double total_s = time->job.total_s, high = fmin(fmax(1 - remaining_s / total_s, 0), 1);
    double value = fmin((mean_lost_s + time->wait_from_preemption_s) / total_s, high);
    struct mt_finding finding = {.kind = "placement",
                                 .share = fmax(share, value),
                                 .gain = {value, fmin(least_lost_s / total_s, value), high}};
    if (!(value >= MT_LEAST_GAIN))
        return;
    struct crowd crowd = crowd_around(summary, worst);
    double explained = time->wait_from_preemption_s / time->job.part_s[MT_SHOWN_MPI_WAIT];
    bool explains = time->wait_from_preemption_s >= MT_LEAST_GAIN * total_s;
    finding.evidence = mt_view_name(
        summary->view, "%s. %s waited for a CPU for %.0f%% of the run.%s",
        name_the_cause(summary, &crowd, &finding),
        time->rank_count > 1 ? mt_view_name(summary->view, "Rank %lu", worst->row->rank)
                             : "The program",
        100 * fmin(preempted_share(worst), 1),
        explains ? mt_view_name(summary->view, " This explains %.0f%% of the waiting in MPI.",
                                100 * explained)
                 : "");
    mt_findings_offer(findings, &finding);
}

/* The share of the run in lines that fetch from memory. One access in fifty that misses the last
 * cache already takes longer than the other 49. */
static double memory_bound_share(const struct mt_summary *summary)
{
    static const double LEAST_MISS_RATIO = 0.02;
    const struct mt_view *view = summary->view;
    const struct mt_division *job = &summary->time->job;
    double bytes = (double)summary->caches.levels[summary->caches.count - 1].bytes;
    double bound_s = 0, all_s = 0;
    for (size_t i = 0; i < view->functions.count; i++) {
        const struct mt_cost *cost = &view->functions.items[i]->cost;
        all_s += cost->memory.accesses > 0 ? cost->cpu_s : 0;
        if (mt_locality_misses(&cost->memory, bytes) > LEAST_MISS_RATIO * cost->memory.accesses)
            bound_s += cost->cpu_s;
    }
    return all_s > 0 ? bound_s / all_s * job->part_s[MT_SHOWN_COMPUTE] / job->total_s : 0;
}

static void find_remote_memory(struct mt_findings *findings, const struct mt_summary *summary)
{
    enum { FEWEST_SAMPLES = 30, LOCAL_DISTANCE = 10 };
    struct mt_view *view = summary->view;
    double samples = 0, remote = 0, distance = 0, most = 0;
    const struct mt_entry *object = NULL;
    MT_EACH_ROW(row, summary->profile, numa) {
        const struct mt_entry *entry = mt_view_object(view, row->object);
        bool is_remote = row->cpu_node != row->memory_node;
        samples += (double)row->samples;
        remote += is_remote ? (double)row->samples : 0;
        distance += (double)row->samples * (double)MT_MAX(row->distance, LOCAL_DISTANCE);
        if (is_remote && entry && (double)row->samples > most) {
            most = (double)row->samples;
            object = entry;
        }
    }
    if (remote < FEWEST_SAMPLES)
        return;
    /* The firmware's distances give the latency at worst; prefetching hides part of it. */
    double share = memory_bound_share(summary);
    double most_gain = share * (1 - LOCAL_DISTANCE * samples / distance);
    if (!(most_gain > 0))
        return;
    mt_findings_offer(
        findings,
        &(struct mt_finding){
            .kind = "placement",
            .title = "Memory lies on a remote NUMA node",
            .evidence = mt_view_name(
                view,
                "%.0f%% of %.0f sampled accesses went to another node, and "
                "%.0f%% of the run is in code that misses the last cache.%s%s%s",
                100 * remote / samples, samples, 100 * share, object ? " Most went to " : "",
                object ? mt_object_text(view, object) : "", object ? "." : ""),
            .remedy = mt_view_name(view,
                                   "Let each thread touch its data first, and keep it on its CPU: "
                                   "OMP_PROC_BIND=true, and %s.",
                                   binding_option(summary, summary->time->ranks)),
            .share = share,
            .gain = {most_gain * 2 / 3, most_gain / 3, most_gain}});
}

void mt_find_placement(struct mt_findings *findings, const struct mt_summary *summary)
{
    if (!summary->time || summary->time->is_stretch || !(summary->time->job.total_s > 0))
        return;
    find_crowding(findings, summary);
    find_remote_memory(findings, summary);
}
