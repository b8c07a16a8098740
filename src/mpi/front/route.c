#include "mpi/front/route.h"

#include "base/clock.h"
#include "base/format.h"
#include "base/log.h"
#include "mpi/abi/fortran.h"
#include "mpi/abi/library.h"
#include "mpi/front/entries.h"
#include "mpi/front/own_calls.h"
#include "mpi/front/uncounted.h"
#include "mpi/front/weak.h"
#include "mpi/front/wrappers.h"
#include "mpi/tally/open_call.h"
#include "runtime/session/copies.h"
#include "runtime/session/thread.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Whether the definition takes the arguments of an MPI that we know. A library of stubs, as in
 * sequential MUMPS, does not, even if a real MPI is loaded too. A tool does: it passes calls on by
 * their PMPI names, or looks the next definition up. */
static bool leads_to_known_mpi(const struct mt_mpi_definition *next, const struct mt_loaded *caller)
{
    struct mt_mpi_definition library = mt_mpi_next_definition(MT_MPI_LIBRARY_MARK, caller);
    if (!library.address)
        return false;
    bool looks_up =
        mt_loaded_imports(&next->object, "dlsym") || mt_loaded_imports(&next->object, "dlvsym");
    if (!mt_loaded_mentions_pmpi(&next->object) && !(looks_up && library.for_all))
        return false;
    mt_mpi_keep_loaded(&library);
    if (!mt_mpi_adopt(&library.object))
        return false;
    mt_mpi_release_own_calls(&library.object);
    return true;
}

void *mt_mpi_target(unsigned entry, const struct mt_mpi_definition *next,
                    const struct mt_loaded *caller)
{
    const struct mt_mpi_entry *about = &mt_mpi_entries[entry];
    void *other = NULL;
    mt_mpi_keep_loaded(next);
    if (!mt_copy_is_first() || !leads_to_known_mpi(next, caller) ||
        (!atomic_compare_exchange_strong(&mt_mpi_next[entry], &other, next->address) &&
         other != next->address))
        return next->address;
    if (about->binding == MT_MPI_C) {
        void *frequent = mt_mpi_frequent_wrappers[about->routine];
        return frequent ? frequent : mt_mpi_c_wrappers[about->routine];
    }
    mt_mpi_fortran_learn(about->binding >= MT_MPI_F08);
    mt_mpi_entered_wrappers[entry] = mt_mpi_fortran_wrappers[about->routine];
    return (void *)mt_mpi_enter_fortran;
}

/* Where an entry leads for the callers in one range of addresses, if its definition was loaded
 * late. These are never changed or freed. */
struct way {
    uintptr_t low, size;
    void *target;
    const struct way *older;
};
static const struct way *_Atomic ways[MT_MPI_ENTRY_COUNT];

static void remember(unsigned entry, const void *return_address, void *target)
{
    struct mt_loaded object;
    if (!mt_loaded_at(return_address, &object)) { /* code that was made at run time */
        object.low = (uintptr_t)return_address & -(uintptr_t)getpagesize();
        object.high = object.low + (uintptr_t)getpagesize();
    }
    struct way *way = malloc(sizeof *way);
    if (!way)
        return;
    *way = (struct way){object.low, object.high - object.low, target, ways[entry]};
    while (!atomic_compare_exchange_weak(&ways[entry], &way->older, way))
        ;
}

struct shortcut {
    const char *name;
    void *target;
};

static bool is_on_shortcut(const char *name, bool weak, const void *shortcut)
{
    (void)weak;
    return strcmp(name, ((const struct shortcut *)shortcut)->name) == 0;
}

static void *take_shortcut(const char *name, void *bound, const void *shortcut)
{
    (void)name;
    struct mt_loaded definer;
    bool ours = mt_loaded_at(bound, &definer) && mt_mpi_is_memtrace(&definer);
    return ours ? ((const struct shortcut *)shortcut)->target : bound;
}

/* Binds the caller straight to its target, so that a late MPI costs no more than another. A Fortran
 * wrapper cannot be reached that way, since it needs the stub to say which entry was called. */
static void shorten(unsigned entry, const struct mt_loaded *caller, void *target)
{
    if (target != (void *)mt_mpi_enter_fortran)
        mt_loaded_rebind(caller, is_on_shortcut, take_shortcut,
                         &(struct shortcut){mt_mpi_entry_name(entry), target});
}

static bool imports(const struct mt_loaded *object, void *name)
{
    return mt_loaded_imports(object, name) && !mt_mpi_owns(object);
}

/* The object that made the call. After a tail call, the return address is in another one. */
static bool find_caller(unsigned entry, const void *return_address, struct mt_loaded *caller)
{
    const char *name = mt_mpi_entry_name(entry);
    return (mt_loaded_at(return_address, caller) &&
            (mt_loaded_imports(caller, name) || mt_loaded_definition(caller, name))) ||
           mt_loaded_search(imports, (void *)name, caller);
}

static struct mt_mpi_definition find_next(unsigned entry, const struct mt_loaded *caller)
{
    const char *name = mt_mpi_entry_name(entry);
    char profiling_name[128];
    mt_format(profiling_name, sizeof profiling_name, "%s%s", name[0] == 'M' ? "P" : "p", name);
    return mt_mpi_next_definition(mt_mpi_behind_tool[entry] ? profiling_name : name, caller);
}

static int answer_no(int *flag)
{
    *flag = 0;
    return MPI_SUCCESS;
}

/* A plugin that refers weakly to MPI, and found our stub, asks one of these first. */
static void *without_mpi(unsigned entry)
{
    const struct mt_mpi_entry *about = &mt_mpi_entries[entry];
    if (about->binding == MT_MPI_C &&
        (about->routine == MT_MPI_Initialized || about->routine == MT_MPI_Finalized))
        return (void *)answer_no;
    mt_log("the program called %s, which none of its shared libraries defines",
           mt_mpi_entry_name(entry));
    _exit(127);
}

static void *decide(unsigned entry, const void *return_address)
{
    uint64_t began = mt_clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    struct mt_loaded object;
    const struct mt_loaded *caller = NULL;
    struct mt_mpi_definition next = find_next(entry, NULL);
    if (!next.address)
        mt_mpi_load_dropped();
    if (!next.for_all) {
        caller = find_caller(entry, return_address, &object) ? &object : NULL;
        next = find_next(entry, caller);
    }
    if (caller)
        mt_mpi_clear_weak_references(caller);
    if (!next.address)
        return without_mpi(entry);
    void *target = mt_mpi_target(entry, &next, caller);
    if (next.for_all)
        mt_mpi_targets[entry] = target;
    else
        remember(entry, return_address, target);
    if (!next.for_all && caller)
        shorten(entry, caller, target);
    if (mt_thread_current)
        mt_thread_charge(mt_thread_current, mt_clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - began);
    if (target == next.address && mt_copy_is_first())
        mt_mpi_passing_through(entry, &next.object);
    return target;
}

/* The decision is our own work, so it is not sampled. */
static __attribute__((noinline)) void *decide_unseen(unsigned entry, const void *return_address)
{
    int saved = errno;
    struct mt_thread *thread = mt_thread_self();
    if (thread)
        mt_thread_enter(thread);
    void *target = decide(entry, return_address);
    if (thread)
        mt_thread_leave(thread);
    errno = saved;
    return target;
}

void *mt_mpi_route(unsigned entry, const void *return_address)
{
    for (const struct way *way = ways[entry]; way; way = way->older)
        if ((uintptr_t)return_address - way->low < way->size)
            return way->target;
    return decide_unseen(entry, return_address);
}
