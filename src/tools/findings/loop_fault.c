#include "tools/findings/loop_fault.h"

#include "base/sort.h"
#include "tools/cli/cli.h"
#include "tools/findings/rules.h"
#include "tools/loops/gain.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Ten suspects of this size would make the smallest gain that is reported. */
static const double LEAST_SUSPECT = MT_LEAST_GAIN / 10;
/* The share of a loop's time that a repair must save. Less is within the model's own error. */
static const double LEAST_SPEED_UP = 0.1;
/* What a suspect or a finding needs if few windows saw it, so that one window cannot have made it.
 */
static const double FEWEST_WINDOWS = 0.5, LEAST_TENTATIVE_SHARE = 0.1;

bool mt_is_worth_a_look(const struct mt_summary *summary, const struct mt_loop *loop)
{
    return loop->spot.function && mt_loop_elapsed_share(summary, loop) >= LEAST_SUSPECT;
}

void mt_suspects_add(struct mt_suspects *suspects, const struct mt_suspect *suspect)
{
    bool unseen = suspect->memory.accesses > 0 && suspect->memory.windows < FEWEST_WINDOWS;
    double share = mt_loop_elapsed_share(suspects->summary, suspect->loop);
    if (!(suspect->gain.value >= fmax(LEAST_SUSPECT, LEAST_SPEED_UP * share)) ||
        (suspect->tentative && unseen))
        return;
    suspects->items = mt_reallocate(suspects->items, suspects->count + 1, sizeof *suspect);
    suspects->items[suspects->count++] = *suspect;
}

static int by_gain(const void *left, const void *right)
{
    const struct mt_suspect *a = left, *b = right;
    int order = MT_COMPARE(b->gain.value, a->gain.value);
    return order ? order : MT_COMPARE(a->loop->index, b->loop->index);
}

static void join_faults(struct mt_suspects *suspects, const struct mt_loop_rule *rule)
{
    struct mt_suspect *items = suspects->items;
    for (size_t i = 0; i < suspects->count; i++) {
        items[i].fault = i;
        for (size_t other = 0; other < i; other++) {
            size_t kept = MT_MIN(items[i].fault, items[other].fault);
            size_t gone = MT_MAX(items[i].fault, items[other].fault);
            if (kept == gone || (rule->is_same_fault &&
                                 !rule->is_same_fault(suspects->summary, &items[i], &items[other])))
                continue;
            for (size_t member = 0; member <= i; member++)
                items[member].fault = items[member].fault == gone ? kept : items[member].fault;
        }
    }
}

/* A fault in memcpy or a numerical library is mended where that is called. */
static void name_caller(struct mt_view *view, struct mt_finding *finding)
{
    if (mt_source_line(view, finding->spot.file, finding->spot.line))
        return;
    struct mt_spot caller = mt_outside_caller(view, finding->spot.function);
    if (mt_source_line(view, caller.file, caller.line))
        finding->evidence = mt_view_name(view, "%s It is called from %s.", finding->evidence,
                                         mt_spot_text(view, &caller));
}

static void name_others(const struct mt_suspects *suspects, size_t fault,
                        struct mt_finding *finding)
{
    struct mt_view *view = suspects->summary->view;
    const struct mt_suspect *next = NULL;
    size_t others = 0;
    for (size_t i = fault + 1; i < suspects->count; i++)
        if (suspects->items[i].fault == fault &&
            !mt_same_spot(&suspects->items[i].spot, &finding->spot)) {
            bool better = !next || (next->loop->owner != MT_OWNER_USER &&
                                    suspects->items[i].loop->owner == MT_OWNER_USER);
            next = better ? &suspects->items[i] : next;
            others++;
        }
    if (next)
        finding->evidence = mt_view_name(
            view, "%s The same goes for %s%s.", finding->evidence,
            next->spot.file ? mt_line_text(view, next->spot.file, next->spot.line)
                            : next->spot.function,
            others > 1 ? mt_figure(" and %s", mt_plural(others - 1, "other loop").text).text : "");
}

