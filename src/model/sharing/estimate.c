/* Windows are spread evenly in time and not over accesses, so each instruction's counts are scaled
 * by the share of its own accesses that was seen. */
#include "model/sharing/estimate.h"

#include "model/sharing/survival.h"

enum { LONGEST_INSTRUCTION = 15 }; /* bytes, on x86-64 */

struct site {
    uint64_t place;
    double accesses, far_accesses; /* in the whole run */
    struct mt_exposure seen;
    double probes, distances;
};

struct estimator {
    const struct mt_tally *tally;
    struct mt_sharing_results *results;
    struct mt_table sites;
    struct site unknown; /* stands for the instructions whose accesses are not known */
};

static struct site *site_of(struct estimator *estimator, uint64_t place)
{
    struct site *site = mt_table_find(&estimator->sites, &place);
    return site ? site : &estimator->unknown;
}

static void gather_sites(struct estimator *estimator, const struct mt_instruction_work *work,
                         size_t work_count)
{
    const struct mt_tally *tally = estimator->tally;
    for (size_t i = 0; i < work_count; i++) {
        struct site *site = mt_table_get(&estimator->sites, &work[i].place);
        if (!site)
            continue;
        site->accesses += work[i].accesses;
        site->far_accesses += work[i].far_accesses;
    }
    for (size_t i = 0; i < tally->exposures.count; i++) {
        const struct mt_exposure *exposure = mt_table_at(&tally->exposures, i);
        site_of(estimator, exposure->place)->seen = *exposure;
    }
    for (size_t i = 0; i < tally->probes.count; i++) {
        const struct mt_fate_count *probes = mt_table_at(&tally->probes, i);
        site_of(estimator, probes->place)->probes += probes->count;
    }
    for (size_t i = 0; i < tally->distances.count; i++) {
        const struct mt_fate_count *distances = mt_table_at(&tally->distances, i);
        site_of(estimator, distances->place)->distances += distances->count;
    }
}

/* Each of these three gives how much of the run one observation of the instruction stands for. */
static double per_stretch_access(const struct site *site)
{
    return site->seen.in_stretches > 0 ? site->accesses / site->seen.in_stretches : 0;
}

static double per_probe(const struct site *site)
{
    return per_stretch_access(site) * site->seen.visits / site->probes;
}

static double per_distance(const struct site *site)
{
    return site->accesses / MT_MAX(site->seen.in_merged, site->distances);
}

/* A trap gives an address within its instruction. This finds where the instruction starts. */
static uint64_t instruction_at(const struct estimator *estimator, uint64_t place)
{
    for (uint64_t start = place; start && place - start < LONGEST_INSTRUCTION; start--)
        if (mt_table_find(&estimator->sites, &start))
            return start;
    return place;
}

static void add_sharing(struct estimator *estimator, const struct mt_parties *parties,
                        double observed, double samples, double invalidations)
{
    struct mt_invalidations found = {*parties, observed, samples, MT_MAX(invalidations, observed)};
    found.parties.victim = instruction_at(estimator, parties->victim);
    found.parties.writer = instruction_at(estimator, parties->writer);
    estimator->results->found(estimator->results->self, &found);
}

static void estimate_clashes(struct estimator *estimator)
{
    for (size_t i = 0; i < estimator->tally->clashes.count; i++) {
        const struct mt_clashes *row = mt_table_at(&estimator->tally->clashes, i);
        if (row->observed == 1 && row->in_step == 0) /* a line may well change hands once */
            continue;
        add_sharing(estimator, &row->parties, row->observed, row->in_step,
                    row->invalidations *
                        per_stretch_access(site_of(estimator, row->parties.victim)));
    }
}

static void solve(struct estimator *estimator, const struct mt_table *outcomes,
                  double (*weight_of)(const struct site *), struct mt_survival_estimate *estimate)
{
    struct mt_survival samples = {0};
    for (size_t i = 0; i < outcomes->count; i++) {
        const struct mt_fate_count *row = mt_table_at(outcomes, i);
        double *weights = row->fate == MT_FATE_GIVEN_UP ? samples.given_up : samples.ended;
        weights[row->bin] += row->count * weight_of(site_of(estimator, row->place));
    }
    mt_survival_solve(&samples, estimate);
}

static void estimate_probes(struct estimator *estimator)
{
    const struct mt_table *probes = &estimator->tally->probes;
    struct mt_survival_estimate estimate;
    solve(estimator, probes, per_probe, &estimate);
    for (size_t i = 0; i < probes->count; i++) {
        const struct mt_fate_count *row = mt_table_at(probes, i);
        if (row->fate == MT_FATE_FOREIGN)
            add_sharing(estimator, &row->parties, row->count, row->count,
                        row->invalidations * per_probe(site_of(estimator, row->place)) *
                            estimate.factors[row->bin]);
    }
}

static void estimate_shared_reuse(struct estimator *estimator)
{
    const struct mt_table *distances = &estimator->tally->distances;
    struct mt_shared_reuse_row sum = {.windows = estimator->tally->merged_windows,
                                      .busy_s = 1e-9 * (double)estimator->tally->busy_ns,
                                      .traced_s = 1e-9 * (double)estimator->tally->traced_ns};
    struct mt_survival_estimate estimate;
    solve(estimator, distances, per_distance, &estimate);
    for (size_t i = 0; i < distances->count; i++) {
        const struct mt_fate_count *row = mt_table_at(distances, i);
        double accesses =
            row->count * per_distance(site_of(estimator, row->place)) * estimate.factors[row->bin];
        if (row->fate != MT_FATE_GIVEN_UP)
            (row->fate == MT_FATE_OWN ? sum.own : sum.foreign)[row->bin / MT_SURVIVAL_STEPS] +=
                accesses;
    }
    sum.at_least[estimate.reach / MT_SURVIVAL_STEPS] += estimate.rest;
    for (size_t i = 0; i < estimator->sites.count; i++) {
        const struct site *site = mt_table_at(&estimator->sites, i);
        sum.accesses += site->accesses;
        if (site->seen.in_merged == 0 && site->distances == 0)
            sum.at_least[0] += site->far_accesses;
    }
    estimator->results->shared_reuse = sum;
}

void mt_sharing_estimate(const struct mt_tally *sum, const struct mt_instruction_work *work,
                         size_t work_count, struct mt_sharing_results *results)
{
    struct estimator estimator = {sum, results, MT_TABLE_OF(struct site, accesses, 0), {0}};
    gather_sites(&estimator, work, work_count);
    estimate_clashes(&estimator);
    estimate_probes(&estimator);
    estimate_shared_reuse(&estimator);
    mt_table_free(&estimator.sites);
}
