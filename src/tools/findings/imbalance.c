/* Ranks that wait for a late one, because it has more to compute. Waits for a rank that is blocked,
 * in the kernel or without a CPU belong to the findings on those. */
#include "output/text/figures.h"
#include "tools/cli/cli.h"
#include "tools/findings/rules.h"
#include "tools/time/summary.h"
#include "tools/waits/summary.h"

#include <inttypes.h>
#include <math.h>

/* Shorter runs are dominated by start-up and by the scheduler. */
static const double SHORTEST_RUN_S = 0.1;
/* Without a study of the waits, only totals are known, and a smaller difference may be noise. */
static const double WORST_FAIR_BALANCE = 0.85;

static const char *const EVEN_OUT =
    "Divide this work more evenly, or move serial work off the busy ranks. If the work is even, "
    "look for a slow or shared node.";

static const char *title_for_totals(struct mt_view *view, const struct mt_balance *balance)
{
    return balance->awaited_count == 1
               ? mt_view_name(view, "The other ranks wait for rank %" PRIu64,
                              balance->awaited[0].rank)
               : mt_view_name(view, "The other ranks wait for %zu busy ones",
                              balance->awaited_count);
}

static const char *totals_text(struct mt_view *view, const struct mt_balance *balance)
{
    const char *who = mt_view_name(view, "Rank %" PRIu64, balance->awaited[0].rank);
    if (balance->awaited_count > 1)
        who = mt_view_name(view, "%s, the busiest of %zu that stand out,", who,
                           balance->awaited_count);
    return mt_view_name(view, "%s works for %s, and the mean rank for %s: a load balance of %s.",
                        who, mt_seconds(balance->most_work_s).text,
                        mt_seconds(balance->mean_work_s).text,
                        mt_percent(balance->load_balance).text);
}

/* Where ranks wait longest. If that was not studied, it is where their times differ most. */
static const struct mt_calls *waiting_site(const struct mt_summary *summary)
{
    const struct mt_calls *best = NULL;
    double most = 0;
    for (size_t i = 0; i < summary->sites.count; i++) {
        const struct mt_calls *site = &summary->sites.items[i];
        double least_s = site->ranks < summary->ranks.count ? 0 : site->min_s;
        double wait_s = summary->waits ? site->wait_s
                        : mt_routine_is_io(site->routine)
                            ? 0
                            : site->time_s - least_s * (double)site->ranks;
        if (wait_s > most) {
            most = wait_s;
            best = site;
        }
    }
    return best;
}

static void judge_by_totals(struct mt_findings *findings, const struct mt_summary *summary)
{
    const struct mt_balance *balance = &summary->balance;
    struct mt_view *view = summary->view;
    if (!balance->awaited_count || balance->load_balance > WORST_FAIR_BALANCE)
        return;
    const struct mt_calls *site = waiting_site(summary);
    struct mt_finding finding = {
        .kind = "imbalance",
        .title = title_for_totals(view, balance),
        .evidence = mt_view_name(
            view, "%s%s", totals_text(view, balance),
            site ? mt_view_name(view, " The others wait longest in this %s.", site->routine) : ""),
        .remedy = "Divide the work more evenly, or move serial work such as input and output off "
                  "the busy ranks. If the work is even, look for a slow or shared node.",
        .spot = site ? site->spot : (struct mt_spot){0},
        .share = (balance->most_work_s - balance->mean_work_s) / balance->elapsed_s};
    mt_findings_offer(findings, &finding);
}

/* The share of the waits that uneven computing explains. What a late rank does while the others
 * wait need not be what made it late: it may have slept first, and be computing now. So where the
 * critical path's excess over the mean rank accounts for the waits, that decides. */
static double share_of_work(const struct mt_wait_summary *waits)
{
    double caused_s = 0, excess_s = 0;
    for (enum mt_time_part part = 0; part < MT_TIME_PARTS; part++) {
        caused_s += waits->caused_s[part];
        excess_s += part == MT_TIME_MPI ? 0 : fmax(waits->excess_s[part], 0);
    }
    if (!(caused_s > 0))
        return 0;
    double outside = 1 - waits->caused_s[MT_TIME_MPI] / caused_s;
    if (excess_s > waits->mean_wait_s * outside / 2)
        return outside * fmax(waits->excess_s[MT_TIME_COMPUTE], 0) / excess_s;
    return waits->caused_s[MT_TIME_COMPUTE] / caused_s;
}

/* The sums of a function's lines, and the line with the most of each. */
struct suspect {
    const char *function;
    double caused_s, critical_s, excess_s;
    const struct mt_wait_cause *most_caused, *most_excess;
};

