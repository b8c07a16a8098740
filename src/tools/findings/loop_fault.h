/* What the rules about loops share. A rule finds suspects, each in one loop. Suspects that are the
 * same fault are then joined, and offered as one finding with the sum of their gains. */
#ifndef MT_TOOLS_FINDINGS_LOOP_FAULT_H
#define MT_TOOLS_FINDINGS_LOOP_FAULT_H

#include "tools/findings/findings.h"
#include "tools/loops/loops.h"

struct mt_suspect {
    const struct mt_loop *loop;
    const struct mt_loop *partner; /* a second loop that the repair concerns, or NULL */
    struct mt_gain gain;
    struct mt_spot spot;
    const struct mt_entry *object; /* or NULL */
    /* The accesses that met the rule. The evidence quotes these, and no others. */
    struct mt_locality memory;
    const struct mt_cache_row *cache; /* that they miss */
    double bytes;                     /* a stride, or a reuse distance */
    bool reduces;                     /* the loop adds its elements up */
    bool tentative;
    size_t fault; /* the index of the first suspect of its fault */
};

struct mt_suspects {
    const struct mt_summary *summary;
    struct mt_suspect *items;
    size_t count;
};

struct mt_loop_rule {
    /* Whether two suspects are one fault. NULL if all are. */
    bool (*is_same_fault)(const struct mt_summary *, const struct mt_suspect *,
                          const struct mt_suspect *);
    /* Sets the kind, title, evidence and remedy from the suspect with the largest gain. */
    void (*describe)(const struct mt_summary *, const struct mt_suspect *, struct mt_finding *);
};

/* Whether the loop has enough of the time for a rule to look at it. */
bool mt_is_worth_a_look(const struct mt_summary *summary, const struct mt_loop *loop);

/* Keeps a copy, unless its gain is next to nothing or rests on one window's chance. */
void mt_suspects_add(struct mt_suspects *suspects, const struct mt_suspect *suspect);

/* Offers the findings and frees the suspects. If `blamed` is given, it has an item for each loop,
 * and those of the loops in a finding that was kept are set. */
void mt_suspects_offer(struct mt_suspects *suspects, const struct mt_loop_rule *rule,
                       struct mt_findings *findings, bool *blamed);

/* The loop's accesses to `object`, which may be NULL, for which `fits` holds. Sets the suspect's
 * `loop`, `object` and `memory`, and its `spot` to the line that misses `cache` most. */
void mt_suspect_accesses(struct mt_suspect *suspect, const struct mt_loop *loop,
                         const struct mt_entry *object, bool (*fits)(const struct mt_loop_access *),
                         const struct mt_cache_row *cache);

/* Whether no earlier access of the loop is to the same object. */
bool mt_is_first_of_object(const struct mt_loop *loop, size_t access);

/* The sizes of the objects that the loop uses, added up; infinite if it misses in unknown ones. */
double mt_loop_data_bytes(const struct mt_loop *loop);

/* The job's second cache, or its only one. */
const struct mt_cache_row *mt_second_cache(const struct mt_summary *summary);

/* "A predicted 12.5% of these accesses miss the 1 MiB L2 cache" */
struct mt_figure mt_suspect_misses_text(const struct mt_suspect *suspect);

#endif
