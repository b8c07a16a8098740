/* Many tiny messages. */
#include "output/text/figures.h"
#include "tools/findings/rules.h"

#include <fnmatch.h>
#include <math.h>

/* Messages are tiny up to this mean size, and many from this count and rate on each rank. */
enum { TINY_BYTES = 256, MANY_CALLS = 1000, MANY_PER_SECOND = 2000 };

static bool is_routine(const struct mt_calls *calls, const char *pattern)
{
    return fnmatch(pattern, calls->routine, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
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

/* Parts of the ranks' elapsed time. */
struct cost {
    double all_s;
    double transfer_s; /* without the waits for late ranks; all of it if those are unknown */
};

static void add_cost(struct cost *cost, const struct mt_calls *calls)
{
    double waiting = calls->wait_s > 0 ? calls->wait_s / calls->time_s : 0;
    cost->all_s += calls->elapsed_s;
    cost->transfer_s += calls->elapsed_s * (1 - waiting);
}

struct traffic {
    double calls, bytes;
    struct cost cost;
    double started, all_started; /* the tiny nonblocking calls, and all of them */
    struct cost completing;      /* of the calls that complete them */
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
        add_cost(&tiny->completing, calls);
    if (!moves_data(calls))
        return;
    double count = (double)calls->calls, started = completes_later(calls) ? count : 0;
    tiny->all_started += started;
    if ((double)calls->bytes > TINY_BYTES * count || calls->calls < MANY_CALLS * calls->ranks)
        return;
    tiny->calls += count;
    tiny->bytes += (double)calls->bytes;
    add_cost(&tiny->cost, calls);
    tiny->started += started;
    if (!tiny->worst || weight(calls) > weight(tiny->worst))
        tiny->worst = calls;
}

/* Packing leaves the waits for late ranks, and saves the cost of all but one message in each pack.
 * We take packs of 1 KiB, which cost about as much as a tiny message, since all MPIs send them at
 * once, without a handshake. Dependencies may allow only pairs, which is the interval's low end. */
static struct mt_gain gain_of(const struct mt_summary *summary, const struct traffic *tiny,
                              double transfer_s)
{
    enum { PACK_BYTES = 1024 };
    if (!summary->waits && summary->ranks.count > 1)
        return (struct mt_gain){0};
    double share = fmin(transfer_s / summary->ranks.collecting_s, 1);
    return (struct mt_gain){share * (1 - tiny->bytes / tiny->calls / PACK_BYTES), share / 2, share};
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
    double completed = tiny.started / fmax(tiny.all_started, 1);
    double time_s = tiny.cost.all_s + completed * tiny.completing.all_s;
    double transfer_s = tiny.cost.transfer_s + completed * tiny.completing.transfer_s;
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
        .share = time_s / total_s,
        .gain = gain_of(summary, &tiny, transfer_s)};
    mt_findings_offer(findings, &finding);
}
