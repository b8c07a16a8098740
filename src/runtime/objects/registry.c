#include "runtime/objects/registry.h"

#include "base/format.h"
#include "base/random.h"
#include "runtime/objects/ranges.h"
#include "runtime/session/module.h"
#include "runtime/session/notes.h"

#include <string.h>

enum { MOST_RECORDS = 32768, KEPT_FOR_PLACELESS = 64, MOST_PREFIXES = 4 * MOST_RECORDS };

struct path_prefix {
    uint64_t identity;
    struct mt_holding held;
};

static struct mt_table records = MT_TABLE_OF(struct mt_object, kind, MOST_RECORDS);
static struct mt_table prefixes = MT_TABLE_OF(struct path_prefix, held, MOST_PREFIXES);
static const struct mt_object *numbered[MT_MOST_OBJECTS];
static _Atomic uint32_t highest_number;
static _Atomic uint64_t refusals;

static uint64_t hash_text(const char *text)
{
    return text ? mt_hash_bytes(text, strlen(text)) : 0;
}

static void find_prefixes(struct mt_object *object)
{
    uint64_t identity = 0;
    for (size_t i = 0; i < MT_OBJECT_FRAMES && object->places[i]; i++) {
        identity = mt_hash(identity + object->places[i]);
        struct path_prefix *prefix = mt_table_get(&prefixes, &identity);
        object->held_by_prefix[i] = prefix ? &prefix->held : NULL;
    }
}

struct mt_object *mt_object_intern(const struct mt_object *wanted)
{
    uint64_t identity = hash_text(wanted->name) + wanted->kind + ((uint64_t)wanted->traits << 8);
    for (size_t i = 0; i < MT_OBJECT_FRAMES; i++)
        identity = mt_hash(identity + wanted->places[i]);
    struct mt_object *object = mt_table_find(&records, &identity);
    if (object)
        return object;
    if (!wanted->places[0] || records.count + KEPT_FOR_PLACELESS < MOST_RECORDS)
        object = mt_table_get(&records, &identity);
    if (!object) {
        refusals++;
        return NULL;
    }
    object->kind = wanted->kind;
    object->traits = wanted->traits;
    object->name = wanted->name;
    memcpy(object->places, wanted->places, sizeof object->places);
    if (object->kind == MT_OBJECT_HEAP)
        find_prefixes(object);
    return object;
}

static void resize(struct mt_holding *held, int64_t change)
{
    held->bytes += (uint64_t)change;
    held->most_bytes = MT_MAX(held->most_bytes, held->bytes);
}

void mt_object_resize(struct mt_object *object, int64_t change)
{
    resize(&object->held, change);
    for (size_t i = 0; i < MT_OBJECT_FRAMES && object->held_by_prefix[i]; i++)
        resize(object->held_by_prefix[i], change);
}

size_t mt_object_count(void)
{
    return records.count;
}

const struct mt_object *mt_object_at(size_t index)
{
    return mt_table_at(&records, index);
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

const struct mt_object *mt_object_numbered(uint32_t number)
{
    return number <= highest_number ? numbered[number] : NULL;
}

/* Modules are numbered differently on each rank, so the key is made from their paths. */
mt_text mt_object_key(struct mt_profile *profile, const struct mt_object *object)
{
    uint64_t hash = hash_text(object->name) + object->kind + ((uint64_t)object->traits << 8);
    for (size_t i = 0; i < MT_OBJECT_FRAMES; i++)
        hash = mt_hash(hash + mt_place_offset(object->places[i])) +
               hash_text(mt_loadmap_path(mt_place_module(object->places[i])));
    char key[24];
    mt_format(key, sizeof key, "%016lx", hash);
    return mt_profile_text(profile, key);
}

void mt_object_export_path(struct mt_profile *profile, const struct mt_object *object,
                           mt_text modules[MT_OBJECT_FRAMES], uint64_t offsets[MT_OBJECT_FRAMES])
{
    for (size_t i = 0; i < MT_OBJECT_FRAMES; i++) {
        modules[i] = mt_place_export(profile, object->places[i]);
        offsets[i] = mt_place_offset(object->places[i]);
    }
}

mt_text mt_object_export(struct mt_profile *profile, uint32_t number)
{
    const struct mt_object *object = mt_object_numbered(number);
    if (!object)
        return 0;
    struct mt_object_row row = {.object = mt_object_key(profile, object),
                                .kind = object->kind,
                                .allocations = mt_weighted(1, object->allocations),
                                .bytes = object->held.most_bytes,
                                .estimated = object->usage.estimated};
    if (MT_PROFILE_FIND(profile, object, .object = row.object))
        return row.object;
    row.name = mt_profile_text(profile, object->name ? object->name : "");
    mt_object_export_path(profile, object, row.modules, row.offsets);
    for (size_t i = 0; i < MT_OBJECT_FRAMES && object->held_by_prefix[i]; i++)
        row.prefix_bytes[i] = object->held_by_prefix[i]->most_bytes;
    mt_profile_add(profile, MT_TABLE_object, &row);
    return row.object;
}

static void collect(struct mt_profile *profile)
{
    mt_note_add(profile, refusals,
                "There were too many data objects; accesses to the later ones have no object.");
}

MT_MODULE(registry) = {.collect = collect};
