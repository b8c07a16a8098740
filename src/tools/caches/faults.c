/* The model of a loop's time (loops/demand.h) knows neither conflict misses nor TLB misses. So the
 * time that a loop takes beyond that model is what they can have cost. A finding is credited with
 * as much of that time as its misses can explain, at the machine's price for each. */
#include "tools/caches/faults.h"

#include "tools/cli/cli.h"
#include "tools/findings/rules.h"
#include "tools/loops/demand.h"
#include "tools/loops/gain.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Walking through memory in order misses the TLB in up to 1 access of 64, and a set in none. A
 * fault needs twice that, of the accesses of the loop's moving operands. */
static const double LEAST_MISS_RATIO = 1.0 / 32;
static const double PAGE_BYTES = 4096;
enum { MOST_NAMED = 3, WALK_LOADS = 3 };

/* The misses of one kind in a loop, and what they would cost if they overlapped as far as the
 * machine allows, and if none did. */
struct miss_tally {
    double misses, overlapped_s, serial_s;
    const struct mt_loop_access *worst;
    double worst_misses;
    double moving;                                  /* accesses of operands that move */
    double in_turn;                                 /* misses that cannot overlap */
    struct mt_locality memory;                      /* of the accesses that have any such misses */
    const struct mt_entry *objects[MOST_NAMED + 1]; /* theirs, as far as there is room */
    size_t object_count;
};

static void add_misses(struct miss_tally *tally, const struct mt_loop_access *access, double misses)
{
    const struct mt_locality *memory = access->memory;
    tally->moving += memory->accesses - memory->pattern[MT_PATTERN_CONSTANT];
    if (!(misses > LEAST_MISS_RATIO * memory->accesses))
        return;
    tally->misses += misses;
    tally->in_turn += access->irregular ? misses : 0;
    mt_locality_add(&tally->memory, memory);
    if (misses > tally->worst_misses) {
        tally->worst = access;
        tally->worst_misses = misses;
    }
    size_t i = 0;
    while (i < tally->object_count && tally->objects[i] != access->object)
        i++;
    if (i == tally->object_count && i <= MOST_NAMED && access->object &&
        access->object->kind != MT_OBJECT_STACK)
        tally->objects[tally->object_count++] = access->object;
}

static bool is_fault(const struct miss_tally *tally)
{
    return tally->worst && tally->misses >= LEAST_MISS_RATIO * tally->moving;
}

static struct mt_gain gain_of(const struct mt_summary *summary, const struct mt_loop *loop,
                              const struct miss_tally *tally)
{
    /* Of the misses that may overlap, we take the middle. */
    double serial = tally->in_turn / tally->misses;
    double likely_s =
        serial * tally->serial_s + (1 - serial) * sqrt(tally->overlapped_s * tally->serial_s);
    if (summary->loops->exact) { /* its times are the model's, so the misses come on top */
        double all_s = summary->loops->seconds;
        return (struct mt_gain){likely_s / (all_s + likely_s),
                                tally->overlapped_s / (all_s + tally->overlapped_s) / 2,
                                tally->serial_s / (all_s + tally->serial_s)};
    }
    if (!(loop->seconds > 0))
        return (struct mt_gain){0};
    double unexplained_s = fmax(loop->seconds - mt_demand_s(&loop->demand), 0);
    double most_s = fmax(loop->seconds - mt_demand_core_s(&loop->demand), unexplained_s);
    double share = mt_loop_elapsed_share(summary, loop), per_second = share / loop->seconds;
    /* A count of n ticks has a standard error of its square root, less if they are most of all. */
    double error = 2 * sqrt((1 - share) / fmax((double)loop->samples, 1));
    return (struct mt_gain){per_second * fmin(unexplained_s, likely_s),
                            per_second * fmin(unexplained_s / 2, tally->overlapped_s) *
                                fmax(1 - error, 0),
                            fmin(per_second * fmin(most_s, 2 * tally->serial_s) * (1 + error), 1)};
}

