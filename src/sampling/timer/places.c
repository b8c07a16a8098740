#include "sampling/timer/places.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/random.h"
#include "runtime/objects/objects.h"
#include "runtime/session/notes.h"
#include "runtime/session/regions.h"

#include <sys/syscall.h>

/* The selection has at least 64 samples for each slice of a long run. */
enum { MOST_PLACES = 8192, SELECTED = 16384 };

struct place {
    struct mt_time_key key;
    uint64_t samples;
    double seconds, saving_s, bytes_s;
};

struct selected {
    struct mt_time_key key;
    uint64_t ns; /* after the epoch */
    double seconds;
};

static struct mt_lock lock; /* for `places` */
static struct mt_table places = MT_TABLE_OF(struct place, samples, MOST_PLACES);
static uint64_t overflows;
static struct selected selection[SELECTED];
static _Atomic uint64_t offered;

static const char *const system_call_names[] = {
#define SYSTEM_CALL(name) [SYS_##name] = #name,
#include "system_calls.def"
};

/* Reservoir sampling: each of the samples so far is equally likely to be in the selection. Threads
 * write without a lock, since a record that two of them mix is only one wrong sample. */
static void offer(const struct mt_time_sample *sample)
{
    uint64_t number = offered++;
    uint64_t slot = number < SELECTED ? number : mt_hash(number) % (number + 1);
    if (slot < SELECTED)
        selection[slot] = (struct selected){
            sample->key, mt_clock_ns() - mt_session.identity.epoch_ns, sample->seconds};
}

void mt_places_add(const struct mt_time_sample *sample)
{
    if (sample->key.kind != MT_SAMPLED_OTHERS_IDLE)
        offer(sample);
    if (sample->key.kind == MT_SAMPLED_USER)
        return;
    mt_lock(&lock);
    struct place *place = mt_table_get(&places, &sample->key);
    overflows += !place;
    if (place) {
        place->samples++;
        place->seconds += sample->seconds;
        place->saving_s += sample->saving_s;
        place->bytes_s += sample->bytes_s;
    }
    mt_unlock(&lock);
}

struct exporter {
    struct mt_profile *profile;
    struct mt_table frames; /* of struct known_frame */
    double system_scale, blocked_scale;
};

struct known_frame {
    uint64_t path, id;
};

static uint64_t frame_of(struct exporter *exporter, mt_path path)
{
    struct known_frame *known = mt_table_get(&exporter->frames, &(uint64_t){path});
    if (known && !known->id)
        known->id = mt_paths_export(exporter->profile, path);
    return known ? known->id : 0;
}

static mt_text call_name(struct mt_profile *profile, int call)
{
    bool known =
        call >= 0 && (size_t)call < MT_LENGTH(system_call_names) && system_call_names[call];
    return known ? mt_profile_text(profile, system_call_names[call]) : 0;
}

static bool is_system(unsigned kind)
{
    return kind >= MT_SAMPLED_SYSTEM_CALL && kind <= MT_SAMPLED_REPEATED_FAULT;
}

static bool is_blocked(unsigned kind)
{
    return kind == MT_SAMPLED_BLOCKED || kind == MT_SAMPLED_AWAITING_THREADS;
}

/* Samples that stand for less than half of the measured time missed something, rather than being
 * unlucky. They are not stretched further, and the rest stays without a place. */
static double scale_to(double measured_s, double sampled_s)
{
    return sampled_s > 0 ? MT_MIN(measured_s / sampled_s, 2) : 1;
}

static void find_scales(struct exporter *exporter, const struct mt_time_spent *measured)
{
    double system_s = 0, blocked_s = 0;
    for (size_t i = 0; i < places.count; i++) {
        const struct place *place = mt_table_at(&places, i);
        system_s += place->key.is_main && is_system(place->key.kind) ? place->seconds : 0;
        blocked_s += place->key.is_main && is_blocked(place->key.kind) ? place->seconds : 0;
    }
    exporter->system_scale = scale_to(measured->system, system_s);
    exporter->blocked_scale = measured->off_cpu > 0 ? 1 : scale_to(measured->blocked, blocked_s);
}

static double scale_of(const struct exporter *exporter, const struct mt_time_key *key)
{
    if (key->is_main && is_system(key->kind))
        return exporter->system_scale;
    return key->is_main && is_blocked(key->kind) ? exporter->blocked_scale : 1;
}

static void export_places(struct exporter *exporter)
{
    struct mt_profile *profile = exporter->profile;
    for (size_t i = 0; i < places.count; i++) {
        const struct place *place = mt_table_at(&places, i);
        const struct mt_time_key *key = &place->key;
        double scale = scale_of(exporter, key);
        MT_PROFILE_ADD(
            profile, time_place, .kind = key->kind, .frame = frame_of(exporter, key->path),
            .context = mt_context_export(profile, key->context),
            .call = call_name(profile, key->call), .object = mt_object_export(profile, key->object),
            .is_main = key->is_main, .samples = place->samples, .seconds = scale * place->seconds,
            .saving_s = place->saving_s, .bytes_s = scale * place->bytes_s);
    }
}

static void export_selection(struct exporter *exporter, uint64_t length_ns)
{
    struct mt_profile *profile = exporter->profile;
    uint64_t all = offered, count = MT_MIN(all, (uint64_t)SELECTED);
    for (size_t i = 0; i < count; i++) {
        struct selected sample = selection[i];
        double scale = scale_of(exporter, &sample.key) * (double)all / (double)count;
        if (sample.seconds > 0)
            MT_PROFILE_ADD(
                profile, time_sample, .length_ns = length_ns, .index = sample.ns / length_ns,
                .kind = sample.key.kind, .frame = frame_of(exporter, sample.key.path),
                .context = mt_context_export(profile, sample.key.context),
                .call = call_name(profile, sample.key.call), .is_main = sample.key.is_main,
                .samples = 1, .seconds = scale * sample.seconds);
    }
}

void mt_places_collect(struct mt_profile *profile, const struct mt_time_spent *measured,
                       uint64_t length_ns)
{
    struct exporter exporter = {.profile = profile,
                                .frames = MT_TABLE_OF(struct known_frame, id, 0)};
    find_scales(&exporter, measured);
    export_places(&exporter);
    export_selection(&exporter, length_ns);
    mt_table_free(&exporter.frames);
    mt_note_add(profile, overflows,
                "the table of system, blocked and idle time was full, so some of it has no place "
                "in the code");
}

static void reset(void)
{
    mt_lock(&lock);
    mt_table_clear(&places);
    overflows = 0;
    offered = 0;
    mt_unlock(&lock);
}

MT_MODULE(places) = {.reset = reset};
