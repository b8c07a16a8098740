#include "tools/analyze/footprint.h"

#include "base/random.h"
#include "base/sort.h"
#include "tools/cli/cli.h"

#include <stdlib.h>

enum { FEWEST_MEMBERS = 8 };

/* mt_hash is one to one, so the hash stands for the address. */
struct mt_member {
    uint64_t hash;
    float accesses[MT_PARTS];
};

struct member_list {
    const struct mt_member *at, *end;
};

/* Makes the set the union of two sorted lists. */
static void unite(struct mt_address_set *set, struct member_list a, struct member_list b)
{
    size_t room = MT_MIN((size_t)(a.end - a.at) + (size_t)(b.end - b.at), set->limit), count = 0;
    struct mt_member *members = mt_reallocate(NULL, room, sizeof *members);
    while (a.at < a.end || b.at < b.end) {
        bool from_a = b.at == b.end || (a.at < a.end && a.at->hash <= b.at->hash);
        const struct mt_member *next = from_a ? a.at++ : b.at++;
        if (count && members[count - 1].hash == next->hash) {
            for (size_t part = 0; part < MT_PARTS; part++)
                members[count - 1].accesses[part] += next->accesses[part];
        } else if (set->cutoff && next->hash >= set->cutoff) {
            break;
        } else if (count == set->limit) {
            set->cutoff = next->hash;
        } else {
            members[count++] = *next;
        }
    }
    free(set->members);
    set->members = members;
    set->count = set->sorted = (uint32_t)count;
    set->capacity = (uint32_t)room;
}

static void settle(struct mt_address_set *set)
{
    if (set->sorted == set->count)
        return;
    struct mt_member *first = set->members, *middle = first + set->sorted;
    qsort(middle, set->count - set->sorted, sizeof *middle, mt_compare_integers);
    unite(set, (struct member_list){first, middle},
          (struct member_list){middle, first + set->count});
}

void mt_address_set_add(struct mt_address_set *set, uint64_t address, enum mt_pattern pattern)
{
    struct mt_member member = {.hash = mt_hash(address + MT_GOLDEN_RATIO_64)};
    if (set->cutoff && member.hash >= set->cutoff)
        return;
    member.accesses[pattern - MT_PATTERN_STRIDED] = 1;
    if (set->count == set->capacity) {
        settle(set);
        set->capacity = 2 * set->count + FEWEST_MEMBERS;
        set->members = mt_reallocate(set->members, set->capacity, sizeof member);
    }
    set->members[set->count++] = member;
}

void mt_address_set_absorb(struct mt_address_set *set, struct mt_address_set *other)
{
    settle(set);
    settle(other);
    if (other->cutoff && (!set->cutoff || other->cutoff < set->cutoff))
        set->cutoff = other->cutoff;
    unite(set, (struct member_list){set->members, set->members + set->count},
          (struct member_list){other->members, other->members + other->count});
    mt_address_set_free(other);
}

struct mt_footprint mt_address_set_measure(struct mt_address_set *set)
{
    settle(set);
    double scale = set->cutoff ? 0x1p64 / (double)set->cutoff : 1;
    struct mt_footprint footprint = {.all = scale * set->count, .estimated = set->cutoff != 0};
    for (size_t i = 0; i < set->count; i++) {
        const float *accesses = set->members[i].accesses;
        double all = (double)accesses[0] + accesses[1] + accesses[2];
        for (size_t part = 0; part < MT_PARTS; part++)
            footprint.parts[part] += scale * (accesses[part] / all);
    }
    return footprint;
}

void mt_address_set_free(struct mt_address_set *set)
{
    free(set->members);
    *set = (struct mt_address_set){.limit = set->limit};
}
