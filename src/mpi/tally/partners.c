#include "mpi/tally/partners.h"

_Atomic bool mt_mpi_joins_without_blocking;

struct mt_step mt_mpi_sender_found(const struct mt_mpi_call *call, struct mt_step open,
                                   MPI_Comm comm, int source, bool takes)
{
    uint32_t peer = mt_mpi_comm_lives(open.ordinal) ? mt_mpi_peer(call, source, comm) : UINT32_MAX;
    if (peer >= mt_counted_peers)
        return (struct mt_step){0};
    return takes ? mt_mpi_step_to(call, MT_STEP_RECEIVE, peer)
                 : (struct mt_step){MT_STEP_SEND, peer,
                                    mt_peer_count(peer, MT_STEP_RECEIVE)->steps + 1};
}

void mt_mpi_heard_from_anybody(struct mt_mpi_call *call, const void *status, bool takes)
{
    MPI_Status room;
    struct mt_step *need = &call->needs[call->need_count - 1];
    *need = mt_mpi_sender_found(call, *need, call->sender_comm,
                                mt_mpi_status_at(call, status, 0, &room)->MPI_SOURCE, takes);
}

void mt_mpi_matched(struct mt_mpi_call *call, const void *status)
{
    if (mt_mpi_expects_anybody(call))
        mt_mpi_heard_from_anybody(call, status, true);
    else if (call->need_count)
        mt_mpi_step_to(call, MT_STEP_RECEIVE, call->needs[0].subject);
}

/* For the steps that have no count of their own to hold a stamp. Two that share an entry are logged
 * more often than needed, which does no harm. */
static void take_uncounted(const struct mt_mpi_call *call, struct mt_step step)
{
    static _Atomic uint64_t logged[256];
    uint64_t mark = (uint64_t)(step.subject + step.kind) << 32 | call->thread->waits.stamp;
    _Atomic uint64_t *entry = &logged[(step.subject + step.kind) % MT_LENGTH(logged)];
    if (atomic_load_explicit(entry, memory_order_relaxed) == mark)
        return;
    atomic_store_explicit(entry, mark, memory_order_relaxed);
    mt_waits_step(call, step);
}

static struct mt_step join(const struct mt_mpi_call *call, struct mt_group_count *group)
{
    if (!group)
        return (struct mt_step){0};
    struct mt_step step = {MT_STEP_JOIN, (uint32_t)group->id, mt_step_count_next(&group->count)};
    if (group->count.stamp != call->thread->waits.stamp) {
        group->count.stamp = call->thread->waits.stamp;
        mt_waits_step(call, step);
    }
    return step;
}

void mt_mpi_will_join(struct mt_mpi_call *call, MPI_Comm comm)
{
    if (call->followed)
        mt_mpi_need(call, join(call, mt_mpi_comm_group(call->thread->core, comm)));
}

void mt_mpi_will_join_rma(struct mt_mpi_call *call, MPI_Win win)
{
    if (call->followed)
        mt_mpi_need(call, join(call, mt_mpi_rma_group(call->thread->core, win)));
}

void mt_mpi_will_join_file(struct mt_mpi_call *call, MPI_File file)
{
    if (call->followed)
        mt_mpi_need(call, join(call, mt_mpi_file_group(file)));
}

void mt_mpi_will_finish(struct mt_mpi_call *call)
{
    for (size_t i = 0; i < call->request_count; i++) {
        struct mt_request_need request = *mt_request_need(call->requests[i]);
        if (request.handle == call->requests[i] && request.need.kind == MT_STEP_JOIN)
            take_uncounted(
                call, (struct mt_step){MT_STEP_FINISH, request.need.subject, request.need.ordinal});
    }
}

/* `topic` tells the signals of one RMA window apart, and the locks on its ranks. */
static struct mt_step release_of(const struct mt_mpi_call *call, uint64_t topic, MPI_Win win)
{
    const struct mt_group_count *group = mt_mpi_rma_group(call->thread->core, win);
    return group ? (struct mt_step){MT_STEP_RELEASE, (uint32_t)mt_hash(group->id << 32 | topic), 0}
                 : (struct mt_step){0};
}

void mt_mpi_will_signal(struct mt_mpi_call *call, enum mt_mpi_rma_signal signal, MPI_Win win)
{
    struct mt_step step = call->followed ? release_of(call, signal, win) : (struct mt_step){0};
    if (step.kind)
        take_uncounted(call, step);
}

void mt_mpi_will_await(struct mt_mpi_call *call, enum mt_mpi_rma_signal signal, MPI_Win win)
{
    if (call->followed)
        mt_mpi_need(call, release_of(call, signal, win));
}

void mt_mpi_will_access(struct mt_mpi_call *call, int target, MPI_Win win)
{
    if (!call->followed || target < 0)
        return;
    mt_mpi_need(call, release_of(call, MT_MPI_RMA_UNLOCKED + (uint64_t)target, win));
    int peer = mt_mpi_world_target(call->thread->core, win, target);
    if (peer >= 0)
        mt_mpi_need(call, (struct mt_step){MT_STEP_PROGRESS, (uint32_t)peer, 0});
}

void mt_mpi_will_lock(struct mt_mpi_call *call, int type, int target, MPI_Win win)
{
    mt_mpi_will_access(call, target, win);
    if (call->followed)
        call->thread->waits.excludes = type == MPI_LOCK_EXCLUSIVE;
}

/* Ranks that share a lock do not wait for each other, so only an exclusive one is a step. */
void mt_mpi_will_unlock(struct mt_mpi_call *call, int target, MPI_Win win)
{
    mt_mpi_will_access(call, target, win);
    if (call->need_count && call->needs[0].kind && call->thread->waits.excludes)
        take_uncounted(call, call->needs[0]);
}

void mt_mpi_plan_peer(struct mt_mpi_call *call, enum mt_step_kind kind, int rank, MPI_Comm comm)
{
    uint32_t peer = mt_mpi_peer(call, rank, comm);
    if (peer < mt_counted_peers)
        mt_mpi_need(call, (struct mt_step){kind, peer, 0});
    else if (kind == MT_STEP_RECEIVE && rank == MPI_ANY_SOURCE)
        mt_mpi_expect_anybody(call, comm);
}

void mt_mpi_plan_join(struct mt_mpi_call *call, MPI_Comm comm)
{
    const struct mt_group_count *group = mt_mpi_comm_group(call->thread->core, comm);
    if (group)
        mt_mpi_need(call, (struct mt_step){MT_STEP_JOIN, (uint32_t)group->id, 0});
}

struct mt_step mt_mpi_start_step(const struct mt_mpi_call *call, struct mt_step plan)
{
    if (plan.kind == MT_STEP_JOIN) {
        mt_mpi_joins_without_blocking = true;
        return join(call, mt_group_count(plan.subject));
    }
    return plan.kind == MT_STEP_NONE || plan.subject == MT_ANY_SENDER
               ? plan
               : mt_mpi_step_to(call, plan.kind, plan.subject);
}
