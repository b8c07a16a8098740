#include "arch/x86_64/inst/dependence.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A value is held in a register, in the flags, or in a place in memory that the loop stores to. */
enum { FLAGS = MT_REGISTERS, FIRST_SLOT, MOST_SLOTS = 31, HOLDERS = FIRST_SLOT + MOST_SLOTS };
/* A value may pass through several registers, one in each trip, before it comes round. */
enum { TRIPS = 6 };

struct slots {
    struct mt_address_form addresses[MOST_SLOTS];
    size_t count;
};

static bool same_registers(const struct mt_address_form *a, const struct mt_address_form *b)
{
    return a->base == b->base && a->index == b->index && a->scale == b->scale;
}

/* The bit of the place that the instruction accesses, if that is one of the slots; or 0. */
static uint64_t slot_bit(const struct slots *slots, const struct mt_instruction *code)
{
    for (size_t i = 0; code->access.pattern == MT_PATTERN_CONSTANT && i < slots->count; i++)
        if (same_registers(&slots->addresses[i], &code->address) &&
            slots->addresses[i].displacement == code->address.displacement)
            return UINT64_C(1) << (FIRST_SLOT + i);
    return 0;
}

static struct slots find_slots(const struct mt_path_instruction *path, size_t count)
{
    struct slots slots = {.count = 0};
    for (size_t i = 0; i < count && slots.count < MOST_SLOTS; i++) {
        const struct mt_instruction *code = path[i].code;
        if (code->access.store && code->access.pattern == MT_PATTERN_CONSTANT &&
            !slot_bit(&slots, code))
            slots.addresses[slots.count++] = code->address;
    }
    return slots;
}

/* Sets of holders, one bit for each. */
struct use {
    uint64_t address, inputs, outputs;
    uint64_t loaded; /* the slot that it loads */
};

static uint64_t register_bit(int name)
{
    return name == MT_NO_REGISTER ? 0 : UINT64_C(1) << name;
}

static struct use use_of(const struct slots *slots, const struct mt_instruction *code)
{
    uint64_t slot = slot_bit(slots, code);
    struct use use = {.address =
                          register_bit(code->address.base) | register_bit(code->address.index),
                      .inputs = code->reads | (uint64_t)code->work.reads_flags << FLAGS,
                      .outputs = code->writes | (uint64_t)code->work.writes_flags << FLAGS |
                                 (code->access.store ? slot : 0),
                      .loaded = code->access.load ? slot : 0};
    if (code->work.kind == MT_WORK_CLEAR)
        use.inputs = 0;
    else if (!mt_accesses_memory(code)) /* a lea computes with its address */
        use.inputs |= use.address;
    return use;
}

static double latest(const double *ready, uint64_t holders)
{
    double time = 0;
    for (; holders; holders &= holders - 1)
        time = fmax(time, ready[__builtin_ctzll(holders)]);
    return time;
}

double mt_carried_chain_s(const struct mt_path_instruction *path, size_t count)
{
    struct slots slots = find_slots(path, count);
    double ready[HOLDERS] = {0}, halfway[HOLDERS] = {0}, longest = 0;
    for (size_t trip = 0; trip < 2 * TRIPS; trip++) {
        if (trip == TRIPS)
            memcpy(halfway, ready, sizeof ready);
        for (const struct mt_path_instruction *at = path; at < path + count; at++) {
            struct use use = use_of(&slots, at->code);
            double start = latest(ready, use.inputs);
            if (at->code->access.load)
                start = fmax(start, latest(ready, use.address | use.loaded) + at->load_s);
            for (uint64_t rest = use.outputs; rest; rest &= rest - 1)
                ready[__builtin_ctzll(rest)] = start + at->work_s;
        }
    }
    for (size_t i = 0; i < HOLDERS; i++)
        longest = fmax(longest, ready[i] - halfway[i]);
    return longest / TRIPS;
}

/* Whether a load takes what a store wrote a few trips earlier, as in a[i] = a[i - 1] + x. */
static bool reloads_stores(const struct mt_path_instruction *path, size_t count)
{
    enum { WIDEST_VECTOR_BYTES = 64 };
    for (const struct mt_path_instruction *store = path; store < path + count; store++)
        for (const struct mt_path_instruction *load = path;
             store->code->access.store && store->stride && load < path + count; load++) {
            int64_t ahead = store->code->address.displacement - load->code->address.displacement;
            /* The compiler may step the registers between the two. */
            for (const struct mt_path_instruction *at = MT_MIN(load, store);
                 at < MT_MAX(load, store); at++)
                if (at->code->writes & (register_bit(store->code->address.base) |
                                        register_bit(store->code->address.index))) {
                    ahead += load < store ? store->stride : -store->stride;
                    break;
                }
            if (load->code->access.load &&
                same_registers(&load->code->address, &store->code->address) &&
                ahead % store->stride == 0 && ahead / store->stride > 0 &&
                llabs(ahead) < WIDEST_VECTOR_BYTES)
                return true;
        }
    return false;
}

/* For each holder: the holders whose values at the start its own value comes from. */
struct origins {
    uint64_t all;
    uint64_t summed; /* those that it comes from through floating-point arithmetic */
    uint64_t mixed;  /* those that it comes from through anything but copies and being added to */
};

static bool only_adds_to(const struct mt_instruction *code, uint64_t holder)
{
    switch (code->work.kind) {
    case MT_WORK_FUSED:
        return holder == register_bit(code->addend);
    case MT_WORK_ADD:
    case MT_WORK_COPY:
        return true;
    default: /* a counter or a pointer */
        return code->operation == MT_MOVE || code->operation == MT_ADD ||
               code->operation == MT_SUBTRACT || code->work.adds_integers;
    }
}

static struct origins follow(struct origins *origins, const struct slots *slots,
                             const struct mt_instruction *code)
{
    struct use use = use_of(slots, code);
    struct origins result = {0};
    for (uint64_t rest = use.inputs | use.loaded; rest; rest &= rest - 1) {
        const struct origins *from = &origins[__builtin_ctzll(rest)];
        result.all |= from->all;
        result.summed |= code->work.flops ? from->all : from->summed;
        result.mixed |= only_adds_to(code, rest & -rest) ? from->mixed : from->all;
    }
    for (uint64_t rest = use.outputs; rest; rest &= rest - 1)
        origins[__builtin_ctzll(rest)] = result;
    return result;
}

enum mt_independence mt_independence_of(const struct mt_path_instruction *path, size_t count)
{
    if (reloads_stores(path, count))
        return MT_TRIPS_DEPEND;
    struct slots slots = find_slots(path, count);
    struct origins origins[HOLDERS];
    for (size_t i = 0; i < HOLDERS; i++)
        origins[i] = (struct origins){.all = UINT64_C(1) << i};
    uint64_t sums = 0;
    for (size_t trip = 0; trip < TRIPS; trip++) {
        for (const struct mt_path_instruction *at = path; at < path + count; at++) {
            /* A sum that is stored in each trip, as in a prefix sum, is needed in order. */
            struct origins result = follow(origins, &slots, at->code);
            if (at->code->access.store && at->code->access.pattern != MT_PATTERN_CONSTANT &&
                result.all & sums)
                return MT_TRIPS_DEPEND;
        }
        for (size_t i = 0; i < HOLDERS; i++) {
            if (origins[i].mixed >> i & 1)
                return MT_TRIPS_DEPEND;
            sums |= origins[i].summed & UINT64_C(1) << i;
        }
    }
    return sums ? MT_TRIPS_REDUCE : MT_TRIPS_INDEPENDENT;
}
