/* What is known of each data object. Signal-safe.
 *
 * An object gets a number, and a row in the profile's object table, only once an access to it has
 * been sampled, so the many that nothing hot touches cost neither numbers nor file space. */
#ifndef MT_RUNTIME_OBJECTS_REGISTRY_H
#define MT_RUNTIME_OBJECTS_REGISTRY_H

#include "runtime/objects/weight.h"
#include "runtime/session/loadmap.h"

/* Objects are numbered within the process, below MT_MOST_OBJECTS; 0 is memory that is no object.
 * All blocks from one allocating call path are one object. */
enum { MT_MOST_OBJECTS = 4096 };

/* How many bytes something holds now, and the most that it has held at a time. */
struct mt_holding {
    uint64_t bytes, most_bytes;
};

/* An object's part in the heap; usage.c keeps it. Its figures include estimates for the blocks that
 * were not followed. */
struct mt_object_usage {
    mt_weight blocks;
    uint64_t allocated_bytes;
    uint64_t frees; /* of followed blocks */
    bool estimated; /* some block stood for others */
    /* What it held at the peak with this number. If there has been a later peak, then the object
     * has not changed since that one. */
    uint64_t peak_number, peak_bytes;
    mt_weight peak_blocks;
};

struct mt_object {
    uint64_t identity; /* a hash of the next four */
    enum mt_object_kind kind;
    unsigned traits;                   /* enum mt_heap_trait */
    const char *name;                  /* lives for ever; NULL for most of the heap */
    mt_place places[MT_OBJECT_FRAMES]; /* as in profile/tables/objects.h */
    mt_weight allocations;
    struct mt_holding held;
    /* Element i is shared by all heap objects with the same first i + 1 places; or NULL. */
    struct mt_holding *held_by_prefix[MT_OBJECT_FRAMES];
    struct mt_object_usage usage;
    _Atomic uint32_t number;
};

/* The lasting record with the kind, traits, name and places of `wanted`, or NULL if there are too
 * many. One without places is never refused for that. Call it with mt_objects_lock. */
struct mt_object *mt_object_intern(const struct mt_object *wanted);

/* The object now holds `change` bytes more. Call it with mt_objects_lock. */
void mt_object_resize(struct mt_object *object, int64_t change);

/* The records so far, in order of age. Any thread may read them at any time. */
size_t mt_object_count(void);
const struct mt_object *mt_object_at(size_t index);

/* Its number; 0 for NULL, or if numbers have run out. Call it without the lock. */
uint32_t mt_object_number(struct mt_object *object);

/* The object with this number; NULL for 0. */
const struct mt_object *mt_object_numbered(uint32_t number);

/* A text that is the same for the same object on every rank. */
mt_text mt_object_key(struct mt_profile *profile, const struct mt_object *object);

/* Its places, as the profile's tables hold them. */
void mt_object_export_path(struct mt_profile *profile, const struct mt_object *object,
                           mt_text modules[MT_OBJECT_FRAMES], uint64_t offsets[MT_OBJECT_FRAMES]);

/* Adds the object with this number to the object table, and returns its key; the empty text for 0.
 */
mt_text mt_object_export(struct mt_profile *profile, uint32_t number);

#endif
