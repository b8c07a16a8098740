/* The program counter samples of the `pc` table. */
#include "runtime/session/notes.h"
#include "runtime/session/regions.h"

enum { MOST_PLACES = 16384 };

struct hit {
    mt_place place;
    uint64_t context;
    uint64_t samples, cpu_ns;
};

struct hits {
    struct mt_table table;
    unsigned generation;
    struct hit unplaced; /* those that found the table full */
};

static void pc_sample(struct mt_thread *thread, uintptr_t pc, uint64_t cpu_ns)
{
    struct hits *hits = mt_thread_slot(thread, MT_SLOT_PC, sizeof *hits);
    if (!hits)
        return;
    if (!hits->table.row_size)
        hits->table = (struct mt_table)MT_TABLE_OF(struct hit, samples, MOST_PLACES);
    if (hits->generation != mt_session.generation) {
        mt_table_clear(&hits->table);
        hits->unplaced = (struct hit){0};
        hits->generation = mt_session.generation;
    }
    struct hit key = {.place = mt_loadmap_place(pc), .context = mt_thread_context(thread)};
    struct hit *hit = mt_table_get(&hits->table, &key);
    hit = hit ? hit : &hits->unplaced;
    hit->samples++;
    hit->cpu_ns += cpu_ns;
}

static void add_row(struct mt_profile *profile, const struct hit *hit)
{
    if (hit->samples)
        MT_PROFILE_ADD(profile, pc, .module = mt_place_export(profile, hit->place),
                       .offset = mt_place_offset(hit->place),
                       .context = mt_context_export(profile, (uint32_t)hit->context),
                       .samples = hit->samples, .cpu_s = 1e-9 * (double)hit->cpu_ns);
}

static void collect(struct mt_profile *profile)
{
    uint64_t unplaced = 0;
    MT_EACH_THREAD(thread) {
        const struct hits *hits = thread->slots[MT_SLOT_PC];
        if (!hits || hits->generation != mt_session.generation)
            continue;
        for (size_t i = 0; i < hits->table.count; i++)
            add_row(profile, mt_table_at(&hits->table, i));
        add_row(profile, &hits->unplaced);
        unplaced += hits->unplaced.samples;
    }
    mt_note_add(profile, unplaced,
                "a thread's table of sampled instructions was full, so PC samples at further ones "
                "have no place in the code");
}

MT_MODULE(pc) = {.pc_sample = pc_sample, .collect = collect};
