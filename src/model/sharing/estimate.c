/* From what the windows and probes saw to the whole run. Windows are spread evenly in time, not
 * over accesses, so each instruction's counts are scaled by its own share that was seen. */
#include "base/settings.h"
#include "model/sharing/survival.h"
#include "model/sharing/tally.h"
#include "runtime/objects/objects.h"

enum { LONGEST_INSTRUCTION = 15 };

struct site {
    mt_text module;
    uint64_t offset;
    double accesses, far_accesses; /* in the whole run; far by its own thread's distances */
    struct mt_exposure seen;
    double probes, distances;
};

struct estimator {
    const struct mt_tally *tally;
    struct mt_profile *profile;
    struct mt_table sites;
    struct site unknown; /* stands for those that the memory table lacks */
};

static struct site key_of(struct estimator *estimator, mt_place place)
{
    return (struct site){.module = mt_place_export(estimator->profile, place),
                         .offset = mt_place_offset(place)};
}

static struct site *site_of(struct estimator *estimator, mt_place place)
{
    struct site key = key_of(estimator, place), *site = mt_table_find(&estimator->sites, &key);
    return site ? site : &estimator->unknown;
}

static void gather_sites(struct estimator *estimator)
{
    const struct mt_tally *tally = estimator->tally;
    MT_EACH_ROW(row, estimator->profile, memory) {
        struct site key = {.module = row->module, .offset = row->offset};
        struct site *site = mt_table_get(&estimator->sites, &key);
        if (!site)
            continue;
        site->accesses += row->locality.accesses;
        site->far_accesses += mt_locality_misses(&row->locality, MT_LEAST_SHARED_BYTES);
    }
    for (size_t i = 0; i < tally->exposures.count; i++) {
        const struct mt_exposure *exposure = mt_table_at(&tally->exposures, i);
        site_of(estimator, exposure->place)->seen = *exposure;
    }
    for (size_t i = 0; i < tally->probes.count; i++) {
        const struct mt_outcomes *probes = mt_table_at(&tally->probes, i);
        site_of(estimator, probes->place)->probes += probes->count;
    }
    for (size_t i = 0; i < tally->distances.count; i++) {
        const struct mt_outcomes *distances = mt_table_at(&tally->distances, i);
        site_of(estimator, distances->place)->distances += distances->count;
    }
}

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

/* A trap tells only some byte of its instruction. */
static struct site instruction_at(struct estimator *estimator, mt_place place)
{
    struct site key = key_of(estimator, place), earlier = key;
    for (int back = 0; back < LONGEST_INSTRUCTION; back++, earlier.offset--)
        if (mt_table_find(&estimator->sites, &earlier))
            return earlier;
    return key;
}

static void add_sharing(struct estimator *estimator, const struct mt_parties *parties,
                        double observed, double samples, double invalidations)
{
    struct site victim = instruction_at(estimator, parties->victim);
    struct site writer = instruction_at(estimator, parties->writer);
    MT_PROFILE_ADD(estimator->profile, sharing, .module = victim.module, .offset = victim.offset,
                   .object = mt_object_export(estimator->profile, (uint32_t)parties->object),
                   .is_false = parties->is_false, .writer_module = writer.module,
                   .writer_offset = writer.offset, .observed = (uint64_t)observed,
                   .samples = (uint64_t)samples, .invalidations = MT_MAX(invalidations, observed));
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
        const struct mt_outcomes *row = mt_table_at(outcomes, i);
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
        const struct mt_outcomes *row = mt_table_at(probes, i);
        if (row->fate == MT_FATE_FOREIGN)
            add_sharing(estimator, &row->parties, row->count, row->count,
                        row->count * per_probe(site_of(estimator, row->place)) *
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
        const struct mt_outcomes *row = mt_table_at(distances, i);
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
    mt_profile_add(estimator->profile, MT_TABLE_shared_reuse, &sum);
}

void mt_tally_estimate(const struct mt_tally *sum, struct mt_profile *profile)
{
    struct estimator estimator = {sum, profile, MT_TABLE_OF(struct site, accesses, 0), {0}};
    gather_sites(&estimator);
    estimate_clashes(&estimator);
    estimate_probes(&estimator);
    if (mt_settings.shared_caches)
        estimate_shared_reuse(&estimator);
    mt_table_free(&estimator.sites);
}
