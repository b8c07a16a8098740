#include "runtime/session/notes.h"

#include "base/format.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/random.h"
#include "runtime/session/module.h"
#include "runtime/session/state.h"

#include <string.h>

enum { MOST_NOTES = 128 };

struct note {
    uint64_t hash;
    uint64_t times;
    char text[496];
};

static struct mt_table notes = MT_TABLE_OF(struct note, times, MOST_NOTES);
static struct mt_lock lock;
static uint64_t dropped;

static void record(bool loud, const char *format, va_list arguments)
{
    struct note fresh = {0};
    size_t length = mt_format_list(fresh.text, sizeof fresh.text, format, arguments);
    fresh.hash = mt_hash_bytes(fresh.text, length);
    mt_lock(&lock);
    struct note *note = mt_table_get(&notes, &fresh);
    bool first = note ? !note->times : !dropped++;
    if (note) {
        memcpy(note->text, fresh.text, length + 1);
        note->times++;
    }
    mt_unlock(&lock);
    if (first && loud)
        mt_log("%s", fresh.text);
}

#define DEFINE_RECORDER(name, loud)                                                                \
    void name(const char *format, ...)                                                             \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        record(loud, format, arguments);                                                           \
        va_end(arguments);                                                                         \
    }
DEFINE_RECORDER(mt_note, false)
DEFINE_RECORDER(mt_warn, true)
DEFINE_RECORDER(mt_warn_job, mt_session.identity.rank == 0 && !mt_session.is_child)

void mt_note_add(struct mt_profile *profile, uint64_t times, const char *text)
{
    if (!times)
        return;
    mt_text key = mt_profile_text(profile, text);
    MT_PROFILE_ADD(profile, note, .text = key,
                   .ranks = !MT_PROFILE_FIND(profile, note, .text = key),
                   .first_rank = (uint64_t)mt_session.identity.rank, .times = times);
}

static void collect(struct mt_profile *profile)
{
    for (size_t i = 0; i < notes.count; i++) {
        const struct note *note = mt_table_at(&notes, i);
        mt_note_add(profile, note->times, note->text);
    }
    mt_note_add(profile, dropped, "further notes were dropped");
}

MT_MODULE(notes) = {.collect = collect};
