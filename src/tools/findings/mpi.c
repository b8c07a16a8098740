/* Faults of communication: ranks that the others wait for, and many tiny messages. */
#include "output/text/figures.h"
#include "tools/findings/rules.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>

static const double WORST_FAIR_BALANCE = 0.85;
/* Shorter runs are dominated by start-up and by the scheduler. */
static const double SHORTEST_RUN_S = 0.1;
/* Messages are tiny up to this mean size, and many from this count and rate on each rank. */
enum { TINY_BYTES = 256, MANY_CALLS = 1000, MANY_PER_SECOND = 2000 };

static bool is_routine(const struct mt_calls *calls, const char *pattern)
{
    return fnmatch(pattern, calls->routine, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static const char *awaited_text(struct mt_view *view, const struct mt_balance *balance)
{
    const char *text = mt_view_name(view, "Rank %" PRIu64, balance->awaited[0].rank);
    if (balance->awaited_count > 1)
        text = mt_view_name(view, "%s, the busiest of %zu that stand out,", text,
                            balance->awaited_count);
    return text;
}

/* Where the others wait: the site whose time differs most between the ranks. */
static const struct mt_calls *waiting_site(const struct mt_summary *summary)
{
    const struct mt_calls *best = NULL;
    double most = 0;
    for (size_t i = 0; i < summary->sites.count; i++) {
        const struct mt_calls *site = &summary->sites.items[i];
        double least_s = site->ranks < summary->ranks.count ? 0 : site->min_s;
        double excess_s = site->time_s - least_s * (double)site->ranks;
        if (excess_s > most && !mt_routine_is_io(site->routine)) {
            most = excess_s;
            best = site;
        }
    }
    return best;
}

void mt_find_imbalance(struct mt_findings *findings, const struct mt_summary *summary)
{
    const struct mt_balance *balance = &summary->balance;
    struct mt_view *view = summary->view;
    if (!summary->has_balance || balance->elapsed_s < SHORTEST_RUN_S || !balance->awaited_count ||
        balance->load_balance > WORST_FAIR_BALANCE)
        return;
    const struct mt_calls *site = waiting_site(summary);
    struct mt_finding finding = {
        .kind = "imbalance",
        .title = balance->awaited_count == 1
                     ? mt_view_name(view, "The other ranks wait for rank %" PRIu64,
                                    balance->awaited[0].rank)
                     : mt_view_name(view, "The other ranks wait for %zu busy ones",
                                    balance->awaited_count),
        .evidence = mt_view_name(
            view, "%s works for %s, and the mean rank for %s: a load balance of %s.%s",
            awaited_text(view, balance), mt_seconds(balance->most_work_s).text,
            mt_seconds(balance->mean_work_s).text, mt_percent(balance->load_balance).text,
            site ? mt_view_name(view, " The others wait longest in this %s.", site->routine) : ""),
        .remedy = "Divide the work more evenly, or move serial work such as input and output off "
                  "the busy ranks. If the work is even, look for a slow or shared node.",
        .spot = site ? site->spot : (struct mt_spot){0},
        .share = (balance->most_work_s - balance->mean_work_s) / balance->elapsed_s};
    mt_findings_offer(findings, &finding);
}

static bool moves_data(const struct mt_calls *calls)
{
    return is_routine(calls, "MPI_?(I)@(?([BSR])send|?(M)recv|sendrecv*|bcast|?(all)reduce|"
                             "reduce_scatter*|?(all)gather?(v)|scatter?(v)|alltoall*|?(ex)scan|"
                             "neighbor_*|?(R)@(put|get|accumulate|get_accumulate)|start?(all)|"
                             "fetch_and_op|compare_and_swap)?(_c)");
}

static bool completes_later(const struct mt_calls *calls)
{
    return is_routine(calls, "MPI_@(I*|start*)");
}

struct traffic {
    double calls, bytes, time_s;
    double started, all_started; /* the tiny nonblocking calls, and all of them */
    double waiting_s;            /* in calls that complete them */
    const struct mt_calls *worst;
};

/* The repair is at the sender, so a receive is named only if nothing else is. */
static double weight(const struct mt_calls *calls)
{
    return (double)calls->calls * (is_routine(calls, "MPI_?(I)?(M)recv*") ? 1e-9 : 1);
}

static void add_traffic(struct traffic *tiny, const struct mt_calls *calls)
{
    if (is_routine(calls, "MPI_@(wait|test)*"))
        tiny->waiting_s += calls->time_s;
    if (!moves_data(calls))
        return;
    double count = (double)calls->calls, started = completes_later(calls) ? count : 0;
    tiny->all_started += started;
    if ((double)calls->bytes > TINY_BYTES * count || calls->calls < MANY_CALLS * calls->ranks)
        return;
    tiny->calls += count;
    tiny->bytes += (double)calls->bytes;
    tiny->time_s += calls->time_s;
    tiny->started += started;
    if (!tiny->worst || weight(calls) > weight(tiny->worst))
        tiny->worst = calls;
}

void mt_find_tiny_messages(struct mt_findings *findings, const struct mt_summary *summary)
{
    const struct mt_calls *all =
        summary->sites.count ? summary->sites.items : summary->routines.items;
    size_t count = summary->sites.count ? summary->sites.count : summary->routines.count;
    double total_s = summary->ranks.collecting_s;
    struct traffic tiny = {0};
    for (size_t i = 0; i < count; i++)
        add_traffic(&tiny, &all[i]);
    if (!tiny.worst || !(total_s > 0) || tiny.calls < MANY_PER_SECOND * total_s)
        return;
    double time_s = tiny.time_s + tiny.waiting_s * tiny.started / fmax(tiny.all_started, 1);
    struct mt_finding finding = {
        .kind = "tiny-messages",
        .title = "Many tiny messages",
        .evidence = mt_view_name(
            summary->view,
            "A rank makes %s calls a second that move %s on average, so their time is latency and "
            "not bandwidth. This %s makes %s of the %s calls.",
            mt_count(tiny.calls / total_s).text, mt_bytes(tiny.bytes / tiny.calls).text,
            tiny.worst->routine, mt_count((double)tiny.worst->calls).text,
            mt_count(tiny.calls).text),
        .remedy = "Pack the values for each destination into one message, or describe them with a "
                  "derived datatype. Combine consecutive reductions into one over an array.",
        .spot = tiny.worst->spot,
        .share = time_s / total_s};
    mt_findings_offer(findings, &finding);
}
