/* Profiles with known contents, for the tests of the reports. */
#ifndef MT_TESTS_MADE_UP_H
#define MT_TESTS_MADE_UP_H

#include "profile/profile.h"

#include <math.h>

#define KIB 1024.0
#define MIB (1024 * KIB)

/* A job on a machine with caches of 32 KiB, 1 MiB and 32 MiB. No rank has reported yet. */
static inline void make_up_job(struct mt_profile *profile, uint64_t size)
{
    mt_profile_init(profile);
    MT_PROFILE_ADD(profile, job, .id = mt_profile_text(profile, "4711"), .token = 1, .size = size,
                   .uses_mpi = true, .command = mt_profile_text(profile, "./made-up"));
    for (uint64_t level = 1; level <= 3; level++)
        MT_PROFILE_ADD(profile, cache, .level = level, .bytes = 1024U << 5 * level, .cpus = 1);
}

static inline void make_up_rank(struct mt_profile *profile, uint64_t rank, double seconds)
{
    MT_PROFILE_ADD(profile, rank, .rank = rank, .host = mt_profile_text(profile, "node"),
                   .elapsed_s = seconds, .collecting_s = seconds);
}

/* Calls of a routine, all from one site. */
static inline void make_up_calls(struct mt_profile *profile, uint64_t rank, const char *routine,
                                 uint64_t calls, uint64_t size, double seconds)
{
    mt_text name = mt_profile_text(profile, routine);
    MT_PROFILE_ADD(profile, mpi_call, rank, name, calls, calls * size, seconds);
    MT_PROFILE_ADD(profile, mpi_site, .rank = rank, .routine = name, .offset = 1, .calls = calls,
                   .bytes = calls * size, .time_s = seconds);
}

/* A billion well-sampled accesses. The share `misses` of them reuse a line after `distance` bytes
 * of other lines, and use the share `used` of it. The rest reuse theirs at once. */
static inline struct mt_locality made_up_locality(enum mt_pattern pattern, double misses,
                                                  double distance, double used)
{
    struct mt_locality memory = {.accesses = 1e9, .windows = 100, .fetched_lines = 1e9 * misses};
    memory.reuse[mt_bit_length((uint64_t)distance / MT_LINE_BYTES)] = memory.fetched_lines;
    memory.reuse[0] += memory.accesses - memory.fetched_lines;
    memory.pattern[pattern] = memory.accesses;
    memory.used_bytes = used * MT_LINE_BYTES * memory.fetched_lines;
    return memory;
}

/* One instruction, on the heap object "array". Its binary is not there, so reports take the module
 * for a function and call it "(MODULE)". A sample stands for 10 ms. */
static inline void make_up_loop(struct mt_profile *profile, const char *module, uint64_t samples,
                                int64_t stride, struct mt_locality memory)
{
    mt_text code = mt_profile_text(profile, module), array = mt_profile_text(profile, "array");
    MT_PROFILE_ADD(profile, module, .module = code);
    MT_PROFILE_ADD(profile, object, .object = array, .kind = MT_OBJECT_NAMED, .name = array,
                   .bytes = 64 << 20);
    MT_PROFILE_ADD(profile, memory, .module = code, .offset = 100, .object = array,
                   .locality = memory);
    MT_PROFILE_ADD(profile, stride, code, 100, (uint64_t)stride, memory.accesses);
    /* As on a real CPU, the samples land just after the instruction that stalled. */
    MT_PROFILE_ADD(profile, pc, .module = code, .offset = 104, .samples = samples,
                   .cpu_s = 0.01 * (double)samples);
}

/* The loop in `reuse` comes back `reuses` times to lines that the one in `use` left. */
static inline void make_up_pair(struct mt_profile *profile, const char *use, const char *reuse,
                                double reuses, double distance)
{
    MT_PROFILE_ADD(profile, pair, .use_module = mt_profile_text(profile, use), .use_offset = 100,
                   .reuse_module = mt_profile_text(profile, reuse), .reuse_offset = 100,
                   .object = mt_profile_text(profile, "array"), .reuses = reuses,
                   .log2_distance = reuses * log2(distance / MT_LINE_BYTES));
}

#endif