static void offer_fault(const struct mt_suspects *suspects, size_t fault,
                        const struct mt_loop_rule *rule, struct mt_findings *findings, bool *blamed)
{
    const struct mt_summary *summary = suspects->summary;
    const struct mt_suspect *chief = &suspects->items[fault];
    struct mt_finding finding = {.spot = chief->spot, .object = chief->object};
    bool *involved = mt_allocate(summary->loops->all.count, sizeof *involved), certain = false;
    for (const struct mt_suspect *at = chief; at < suspects->items + suspects->count; at++)
        if (at->fault == fault) {
            finding.gain = mt_gain_sum(finding.gain, at->gain);
            involved[at->loop->index] = involved[(at->partner ? at->partner : at->loop)->index] =
                true;
            certain |= !at->tentative;
        }
    for (size_t i = 0; i < summary->loops->all.count; i++)
        finding.share +=
            involved[i] ? mt_loop_elapsed_share(summary, summary->loops->all.items[i]) : 0;
    finding.tentative = !certain;
    if (finding.gain.value >= MT_LEAST_GAIN &&
        (certain || finding.share >= LEAST_TENTATIVE_SHARE)) {
        rule->describe(summary, chief, &finding);
        name_caller(summary->view, &finding);
        name_others(suspects, fault, &finding);
        mt_findings_offer(findings, &finding);
        for (size_t i = 0; blamed && i < summary->loops->all.count; i++)
            blamed[i] |= involved[i];
    }
    free(involved);
}

void mt_suspects_offer(struct mt_suspects *suspects, const struct mt_loop_rule *rule,
                       struct mt_findings *findings, bool *blamed)
{
    if (suspects->count)
        qsort(suspects->items, suspects->count, sizeof *suspects->items, by_gain);
    join_faults(suspects, rule);
    for (size_t i = 0; i < suspects->count; i++)
        if (suspects->items[i].fault == i)
            offer_fault(suspects, i, rule, findings, blamed);
    free(suspects->items);
}

void mt_suspect_accesses(struct mt_suspect *suspect, const struct mt_loop *loop,
                         const struct mt_entry *object, bool (*fits)(const struct mt_loop_access *),
                         const struct mt_cache_row *cache)
{
    *suspect = (struct mt_suspect){.loop = loop, .object = object, .cache = cache};
    double most_misses = -1, loop_windows = 0;
    for (const struct mt_loop_access *access = loop->accesses.items;
         access < loop->accesses.items + loop->accesses.count; access++) {
        loop_windows += access->memory->windows;
        if (access->object != object || !fits(access))
            continue;
        mt_locality_add(&suspect->memory, access->memory);
        double misses = mt_locality_misses(access->memory, (double)cache->bytes);
        if (misses > most_misses) {
            most_misses = misses;
            suspect->spot = mt_spot_of(access->place);
            suspect->bytes = fabs((double)access->place->stride);
        }
    }
    /* A window in the loop sees all of its instructions, though its count is shared among them. */
    suspect->memory.windows = loop_windows;
    suspect->tentative = mt_locality_accesses(&suspect->memory).too_short;
}

bool mt_is_first_of_object(const struct mt_loop *loop, size_t access)
{
    for (size_t i = 0; i < access; i++)
        if (loop->accesses.items[i].object == loop->accesses.items[access].object)
            return false;
    return true;
}

double mt_loop_data_bytes(const struct mt_loop *loop)
{
    double bytes = 0, misses = 0, unknown_misses = 0;
    for (size_t i = 0; i < loop->accesses.count; i++) {
        const struct mt_loop_access *access = &loop->accesses.items[i];
        bool sized = access->object && access->object->bytes;
        misses += access->misses[0];
        unknown_misses += sized ? 0 : access->misses[0];
        if (sized && access->object->kind != MT_OBJECT_STACK && mt_is_first_of_object(loop, i))
            bytes += (double)access->object->bytes;
        else if (sized && access->object->kind == MT_OBJECT_STACK)
            unknown_misses += access->misses[0];
    }
    return unknown_misses > misses / 2 ? INFINITY : bytes;
}

const struct mt_cache_row *mt_second_cache(const struct mt_summary *summary)
{
    return &summary->caches.levels[summary->caches.count > 1];
}

struct mt_figure mt_suspect_misses_text(const struct mt_suspect *suspect)
{
    double bytes = (double)suspect->cache->bytes;
    return mt_figure(
        "A predicted %s of these accesses miss the %s L%" PRIu64 " cache",
        mt_share(mt_locality_misses(&suspect->memory, bytes), suspect->memory.accesses).text,
        mt_bytes(bytes).text, suspect->cache->level);
}
