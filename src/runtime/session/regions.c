#include "runtime/session/regions.h"

#include "base/clock.h"
#include "base/format.h"
#include "base/fortran.h"
#include "base/lock.h"
#include "base/pages.h"
#include "base/random.h"
#include "runtime/session/notes.h"

#include <errno.h>
#include <memtrace.h>

enum { MOST_OPEN = 256 };

struct region {
    uint64_t hash; /* of the name */
    char name[MT_LONGEST_NAME + 1];
};

struct context {
    uint32_t parent, region;
    uint64_t number;
};

/* One thread's use of one region. Times are in collected units. */
struct use {
    uint64_t hash;
    uint32_t region, depth;
    uint64_t calls, units, opened;
};

struct thread_regions {
    struct mt_table uses, known_contexts;
    unsigned generation, open_count;
    struct use *open[MOST_OPEN];
};

static struct mt_table regions = MT_TABLE_OF(struct region, name, MT_MOST_REGIONS);
static struct mt_table contexts = MT_TABLE_OF(struct context, number, MT_MOST_CONTEXTS);
static struct mt_lock lock;
static uint64_t reset_units;

const char *mt_region_name(uint32_t region)
{
    return ((const struct region *)mt_table_at(&regions, region))->name;
}

uint32_t mt_region_count(void)
{
    return regions.count;
}

uint32_t mt_context_region(uint32_t context)
{
    return ((const struct context *)mt_table_at(&contexts, context - 1))->region;
}

uint32_t mt_context_parent(uint32_t context)
{
    return ((const struct context *)mt_table_at(&contexts, context - 1))->parent;
}

mt_text mt_context_export(struct mt_profile *profile, uint32_t context)
{
    if (!context)
        return 0;
    /* A sum, so that the order of opening does not matter. */
    uint64_t hash = 0;
    for (uint32_t at = context; at; at = mt_context_parent(at))
        hash += ((const struct region *)mt_table_at(&regions, mt_context_region(at)))->hash;
    char key[24];
    mt_format(key, sizeof key, "%016lx", hash);
    mt_text text = mt_profile_text(profile, key);
    for (uint32_t at = context; at; at = mt_context_parent(at))
        MT_PROFILE_ADD(profile, context, .context = text,
                       .region = mt_profile_text(profile, mt_region_name(mt_context_region(at))));
    return text;
}

static uint32_t context_with(struct thread_regions *state, uint32_t parent, uint32_t region)
{
    struct context key = {parent, region, 0}, *known = mt_table_find(&state->known_contexts, &key);
    if (known)
        return (uint32_t)known->number;
    uint32_t number = 0;
    for (uint32_t at = parent; at; at = mt_context_parent(at))
        if (mt_context_region(at) == region)
            number = parent;
    if (!number) {
        mt_lock(&lock);
        const struct context *shared = mt_table_get(&contexts, &key);
        number = shared ? mt_table_index(&contexts, shared) + 1 : parent;
        mt_unlock(&lock);
        if (!shared)
            mt_warn("more than %d combinations of open regions; the samples of further ones count "
                    "only for the outer regions",
                    MT_MOST_CONTEXTS);
    }
    if ((known = mt_table_get(&state->known_contexts, &key)))
        known->number = number;
    return number;
}

static void update_context(struct mt_thread *thread, struct thread_regions *state)
{
    const struct mt_thread *first = mt_session.main_thread;
    uint32_t context = first && first != thread && state->open_count ? first->context : 0;
    for (unsigned i = 0; i < state->open_count; i++)
        context = context_with(state, context, state->open[i]->region);
    thread->context = context;
}

static struct thread_regions *state_of(struct mt_thread *thread)
{
    struct thread_regions *state = mt_thread_slot(thread, MT_SLOT_REGIONS, sizeof *state);
    if (state && !state->uses.row_size) {
        state->uses = (struct mt_table)MT_TABLE_OF(struct use, region, MT_MOST_REGIONS);
        state->known_contexts =
            (struct mt_table)MT_TABLE_OF(struct context, number, MT_MOST_CONTEXTS);
    }
    if (state && state->generation != mt_session.generation) {
        for (size_t i = 0; i < state->uses.count; i++) {
            struct use *use = mt_table_at(&state->uses, i);
            use->units = 0;
            use->calls = use->depth > 0;
        }
        state->generation = mt_session.generation;
    }
    return state;
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80; /* in UTF-8 */
}

/* A name that is too long loses its middle. Its hash keeps it apart from others that differ there.
 */
static void store_name(struct region *region, const char *name, size_t length)
{
    enum { HEAD = 128, TAIL = 96 };
    if (length <= MT_LONGEST_NAME) {
        memcpy(region->name, name, length);
        return;
    }
    int head = HEAD, tail = TAIL;
    while (head && continues_character(name[head]))
        head--;
    while (tail && continues_character(name[length - tail]))
        tail--;
    mt_format(region->name, sizeof region->name, "%.*s...%.*s #%08x", head, name, tail,
              name + length - tail, (uint32_t)region->hash);
}

static struct use *use_of(struct thread_regions *state, const char *name)
{
    name += strspn(name, " \t\r\n");
    size_t length = strlen(name);
    while (length && strchr(" \t\r\n", name[length - 1]))
        length--;
    if (!length)
        length = strlen(name = "(unnamed)");
    uint64_t hash = mt_hash_bytes(name, length);
    struct use *use = mt_table_find(&state->uses, &hash);
    if (use)
        return use;

