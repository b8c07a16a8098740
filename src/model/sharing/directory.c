#include "model/sharing/directory.h"

#include "base/random.h"

/* A cache line is hot if a stretch uses it this often. For a second afterwards, it keeps its entry
 * of the directory against any line that is not hot. */
enum { HOT_ACCESSES = 32, HOT_NS = 1000000000 };

/* A stretch with more than a few lines posts its hot lines and one in 8 of the others. Which ones
 * changes every 16 ms, and is the same for all threads. */
enum { FEW_LINES = 256, SAMPLE_BITS = 3, SAMPLE_NS = 16000000 };

static uint64_t hash_of(const struct mt_visit *visit)
{
    return (visit->address >> MT_LINE_BITS) * MT_GOLDEN_RATIO_64;
}

uint32_t mt_posting_weight(const struct mt_stretch *stretch, const struct mt_visit *visit,
                           uint64_t time_ns)
{
    if (visit->accesses >= HOT_ACCESSES || stretch->count <= FEW_LINES)
        return 1;
    uint64_t turn = time_ns / SAMPLE_NS % (1 << SAMPLE_BITS);
    return hash_of(visit) >> (64 - SAMPLE_BITS) == turn ? 1 << SAMPLE_BITS : 0;
}

static uint64_t time_between(const struct mt_posting *a, const struct mt_posting *b)
{
    return MT_MAX(a->time_ns, b->time_ns) - MT_MIN(a->time_ns, b->time_ns);
}

static bool are_abreast(const struct mt_posting *earlier, const struct mt_posting *posting)
{
    return earlier->visit.accesses && earlier->thread != posting->thread &&
           time_between(earlier, posting) < MT_ABREAST_NS;
}

/* Where the two visits overlap, each with its accesses spread evenly, an invalidation takes one of
 * the writer's stores and one of the victim's accesses. */
static double in_step(const struct mt_visit *victim, const struct mt_visit *writer)
{
    int overlap = MT_MIN(victim->last, writer->last) - MT_MAX(victim->first, writer->first) + 1;
    double uses = victim->accesses / (victim->last - victim->first + 1.0);
    double stores = writer->stores / (writer->last - writer->first + 1.0);
    return overlap * MT_MIN(uses, stores);
}

static struct mt_clash clash(const struct mt_posting *victim, const struct mt_posting *writer,
                             double invalidations)
{
    return (struct mt_clash){victim->visit.place, writer->visit.store_place,
                             !(victim->visit.touched & writer->visit.written),
                             invalidations * MT_MAX(victim->weight, writer->weight)};
}

static bool claim(struct mt_directory_line *line, const struct mt_posting *posting)
{
    const struct mt_visit *resident = &line->last.visit;
    if (mt_same_line(resident->address, posting->visit.address))
        return true;
    if (resident->accesses >= HOT_ACCESSES && posting->visit.accesses < HOT_ACCESSES &&
        time_between(&line->last, posting) < HOT_NS)
        return false;
    line->waiting = 0;
    line->users = line->holders = 0;
    line->last = line->writer = (struct mt_posting){0};
    return true;
}

static struct mt_meeting meet(struct mt_directory_line *line, const struct mt_posting *posting)
{
    const struct mt_visit *visit = &posting->visit, *writer = &line->writer.visit;
    uint64_t self = UINT64_C(1) << posting->thread % 64;
    struct mt_meeting meeting = {.abreast = are_abreast(&line->writer, posting)};
    if (meeting.abreast)
        meeting.clashes[meeting.count++] =
            clash(posting, &line->writer, MT_MAX(in_step(visit, writer), 1));
    else if (line->users & self && !(line->holders & self))
        meeting.clashes[meeting.count++] = clash(posting, &line->writer, 0);

    /* Threads that ran beside this one but posted earlier could not know of its stores, so it
     * counts their invalidations for them. Only the latest of their visits is kept, and stands for
     * all. */
    if (!are_abreast(&line->last, posting))
        line->waiting = 0;
    double inflicted = line->waiting ? in_step(&line->last.visit, visit) : 0;
    if (inflicted > 1) {
        meeting.clashes[meeting.count++] =
            clash(&line->last, posting, line->waiting * (inflicted - 1));
        line->waiting = 0;
    }
    line->waiting = meeting.abreast ? 0 : line->waiting + 1;

    line->users |= self;
    line->holders = visit->stores ? self : line->holders | self;
    line->last = *posting;
    if (visit->stores)
        line->writer = *posting;
    return meeting;
}

struct mt_meeting mt_directory_post(struct mt_directory *directory,
                                    const struct mt_posting *posting)
{
    struct mt_directory_line *line =
        &directory->lines[hash_of(&posting->visit) >> (64 - MT_DIRECTORY_BITS)];
    struct mt_meeting meeting = {0};
    /* The entry's holder may have been descheduled, so the visit is dropped in place of waiting. */
    if (atomic_exchange_explicit(&line->busy, true, memory_order_acquire))
        return meeting;
    if (claim(line, posting))
        meeting = meet(line, posting);
    atomic_store_explicit(&line->busy, false, memory_order_release);
    return meeting;
}
