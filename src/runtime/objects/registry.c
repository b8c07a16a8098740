#include "runtime/objects/registry.h"

#include "base/format.h"
#include "base/random.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/ranges.h"
#include "runtime/session/module.h"
#include "runtime/session/notes.h"

#include <string.h>

enum { MOST_RECORDS = 16384 };

static struct mt_table records = MT_TABLE_OF(struct mt_object, kind, MOST_RECORDS);
static const struct mt_object *numbered[MT_MOST_OBJECTS];
static _Atomic uint32_t highest_number;
static _Atomic uint64_t refusals;

static uint64_t hash_text(const char *text)
{
    return text ? mt_hash_bytes(text, strlen(text)) : 0;
}

struct mt_object *mt_object_intern(const struct mt_object *wanted)
{
    uint64_t identity = hash_text(wanted->name) + wanted->kind;
    for (size_t i = 0; i < MT_OBJECT_FRAMES; i++)
        identity = mt_hash(identity + wanted->places[i]);
    struct mt_object *object = mt_table_find(&records, &identity);
    if (object)
        return object;
    object = mt_table_get(&records, &identity);
    if (!object) {
        refusals++;
        return NULL;
    }
    object->kind = wanted->kind;
    object->name = wanted->name;
    memcpy(object->places, wanted->places, sizeof object->places);
    return object;
}

void mt_object_resize(struct mt_object *object, int64_t change)
{
    object->bytes += (uint64_t)change;
    object->most_bytes = MT_MAX(object->most_bytes, object->bytes);
}

uint32_t mt_object_number(struct mt_object *object)
{
    if (!object || object->number)
        return object ? object->number : 0;
    if (highest_number == MT_MOST_OBJECTS - 1) {
        refusals++;
        return 0;
    }
    mt_lock(&mt_objects_lock);
    if (!object->number && highest_number < MT_MOST_OBJECTS - 1) {
        numbered[highest_number + 1] = object;
        object->number = ++highest_number;
    }
    mt_unlock(&mt_objects_lock);
    return object->number;
}

/* Modules are numbered differently on each rank, so the key is made from their paths. */
static mt_text key_of(struct mt_profile *profile, const struct mt_object *object)
{
    uint64_t hash = hash_text(object->name) + object->kind;
    for (size_t i = 0; i < MT_OBJECT_FRAMES; i++)
        hash = mt_hash(hash + mt_place_offset(object->places[i])) +
               hash_text(mt_loadmap_path(mt_place_module(object->places[i])));
    char key[24];
    mt_format(key, sizeof key, "%016lx", hash);
    return mt_profile_text(profile, key);
}

mt_text mt_object_export(struct mt_profile *profile, uint32_t number)
{
    if (!number || number > highest_number)
        return 0;
    const struct mt_object *object = numbered[number];
    struct mt_object_row row = {.object = key_of(profile, object),
                                .kind = object->kind,
                                .allocations = object->allocations,
                                .bytes = object->most_bytes};
    if (MT_PROFILE_FIND(profile, object, .object = row.object))
        return row.object;
    row.name = mt_profile_text(profile, object->name ? object->name : "");
    for (size_t i = 0; i < MT_OBJECT_FRAMES; i++) {
        row.modules[i] = mt_place_export(profile, object->places[i]);
        row.offsets[i] = mt_place_offset(object->places[i]);
    }
    mt_profile_add(profile, MT_TABLE_object, &row);
    return row.object;
}

static void collect(struct mt_profile *profile)
{
    mt_note_add(profile, refusals,
                "There were too many data objects; accesses to the later ones have no object.");
}

MT_MODULE(registry) = {.collect = collect};
