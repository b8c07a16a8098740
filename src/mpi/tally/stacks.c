#include "mpi/tally/stacks.h"

#include "base/settings.h"
#include "mpi/tally/observer.h"
#include "mpi/tally/tally.h"
#include "runtime/session/notes.h"
#include "runtime/unwind/own_path.h"

#include <pthread.h>

struct stack {
    uint64_t hash;
    struct mt_mpi_frame frames[]; /* `depth` of them */
};

static struct mt_table stacks;
static size_t depth;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static uint64_t dropped;

static size_t skipped_frames(void)
{
    return (size_t)MT_MAX(mt_settings.traceback_level - 1, 0);
}

void mt_mpi_callers(const struct mt_mpi_call *call, uintptr_t *addresses, size_t count)
{
    uintptr_t path[MT_DEEPEST_CALLPATH];
    size_t skipped = skipped_frames();
    size_t found = mt_callpath(call->thread->caller, path, skipped + count);
    for (size_t i = 0; i < count; i++)
        addresses[i] = skipped + i < found ? path[skipped + i] : 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is an mt_path_labeller
static uintptr_t number_of(const struct mt_unwound *frames, size_t *count, uint64_t session)
{
    (void)session;
    size_t skipped = skipped_frames();
    uint64_t hash = 0;
    for (size_t i = skipped; i < *count; i++)
        hash = mt_hash(hash + frames[i].address);
    pthread_mutex_lock(&mutex);
    uint32_t known = stacks.count;
    struct stack *stack = mt_table_get(&stacks, &hash);
    for (size_t i = skipped; stacks.count != known && i < *count; i++) {
        uintptr_t address = frames[i].address + 1;
        stack->frames[i - skipped] = (struct mt_mpi_frame){address, mt_loadmap_place(address)};
    }
    dropped += !stack;
    pthread_mutex_unlock(&mutex);
    return stack ? mt_table_index(&stacks, stack) + 1 : 0;
}

static void add_stack(const struct mt_mpi_call *call, struct mt_mpi_receipt *receipt)
{
    /* Each session numbers its stacks afresh. */
    receipt->key.stack = (uint32_t)mt_path_label(call->thread->caller, skipped_frames() + depth,
                                                 number_of, mt_session.began_units);
}

const struct mt_mpi_frame *mt_mpi_stack(uint32_t number, size_t *count)
{
    const struct stack *stack = mt_table_at(&stacks, number - 1);
    for (*count = 0; *count < depth && stack->frames[*count].address;)
        ++*count;
    return stack->frames;
}

static void start(void)
{
    static struct mt_mpi_observer observer = {.count = add_stack};
    if (!mt_session.identity.uses_mpi || !(mt_settings.by_call_stack || mt_settings.by_call_site))
        return;
    depth = mt_settings.by_call_stack ? (size_t)mt_settings.stack_depth : 1;
    stacks =
        (struct mt_table){.row_size = sizeof(struct stack) + depth * sizeof(struct mt_mpi_frame),
                          .key_size = sizeof(uint64_t),
                          .limit = (uint32_t)mt_settings.most_stacks};
    if ((depth > 1 || mt_settings.traceback_level > 1) && !MT_CAN_UNWIND)
        mt_warn_job("this kind of CPU has no unwinder, so call stacks have only their first frame");
    mt_mpi_observe(&observer);
}

static void thread_start(struct mt_thread *thread)
{
    if (depth)
        mt_thread_find_stack(thread);
}

static void collect(struct mt_profile *profile)
{
    mt_note_add(profile, dropped,
                "there were more call stacks than MAX_PROFILE_BLOCKS; further ones are not listed");
}

MT_MODULE(mpi_stacks) = {.start = start, .thread_start = thread_start, .collect = collect};