    mt_lock(&lock);
    struct region *region = mt_table_get(&regions, &hash);
    if (region && !*region->name)
        store_name(region, name, length);
    mt_unlock(&lock);
    use = region ? mt_table_get(&state->uses, &hash) : NULL;
    if (use)
        use->region = mt_table_index(&regions, region);
    else
        mt_warn("more than %d regions, or no memory for them; further ones are ignored",
                MT_MOST_REGIONS);
    return use;
}

static uint64_t open_units(const struct use *use)
{
    uint64_t now = mt_session_collected_units(), since = MT_MAX(use->opened, reset_units);
    return now > since ? now - since : 0;
}

static void open_region(struct mt_thread *thread, struct thread_regions *state, struct use *use)
{
    if (!use->depth && state->open_count == MOST_OPEN) {
        mt_warn("more than %d regions are open at once; further ones are ignored", MOST_OPEN);
        return;
    }
    use->calls += mt_session.collecting || !mt_session.running;
    if (use->depth++)
        return;
    state->open[state->open_count++] = use;
    update_context(thread, state);
    if (mt_session.running)
        MT_NOTIFY(region_begin, (thread, use->region));
    use->opened = mt_session_collected_units();
}

static void close_region(struct mt_thread *thread, struct thread_regions *state, struct use *use)
{
    if (!use->depth) {
        mt_warn("HPM_Stop(\"%s\") has no matching HPM_Start on its thread",
                mt_region_name(use->region));
        return;
    }
    if (--use->depth)
        return;
    use->units += open_units(use);
    if (mt_session.running)
        MT_NOTIFY(region_end, (thread, use->region));
    unsigned kept = 0;
    for (unsigned i = 0; i < state->open_count; i++)
        if (state->open[i] != use)
            state->open[kept++] = state->open[i];
    state->open_count = kept;
    update_context(thread, state);
}

static void apply(void (*action)(struct mt_thread *, struct thread_regions *, struct use *),
                  const char *name)
{
    struct mt_thread *thread = mt_thread_self();
    if (!thread)
        return;
    mt_thread_enter(thread);
    int saved = errno;
    struct thread_regions *state = state_of(thread);
    struct use *use = state ? use_of(state, name ? name : "") : NULL;
    if (use)
        action(thread, state, use);
    errno = saved;
    mt_thread_leave(thread);
}

MT_EXPORT void HPM_Start(const char *name)
{
    apply(open_region, name);
}

MT_EXPORT void HPM_Stop(const char *name)
{
    apply(close_region, name);
}

MT_FORTRAN_LABELLED(hpm_start, HPM_Start);
MT_FORTRAN_LABELLED(hpm_stop, HPM_Stop);

static void warn_left_open(const struct use *use)
{
    mt_warn("region \"%s\" was left open; it is counted up to the end",
            mt_region_name(use->region));
}

static void thread_stop(struct mt_thread *thread)
{
    struct thread_regions *state = thread->slots[MT_SLOT_REGIONS] ? state_of(thread) : NULL;
    while (state && state->open_count) {
        struct use *use = state->open[state->open_count - 1];
        warn_left_open(use);
        use->depth = 1;
        close_region(thread, state, use);
    }
}

static void stop(void)
{
    MT_EACH_THREAD(thread) {
        const struct thread_regions *state = thread->slots[MT_SLOT_REGIONS];
        for (unsigned i = 0; state && !mt_session.restarting && i < state->open_count; i++)
            warn_left_open(state->open[i]);
    }
}

static void reset(void)
{
    reset_units = mt_session_collected_units();
}

/* A rank's time in a region is that of the thread that spent longest there. */
static void collect(struct mt_profile *profile)
{
    struct total {
        uint64_t calls, units;
    } *totals = regions.count ? mt_pages_get(MT_MOST_REGIONS * sizeof *totals) : NULL;
    if (!totals) {
        profile->failed |= regions.count > 0;
        return;
    }
    MT_EACH_THREAD(thread) {
        const struct thread_regions *state = thread->slots[MT_SLOT_REGIONS];
        for (size_t i = 0; state && i < state->uses.count; i++) {
            const struct use *use = mt_table_at(&state->uses, i);
            bool current = state->generation == mt_session.generation;
            uint64_t units = (current ? use->units : 0) + (use->depth ? open_units(use) : 0);
            totals[use->region].calls += current ? use->calls : use->depth > 0;
            totals[use->region].units = MT_MAX(totals[use->region].units, units);
        }
    }
    double unit_s = mt_clock_seconds_per_unit();
    for (uint32_t region = 0; region < regions.count; region++) {
        double seconds = (double)totals[region].units * unit_s;
        if (totals[region].calls || totals[region].units)
            MT_PROFILE_ADD(profile, region,
                           .name = mt_profile_text(profile, mt_region_name(region)), .ranks = 1,
                           .calls = totals[region].calls, .min_s = seconds, .total_s = seconds,
                           .max_s = seconds);
    }
    mt_pages_put(totals, MT_MOST_REGIONS * sizeof *totals);
}

MT_MODULE(regions) = {.stop = stop, .reset = reset, .thread_stop = thread_stop, .collect = collect};
