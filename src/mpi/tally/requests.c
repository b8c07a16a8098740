#include "mpi/tally/requests.h"

#include "mpi/tally/bytes.h"
#include "mpi/tally/peers.h"
#include "mpi/tally/steps.h"
#include "runtime/session/notes.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool cancelling; /* the application has cancelled some request */
static _Atomic uint64_t untracked, abandoned;

void mt_mpi_requests_start(bool concurrent)
{
    mt_mpi_concurrent = concurrent;
}

static void lock(void)
{
    if (mt_mpi_concurrent)
        pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    if (mt_mpi_concurrent)
        pthread_mutex_unlock(&mutex);
}

static struct mt_step last_need(const struct mt_mpi_call *call)
{
    return call->need_count ? call->needs[call->need_count - 1] : (struct mt_step){0};
}

static bool is_from_anybody(const struct mt_pending *entry)
{
    return entry->step.kind == MT_STEP_SEND && entry->step.subject == MT_ANY_SENDER;
}

/* A receive of no bytes is awaited too if only its status can say who sent it. */
static bool is_receive(const struct mt_pending *entry)
{
    return entry->transfer.capacity || is_from_anybody(entry);
}

/* `blocked` is for a call that may itself have waited for other ranks. */
static void await_bytes(struct mt_mpi_call *call, uint64_t handle, bool blocked)
{
    struct mt_step step = last_need(call);
    if (!blocked)
        mt_mpi_defer_need(call, handle);
    struct mt_mpi_receipt receipt = mt_mpi_count(call);
    lock();
    struct mt_pending *entry = mt_pending_add(handle);
    if (entry) {
        entry->awaited = true;
        entry->transfer.capacity = call->transfer.capacity;
        entry->receipt = receipt;
        entry->step = step;
        entry->sender_comm = call->sender_comm;
    }
    unlock();
    if (!entry)
        untracked++;
}

void mt_mpi_new_request(struct mt_mpi_call *call, const void *request)
{
    uint64_t handle = mt_mpi_request_at(call, request, 0);
    if (call->transfer.capacity || mt_mpi_expects_anybody(call)) {
        await_bytes(call, handle, false);
        return;
    }
    if (MT_UNLIKELY(call->need_count && call->needs[0].kind == MT_STEP_JOIN))
        mt_mpi_joins_without_blocking = true;
    mt_mpi_defer_need(call, handle);
    if (mt_pending_count) {
        lock();
        mt_pending_replace(handle);
        unlock();
    }
}

void mt_mpi_new_persistent(struct mt_mpi_call *call, const void *request)
{
    uint64_t handle = mt_mpi_request_at(call, request, 0);
    lock();
    struct mt_pending *entry = mt_pending_add(handle);
    if (entry) {
        entry->persistent = true;
        entry->transfer = call->transfer;
        entry->step = last_need(call);
        entry->sender_comm = call->sender_comm;
    }
    unlock();
    if (!entry)
        untracked++;
    call->transfer = MT_MPI_NO_TRANSFER;
    call->need_count = 0;
}

static struct mt_pending *persistent_at(const struct mt_mpi_call *call, const void *requests,
                                        size_t index)
{
    struct mt_pending *entry =
        mt_pending_find(mt_mpi_request_at(call, requests, index), mt_pending_serial);
    return entry && entry->persistent ? entry : NULL;
}

/* Adds the requests' transfers to the call's, and returns how many are receives. */
static size_t add_transfers(struct mt_mpi_call *call, int64_t count, const void *requests)
{
    size_t receives = 0;
    lock();
    for (int64_t i = 0; i < count; i++) {
        const struct mt_pending *entry = persistent_at(call, requests, i);
        if (!entry)
            continue;
        receives += is_receive(entry);
        *mt_request_need(entry->handle) =
            (struct mt_request_need){entry->handle, mt_mpi_start_step(call, entry->step)};
        if (count == 1) {
            call->transfer = entry->transfer;
            break;
        }
        mt_mpi_moved(call, entry->transfer.bytes);
        call->transfer.capacity += entry->transfer.capacity;
        if (call->counting && entry->transfer.destination != MT_MPI_NOBODY)
            mt_mpi_peers_add(call->thread, &entry->transfer);
    }
    unlock();
    return receives;
}

void mt_mpi_started(struct mt_mpi_call *call, int64_t count, const void *requests)
{
    size_t receives = add_transfers(call, count, requests);
    if (!receives)
        return;
    struct mt_mpi_receipt receipt = mt_mpi_count(call);
    receipt.shared = receives > 1;
    lock();
    for (int64_t i = 0; i < count; i++) {
        struct mt_pending *entry = persistent_at(call, requests, i);
        if (entry && is_receive(entry)) {
            entry->awaited = true;
            entry->receipt = receipt;
        }
    }
    unlock();
}

/* Copies the entry of a completed or freed request. False if nothing was awaited of it. */
static bool settle(uint64_t handle, uint64_t serial, bool freed, struct mt_pending *settled)
{
    lock();
    struct mt_pending *entry = mt_pending_find(handle, serial);
    bool awaited = entry && entry->awaited;
    if (awaited) {
        *settled = *entry;
        entry->awaited = false;
    }
    if (entry && (freed || !entry->persistent))
        mt_pending_remove(entry);
    unlock();
    return awaited;
}

static bool was_cancelled(const MPI_Status *status)
{
    int cancelled = 0;
    if (cancelling)
        PMPI_Test_cancelled(status, &cancelled);
    return cancelled;
}