static struct mt_finding finding_of(const struct mt_summary *summary, const struct mt_loop *loop,
                                    const struct miss_tally *tally)
{
    return (struct mt_finding){.spot = mt_spot_of(tally->worst->place),
                               .object = tally->worst->object,
                               .share = mt_loop_elapsed_share(summary, loop),
                               .gain = gain_of(summary, loop, tally),
                               .tentative = mt_locality_accesses(&tally->memory).too_short};
}

/* The finding of that kind at one of the loop's accesses, or NULL. */
static struct mt_finding *finding_in(const struct mt_findings *findings, const struct mt_loop *loop,
                                     const char *kind)
{
    for (struct mt_finding *finding = findings->items; finding < findings->items + findings->count;
         finding++)
        for (size_t i = 0; i < loop->accesses.count && strcmp(finding->kind, kind) == 0; i++) {
            struct mt_spot spot = mt_spot_of(loop->accesses.items[i].place);
            if (mt_same_spot(&spot, &finding->spot))
                return finding;
        }
    return NULL;
}

static const char *objects_text(struct mt_view *view, const struct miss_tally *tally)
{
    if (tally->object_count < 2)
        return tally->object_count ? mt_object_text(view, tally->objects[0]) : "its data";
    const char *text = mt_view_name(view, "the arrays %s", tally->objects[0]->name);
    for (size_t i = 1; i < tally->object_count; i++)
        text = mt_view_name(view, "%s%s%s", text, i + 1 < tally->object_count ? ", " : " and ",
                            i < MOST_NAMED ? tally->objects[i]->name : "others");
    return text;
}

/* The usual gap in bytes between the cache lines that collide in the loop; 0 if none was seen. */
static double collision_gap(const struct mt_summary *summary, const struct mt_loop *loop)
{
    double gap = 0, lead = 0; /* a weighted majority vote */
    MT_EACH_ROW(row, summary->profile, collision) {
        if (mt_loop_at(summary->loops, mt_view_place(summary->view, row->module, row->offset)) !=
            loop)
            continue;
        lead += (double)row->bytes == gap ? row->conflicts : -row->conflicts;
        gap = lead < 0 ? (double)row->bytes : gap;
        lead = fabs(lead);
    }
    return gap;
}

static const char *conflict_remedy(struct mt_view *view, const struct miss_tally *tally, double gap)
{
    const struct mt_entry *object = tally->worst->object;
    double stride = fabs((double)tally->worst->place->stride);
    double block_bytes = object ? (double)object->bytes / fmax((double)object->allocations, 1) : 0;
    /* Rows collide with each other if they are a multiple of some large power of two long. */
    double row = stride >= 2 * MT_LINE_BYTES && fmod(stride, 2 * MT_LINE_BYTES) == 0 ? stride
                 : gap < block_bytes                                                 ? gap
                                                                                     : 0;
    /* Arrays that collide with each other are parted more easily than their rows are padded. */
    if (row > 0 && (tally->object_count < 2 || (gap > 0 && gap < block_bytes)))
        return mt_view_name(
            view,
            "Pad the rows (the leading dimension, or the stride) by one cache line: from %.0f "
            "bytes to %.0f, which is 8 more doubles or 16 more floats.",
            row, row + MT_LINE_BYTES);
    return "Start each array, or each block, 64 bytes further into its page than the one before; "
           "or split the loop so that it uses fewer of them at once.";
}

/* A loop's conflict misses in the first `levels` caches. */
struct conflicts {
    struct miss_tally tally;
    const struct mt_cache_sets_row *dearest; /* the cache in which they cost most */
    double misses;                           /* in that cache */
};