static struct mt_table sum_functions(const struct mt_wait_summary *waits)
{
    struct mt_table functions = MT_TABLE_OF(struct suspect, caused_s, 0);
    for (const struct mt_wait_cause *line = waits->causes.items;
         line < waits->causes.items + waits->causes.count; line++) {
        if (line->part != MT_TIME_COMPUTE || !line->spot.function)
            continue;
        struct suspect *sum = mt_checked(mt_table_get(&functions, &line->spot.function));
        sum->caused_s += line->caused_s;
        sum->critical_s += line->critical_s;
        sum->excess_s += line->excess_s;
        sum->most_caused = sum->most_caused ? sum->most_caused : line;
        if (!sum->most_excess || line->excess_s > sum->most_excess->excess_s)
            sum->most_excess = line;
    }
    return functions;
}

/* The function's excess in standard errors. At each of the critical path's instants in it, the mean
 * rank is there to a degree between 0 and 1, whose standard deviation is at most a half. */
static double significance(const struct suspect *function, const struct mt_wait_summary *waits)
{
    return function->function
               ? 2 * function->excess_s / sqrt(function->critical_s * waits->instant_s)
               : 0;
}

/* The line to change, and a sentence on it. That is where the critical path most clearly spends
 * more than the mean rank, if the difference is twice its sampling error and a quarter of the loss.
 * Otherwise it is where the late ranks are while the others wait. */
static const char *name_cause(struct mt_finding *finding, const struct mt_summary *summary,
                              double lost_s)
{
    const struct mt_wait_summary *waits = summary->waits;
    struct mt_table functions = sum_functions(waits);
    struct suspect longer = {0}, meanwhile = {0};
    for (size_t i = 0; i < functions.count; i++) {
        const struct suspect *function = mt_table_at(&functions, i);
        if (function->excess_s > lost_s / 4 &&
            significance(function, waits) > significance(&longer, waits))
            longer = *function;
        meanwhile = function->caused_s > meanwhile.caused_s ? *function : meanwhile;
    }
    mt_table_free(&functions);
    if (longer.most_excess && significance(&longer, waits) > 2) {
        finding->cause = longer.most_excess->spot;
        return mt_view_name(summary->view,
                            " The late rank spends about %s more than the mean in %s.",
                            mt_seconds(longer.excess_s).text, longer.function);
    }
    if (!meanwhile.function)
        return "";
    finding->cause = meanwhile.most_caused->spot;
    return mt_view_name(summary->view, " For %s of that, the late rank is in %s.",
                        mt_percent(fmin(meanwhile.caused_s / waits->wait_s, 1)).text,
                        meanwhile.function);
}

static void judge_by_waits(struct mt_findings *findings, const struct mt_summary *summary)
{
    const struct mt_wait_summary *waits = summary->waits;
    const struct mt_balance *balance = &summary->balance;
    const struct mt_calls *site = waiting_site(summary);
    struct mt_view *view = summary->view;
    double preempted_s = summary->time ? fmax(summary->time->wait_from_preemption_s, 0) : 0;
    /* If all ranks had the mean rank's work at every moment, none would wait. */
    double lost_s =
        fmin(waits->mean_wait_s * share_of_work(waits), waits->mean_wait_s - preempted_s);
    double error_s = waits->error_s / (double)summary->ranks.count +
                     sqrt(fmax(waits->mean_wait_s - lost_s, 0) * waits->instant_s);
    if (!site || lost_s <= error_s)
        return;
    bool steady =
        balance->awaited_count && balance->most_work_s - balance->mean_work_s > lost_s / 2;
    struct mt_finding finding = {
        .kind = "imbalance",
        .title = steady ? title_for_totals(view, balance) : "Ranks wait for each other in turn",
        .remedy = steady ? EVEN_OUT
                         : "Totals are even, so even out each step, or let ranks do other work "
                           "while they wait, as with nonblocking calls or a finer pipeline.",
        .spot = site->spot,
        .share = waits->mean_wait_s / balance->elapsed_s,
        /* Dependencies between ranks can keep up to half of the waits in a real repair. */
        .gain = {lost_s / balance->elapsed_s, (lost_s - error_s) / 2 / balance->elapsed_s,
                 fmin((lost_s + error_s) / balance->elapsed_s, 1)}};
    const char *cause = name_cause(&finding, summary, lost_s);
    finding.evidence =
        mt_view_name(view, "The mean rank waits %s, longest in %s; load balance is %s.%s",
                     mt_seconds(waits->mean_wait_s).text, site->routine,
                     mt_percent(balance->load_balance).text, cause);
    mt_findings_offer(findings, &finding);
}

void mt_find_imbalance(struct mt_findings *findings, const struct mt_summary *summary)
{
    if (!summary->has_balance || summary->balance.elapsed_s < SHORTEST_RUN_S)
        return;
    /* Without ticks, nothing is known of what the late ranks were doing. */
    if (summary->waits && summary->view->total.samples)
        judge_by_waits(findings, summary);
    else
        judge_by_totals(findings, summary);
}
