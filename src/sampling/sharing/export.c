#include "sampling/sharing/export.h"

#include "base/settings.h"
#include "model/sharing/estimate.h"
#include "runtime/objects/registry.h"

/* The load map's number for one of the profile's modules. */
struct module_number {
    mt_text module;
    uint64_t number;
};

static void add_row(void *profile, const struct mt_invalidations *found)
{
    const struct mt_parties *parties = &found->parties;
    MT_PROFILE_ADD(
        profile, sharing, .module = mt_place_export(profile, parties->victim),
        .offset = mt_place_offset(parties->victim),
        .object = mt_object_export(profile, (uint32_t)parties->object),
        .is_false = parties->is_false, .writer_module = mt_place_export(profile, parties->writer),
        .writer_offset = mt_place_offset(parties->writer), .observed = (uint64_t)found->observed,
        .samples = (uint64_t)found->samples, .invalidations = found->invalidations);
}

/* Turns the memory table back into places. A module that no tally has needs no true number, only
 * one that is not another's. */
static void list_work(const struct mt_tally *sum, struct mt_profile *profile,
                      struct mt_buffer *work)
{
    struct mt_table numbers = MT_TABLE_OF(struct module_number, number, 0);
    for (size_t i = 0; i < sum->exposures.count; i++) {
        const struct mt_exposure *exposure = mt_table_at(&sum->exposures, i);
        struct module_number *known =
            mt_table_get(&numbers, &(mt_text){mt_place_export(profile, exposure->place)});
        if (known)
            known->number = mt_place_module(exposure->place);
    }
    MT_EACH_ROW(row, profile, memory) {
        const struct module_number *known = mt_table_find(&numbers, &row->module);
        struct mt_instruction_work part = {
            (known ? known->number : MT_MOST_MODULES + 1UL) << 48 | row->offset,
            row->locality.accesses, mt_locality_misses(&row->locality, MT_LEAST_SHARED_BYTES)};
        mt_buffer_append(work, &part, sizeof part);
    }
    mt_table_free(&numbers);
}

void mt_sharing_export(const struct mt_tally *sum, struct mt_profile *profile)
{
    struct mt_buffer work = {0};
    struct mt_sharing_results results = {.found = add_row, .self = profile};
    list_work(sum, profile, &work);
    mt_sharing_estimate(sum, (const struct mt_instruction_work *)work.bytes,
                        work.size / sizeof(struct mt_instruction_work), &results);
    if (mt_settings.shared_caches)
        mt_profile_add(profile, MT_TABLE_shared_reuse, &results.shared_reuse);
    profile->failed |= work.failed;
    mt_buffer_free(&work);
}