static struct conflicts conflicts_of(const struct mt_summary *summary, const struct mt_loop *loop,
                                     size_t levels)
{
    const struct mt_machine *machine = &summary->loops->machine;
    const struct mt_cache_sets_row *caches[MT_SET_LEVELS] = {0};
    struct miss_tally tally = {0};
    double costs_s[MT_SET_LEVELS] = {0}, misses[MT_SET_LEVELS] = {0};
    levels = MT_MIN(levels, machine->level_count - 1);
    for (size_t level = 0; level < levels; level++)
        caches[level] = MT_PROFILE_FIND(summary->profile, cache_sets, .level = level + 1);
    for (size_t i = 0; i < loop->accesses.count; i++) {
        const struct mt_locality *memory = loop->accesses.items[i].memory;
        double most = 0;
        for (size_t level = 0; level < levels && caches[level]; level++) {
            double excess = fmax(memory->real.conflicts[level] -
                                     mt_random_conflicts(memory, (double)caches[level]->bytes,
                                                         (double)caches[level]->ways),
                                 0);
            const struct mt_memory_level *here = &machine->levels[level], *next = here + 1;
            misses[level] += excess;
            costs_s[level] += excess * fmax(next->latency_s - here->latency_s, next->random_s);
            tally.overlapped_s += excess * next->random_s;
            most = fmax(most, excess);
        }
        add_misses(&tally, &loop->accesses.items[i], most);
    }
    tally.serial_s = costs_s[0] + costs_s[1];
    tally.in_turn = tally.misses; /* since each needs a place in the set that the last is filling */
    size_t level = costs_s[1] > costs_s[0];
    return (struct conflicts){tally, caches[level], misses[level]};
}

/* A better order of loops ends the conflicts too, so their cost is part of what it gains. That does
 * not hold in a transposition, where the order only decides which array has the stride. */
static void credit_stride(struct mt_finding *stride, const struct mt_summary *summary,
                          const struct mt_loop *loop)
{
    static const double NEARLY_ALL = 0.75;
    struct miss_tally tally = conflicts_of(summary, loop, MT_SET_LEVELS).tally;
    if (!is_fault(&tally) || tally.memory.accesses < NEARLY_ALL * tally.moving)
        return;
    struct mt_gain gain = gain_of(summary, loop, &tally);
    if (gain.value > stride->gain.value)
        stride->gain = gain;
}

static void find_conflicts(struct mt_findings *findings, const struct mt_summary *summary,
                           const struct mt_loop *loop)
{
    struct mt_finding *stride = finding_in(findings, loop, "stride");
    if (stride)
        credit_stride(stride, summary, loop);
    /* The second level's conflicts are misses of the first, which a better order of loops removes.
     */
    struct conflicts found = conflicts_of(
        summary, loop, stride || finding_in(findings, loop, "tile") ? 1 : MT_SET_LEVELS);
    const struct miss_tally *tally = &found.tally;
    if (!is_fault(tally))
        return;
    struct mt_view *view = summary->view;
    struct mt_finding finding = finding_of(summary, loop, tally);
    finding.kind = "conflict";
    finding.title = "Addresses collide in the cache";
    finding.evidence = mt_view_name(
        view,
        "%s of the loop's accesses to %s miss the L%" PRIu64
        " cache although they would fit: they fall into the same few sets, of %" PRIu64
        " cache lines each.",
        mt_share(fmin(found.misses, tally->memory.accesses), tally->memory.accesses).text,
        objects_text(view, tally), found.dearest->level, found.dearest->ways);
    finding.remedy = conflict_remedy(view, tally, collision_gap(summary, loop));
    mt_findings_offer(findings, &finding);
}

static const char *huge_page_remedy(const char *policy, bool has_them)
{
    if (has_them)
        return "The data is on huge pages already. Visit it in address order, or reserve 1 GiB "
               "pages (hugetlbfs).";
    if (strcmp(policy, "madvise") == 0)
        return "Use huge pages, which this machine gives on request: set "
               "GLIBC_TUNABLES=glibc.malloc.hugetlb=1 (glibc 2.35), or call madvise(MADV_HUGEPAGE) "
               "on the array.";
    if (strcmp(policy, "always") == 0)
        return "Use huge pages. This machine has them on, but the data got none: allocate it as "
               "one block aligned to 2 MiB, and look for fragmented memory.";
    if (strcmp(policy, "disabled") == 0)
        return "Use huge pages. The process, or what launched it, has switched them off with "
               "prctl(PR_SET_THP_DISABLE): remove that.";
    return "Use huge pages, which are off on this machine: ask for "
           "/sys/kernel/mm/transparent_hugepage/enabled to be set to madvise or always.";
}