static void credit(struct mt_mpi_call *call, const struct mt_mpi_receipt *receipt,
                   uint64_t capacity, const MPI_Status *status, bool failed)
{
    if (!receipt->counted)
        return;
    /* In the status of a read, the flag is undefined. */
    bool cancelled =
        !failed && cancelling && !mt_mpi_is_io(receipt->key.routine) && was_cancelled(status);
    uint64_t bytes = failed || cancelled ? 0 : mt_mpi_status_bytes(status);
    int source = failed || cancelled ? MT_MPI_NOBODY : mt_mpi_rank_or_nobody(status->MPI_SOURCE);
    mt_mpi_credit(call->thread, receipt, MT_MIN(bytes, capacity), source);
}

static void complete(struct mt_mpi_call *call, uint64_t handle, uint64_t serial,
                     const void *statuses, size_t index, int error)
{
    MPI_Status room;
    struct mt_pending settled;
    int outcome = error == MPI_SUCCESS ? MPI_SUCCESS
                                       : mt_mpi_status_at(call, statuses, index, &room)->MPI_ERROR;
    if (outcome == MPI_ERR_PENDING || !settle(handle, serial, false, &settled))
        return;
    const MPI_Status *status = mt_mpi_status_at(call, statuses, index, &room);
    credit(call, &settled.receipt, settled.transfer.capacity, status, outcome != MPI_SUCCESS);
    if (is_from_anybody(&settled) && outcome == MPI_SUCCESS && !was_cancelled(status))
        *mt_request_need(handle) = (struct mt_request_need){
            handle,
            mt_mpi_sender_found(call, settled.step, settled.sender_comm, status->MPI_SOURCE, true)};
}

/* A file has at most one split collective in progress. No request's handle looks like this. */
static uint64_t split_read_handle(MPI_File file)
{
    return ~(uint64_t)(uintptr_t)file;
}

void mt_mpi_split_read_began(struct mt_mpi_call *call, MPI_File file)
{
    if (call->transfer.capacity)
        await_bytes(call, split_read_handle(file), true);
}

void mt_mpi_split_read_ended(struct mt_mpi_call *call, MPI_File file, const void *status)
{
    complete(call, split_read_handle(file), mt_pending_serial, status, 0, MPI_SUCCESS);
}

void mt_mpi_cancelling(void)
{
    cancelling = true;
}

void mt_mpi_freeing(struct mt_mpi_call *call, const void *request)
{
    if (!call->followed || !mt_pending_count || !request)
        return;
    struct mt_pending settled;
    uint64_t handle = mt_mpi_request_at(call, request, 0);
    if (!settle(handle, mt_pending_serial, true, &settled))
        return;
    MPI_Status status;
    int done = 0;
    done = PMPI_Request_get_status((MPI_Request)handle, &done, &status) == MPI_SUCCESS && done;
    credit(call, &settled.receipt, settled.transfer.capacity, &status, !done);
    if (!done && settled.receipt.counted && settled.transfer.capacity)
        abandoned++;
}

uint64_t *mt_mpi_watch_room(size_t count)
{
    uint64_t *room = malloc(count * (sizeof(uint64_t) + sizeof(union mt_mpi_status)));
    if (!room)
        untracked++;
    return room;
}

void mt_mpi_retire_watch(struct mt_mpi_thread *thread, uint64_t *handles)
{
    void *unused = handles;
    if (thread) {
        unused = thread->spent_watch;
        thread->spent_watch = handles;
    }
    free(unused);
}

/* Whether the call's results are defined. */
static bool reports_requests(const struct mt_mpi_watch *watch, int error)
{
    int class = error;
    if (watch->count && error != MPI_SUCCESS)
        PMPI_Error_class(error, &class);
    return watch->count && (class == MPI_SUCCESS || class == MPI_ERR_IN_STATUS);
}

void mt_mpi_completed_all(struct mt_mpi_call *call, const struct mt_mpi_watch *watch, int error)
{
    bool completed = reports_requests(watch, error);
    for (size_t i = 0; completed && i < watch->count; i++)
        complete(call, watch->handles[i], watch->serial, watch->statuses, i, error);
}

static void complete_listed(struct mt_mpi_call *call, const struct mt_mpi_watch *watch, int error,
                            int64_t count, struct mt_mpi_integers indices, int first_index)
{
    for (int64_t i = 0; i < count; i++) {
        /* MPI_UNDEFINED is negative. */
        uint64_t index = (uint64_t)(mt_mpi_integer(indices, i) - first_index);
        if (index < watch->count)
            complete(call, watch->handles[index], watch->serial, watch->statuses, i, error);
    }
}

void mt_mpi_completed_any(struct mt_mpi_call *call, const struct mt_mpi_watch *watch, int error,
                          struct mt_mpi_integers index)
{
    if (watch->count && error == MPI_SUCCESS)
        complete_listed(call, watch, error, 1, index, mt_mpi_first_index(call, false));
}

void mt_mpi_completed_some(struct mt_mpi_call *call, const struct mt_mpi_watch *watch, int error,
                           struct mt_mpi_integers count, struct mt_mpi_integers indices)
{
    if (reports_requests(watch, error))
        complete_listed(call, watch, error, mt_mpi_integer(count, 0), indices,
                        mt_mpi_first_index(call, true));
}

static void collect(struct mt_profile *profile)
{
    mt_note_add(profile, untracked,
                "too many MPI requests were open at once, or memory ran out; the bytes of some "
                "receives and persistent requests are missing");
    mt_note_add(profile, abandoned,
                "a receive was freed before it completed, so its bytes are not counted");
}

static void reset(void)
{
    abandoned = 0;
}

MT_MODULE(mpi_requests) = {.reset = reset, .collect = collect};
