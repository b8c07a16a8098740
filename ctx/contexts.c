#include "ctx/contexts.h"

#include "base/fortran.h"
#include "mpi/tally/tally.h"
#include "runtime/session/notes.h"
#include "runtime/session/regions.h"

#include <errno.h>
#include <memtrace.h>
#include <pthread.h>

enum { MOST_LABELS = UINT16_MAX };

struct context {
    uint64_t hash;
    uint64_t starts, units, opened;
    uint64_t threads; /* that are in it */
    char name[MT_LONGEST_NAME + 1];
};

static struct mt_table contexts = MT_TABLE_OF(struct context, starts, MOST_LABELS);
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

uint32_t mt_label_count(void)
{
    return contexts.count;
}

struct mt_ctx_label mt_label(uint32_t number)
{
    const struct context *context = mt_table_at(&contexts, number - 1);
    uint64_t open_units = context->threads ? mt_session_collected_units() - context->opened : 0;
    return (struct mt_ctx_label){context->name, context->starts, context->units + open_units};
}

/* As for regions, white space at the ends does not count: Fortran pads its strings. */
static struct context *context_named(const char *name)
{
    static const char space[] = " \t\r\n";
    name += strspn(name, space);
    size_t length = strlen(name);
    while (length && strchr(space, name[length - 1]))
        length--;
    if (!length)
        length = strlen(name = "(unnamed)");
    uint64_t hash = mt_hash_bytes(name, length);
    struct context *context = mt_table_get(&contexts, &hash);
    if (!context)
        mt_warn("more than %d contexts, or no memory for them; further ones are ignored",
                MOST_LABELS);
    else if (!*context->name)
        memcpy(context->name, name, MT_MIN(length, MT_LONGEST_NAME));
    return context;
}

/* Moves the thread to the named context; with NULL, to none. */
static void move(struct mt_mpi_thread *thread, const char *name)
{
    pthread_mutex_lock(&mutex);
    uint64_t now = mt_session_collected_units();
    struct context *from = thread->label ? mt_table_at(&contexts, thread->label - 1) : NULL;
    struct context *to = name ? context_named(name) : NULL;
    if (from && --from->threads == 0)
        from->units += now - from->opened;
    if (to && to->threads++ == 0)
        to->opened = now;
    if (to)
        to->starts += mt_session.collecting || !mt_session.running;
    thread->label = to ? (uint16_t)(mt_table_index(&contexts, to) + 1) : 0;
    if (thread->core == mt_session.main_thread)
        mt_mpi_main_label = thread->label;
    pthread_mutex_unlock(&mutex);
}

static void move_calling_thread(const char *name)
{
    struct mt_mpi_thread *thread = mt_mpi_thread_of(mt_thread_self());
    if (!thread)
        return;
    int saved = errno;
    mt_thread_enter(thread->core);
    move(thread, name);
    mt_thread_leave(thread->core);
    errno = saved;
}

MT_EXPORT void mpitrace_Context_start(const char *name)
{
    move_calling_thread(name ? name : "");
}

MT_EXPORT void mpitrace_Context_stop(const char *name)
{
    (void)name;
    move_calling_thread(NULL);
}

MT_FORTRAN_LABELLED(mpitrace_context_start, mpitrace_Context_start);
MT_FORTRAN_LABELLED(mpitrace_context_stop, mpitrace_Context_stop);

static void thread_stop(struct mt_thread *thread)
{
    struct mt_mpi_thread *state = thread->slots[MT_SLOT_MPI];
    if (state && state->label)
        move(state, NULL);
}

static void reset(void)
{
    pthread_mutex_lock(&mutex);
    for (size_t i = 0; i < contexts.count; i++) {
        struct context *context = mt_table_at(&contexts, i);
        context->starts = context->threads;
        context->units = 0;
        context->opened = mt_session_collected_units();
    }
    pthread_mutex_unlock(&mutex);
}

MT_MODULE(contexts) = {.reset = reset, .thread_stop = thread_stop};