static void drop_finding(struct mt_findings *findings, struct mt_finding *finding)
{
    if (finding)
        *finding = findings->items[--findings->count];
}

static void find_tlb_misses(struct mt_findings *findings, const struct mt_summary *summary,
                            const struct mt_loop *loop, const struct mt_tlb_row *tlb)
{
    const struct mt_machine *machine = &summary->loops->machine;
    struct miss_tally tally = {0};
    for (size_t i = 0; i < loop->accesses.count; i++)
        add_misses(&tally, &loop->accesses.items[i],
                   loop->accesses.items[i].memory->real.tlb_misses);
    /* Where a long stride misses the TLB, the better order of loops is the cure for that too. */
    if (!is_fault(&tally) || finding_in(findings, loop, "stride"))
        return;
    /* A miss walks the page tables. The machine's price is for a walk whose entries are in the
     * caches. The more of a loop's accesses miss, the less that holds, until each of the walk's
     * loads below the top goes to memory. Walks overlap as loads from the last cache do. */
    const struct mt_memory_level *memory = &machine->levels[machine->level_count - 1],
                                 *last = memory - 1;
    double dearest_s = fmax(WALK_LOADS * memory->latency_s, machine->tlb_miss_s);
    double ratio = fmin(tally.misses / tally.moving, 1);
    tally.serial_s =
        tally.misses * (machine->tlb_miss_s + ratio * (dearest_s - machine->tlb_miss_s));
    tally.overlapped_s =
        tally.misses * machine->tlb_miss_s * fmin(last->random_s / last->latency_s, 1);
    double reach = (double)tlb->entries * PAGE_BYTES;
    bool packs = mt_locality_misses(&tally.memory, reach) < tally.misses / 2;
    struct mt_view *view = summary->view;
    struct mt_finding finding = finding_of(summary, loop, &tally);
    finding.kind = "tlb";
    finding.title = "Data is spread over too many pages";
    finding.evidence = mt_view_name(
        view,
        "%s of the loop's accesses to %s miss the TLB, which holds %" PRIu64
        " pages. The cache lines that it uses %s.",
        mt_share(tally.misses, tally.memory.accesses).text, objects_text(view, &tally),
        tlb->entries, packs ? "would fit in those" : "are too many for packing to help");
    finding.remedy =
        packs ? "Pack what the loop uses: allocate it from one pool, or move the fields that it "
                "needs into an array of their own. Huge pages would also help."
              : huge_page_remedy(mt_profile_string(summary->profile, tlb->huge_pages),
                                 tally.memory.real.on_huge_pages > tally.memory.accesses / 2);
    /* Scattered data is then one fault, with one repair. */
    if (packs && finding.gain.value >= MT_LEAST_GAIN)
        drop_finding(findings, finding_in(findings, loop, "gather"));
    mt_findings_offer(findings, &finding);
}

void mt_find_cache_faults(struct mt_findings *findings, const struct mt_summary *summary)
{
    for (size_t i = 0; i < summary->loops->all.count && MT_ROW_COUNT(summary->profile, tlb); i++) {
        const struct mt_loop *loop = summary->loops->all.items[i];
        if (!summary->loops->exact && mt_loop_elapsed_share(summary, loop) < MT_LEAST_GAIN)
            continue;
        find_conflicts(findings, summary, loop);
        find_tlb_misses(findings, summary, loop, MT_ROWS(summary->profile, tlb));
    }
}
