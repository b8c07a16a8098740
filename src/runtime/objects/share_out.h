/* Gives objects to the rows of a profile that have none, from what each instruction was seen to
 * use. Pure. */
#ifndef MT_RUNTIME_OBJECTS_SHARE_OUT_H
#define MT_RUNTIME_OBJECTS_SHARE_OUT_H

#include "profile/profile.h"

/* Of the accesses of one instruction that have no object, the share that belongs to `object`. */
struct mt_object_share {
    mt_text module;
    uint64_t offset;
    mt_text object;
    double share;
};

/* Divides each row whose object is empty among the objects of its instruction, in every table that
 * is keyed by both. What the shares leave stays without an object, and no column's sum changes. It
 * sorts `shares`. */
void mt_share_out(struct mt_profile *profile, struct mt_object_share *shares, size_t count);

#endif
