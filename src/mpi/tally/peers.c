#include "mpi/tally/peers.h"

#include "base/settings.h"
#include "base/sort.h"
#include "mpi/tally/tree.h"
#include "runtime/session/notes.h"

enum { MOST_PEERS = 1 << 16, RECENT = 64 };

struct thread_peers {
    unsigned generation;
    uint64_t dropped;
    struct mt_table peers;
    struct mt_mpi_peer *recent[RECENT];
};

static struct thread_peers *state_of(struct mt_thread *thread)
{
    struct thread_peers *state = thread->slots[MT_SLOT_MPI_PEERS];
    if (MT_LIKELY(state && state->generation == mt_session.generation))
        return state;
    state = mt_thread_slot(thread, MT_SLOT_MPI_PEERS, sizeof *state);
    if (!state)
        return NULL;
    if (!state->peers.row_size)
        state->peers = (struct mt_table)MT_TABLE_OF(struct mt_mpi_peer, messages, MOST_PEERS);
    mt_table_clear(&state->peers);
    memset(state->recent, 0, sizeof state->recent);
    state->dropped = 0;
    state->generation = mt_session.generation;
    return state;
}

static void add(struct thread_peers *state, enum mt_mpi_peer_kind kind, int rank, uint64_t bytes)
{
    if (rank < 0) /* it is in another job */
        return;
    struct mt_mpi_peer **recent = &state->recent[(unsigned)(rank + kind * RECENT / 2) % RECENT];
    if (!*recent || (*recent)->rank != (uint32_t)rank || (*recent)->kind != kind)
        *recent = mt_table_get(&state->peers, &(struct mt_mpi_peer){.kind = kind, .rank = rank});
    if (!*recent) {
        state->dropped++;
        return;
    }
    (*recent)->messages++;
    (*recent)->bytes += bytes;
}

void mt_mpi_peers_add(struct mt_mpi_thread *thread, const struct mt_mpi_transfer *transfer)
{
    struct thread_peers *state = state_of(thread->core);
    if (!state)
        return;
    if (transfer->one_way)
        add(state, MT_PEER_MATRIX, transfer->world_destination, transfer->sent);
    if (mt_settings.send_pattern)
        add(state, MT_PEER_PATTERN,
            mt_settings.translate_ranks ? transfer->world_destination : transfer->destination,
            transfer->bytes);
}

static const struct thread_peers *current_state(const struct mt_thread *thread)
{
    const struct thread_peers *state = thread->slots[MT_SLOT_MPI_PEERS];
    return state && state->generation == mt_session.generation ? state : NULL;
}

bool mt_mpi_peers_sum(enum mt_mpi_peer_kind kind, struct mt_table *sums)
{
    *sums = (struct mt_table)MT_TABLE_OF(struct mt_mpi_peer, messages, 0);
    MT_EACH_THREAD(thread) {
        const struct thread_peers *state = current_state(thread);
        for (size_t i = 0; state && i < state->peers.count; i++) {
            const struct mt_mpi_peer *peer = mt_table_at(&state->peers, i);
            if (peer->kind != kind)
                continue;
            struct mt_mpi_peer *sum = mt_table_get(sums, peer);
            if (!sum)
                return false;
            sum->messages += peer->messages;
            sum->bytes += peer->bytes;
        }
    }
    return true;
}

static int largest_first(const void *left, const void *right)
{
    const struct mt_mpi_peer *a = left, *b = right;
    return a->bytes != b->bytes ? MT_COMPARE(b->bytes, a->bytes) : MT_COMPARE(a->rank, b->rank);
}

static void collect(struct mt_profile *profile)
{
    struct mt_table sums;
    size_t kept = mt_tree_row_budget(mt_session.identity.size);
    profile->failed |= !mt_mpi_peers_sum(MT_PEER_MATRIX, &sums);
    mt_sort(sums.rows, sums.count, sums.row_size, largest_first);
    for (size_t i = 0; i < sums.count; i++) {
        const struct mt_mpi_peer *peer = mt_table_at(&sums, i);
        MT_PROFILE_ADD(profile, mpi_peer, .rank = (uint64_t)mt_session.identity.rank,
                       .peer = i < kept ? peer->rank : MT_OTHER_RANKS, .messages = peer->messages,
                       .bytes = peer->bytes);
    }
    mt_note_add(profile, sums.count > kept,
                "the job is large, so the rank-to-rank matrix sums each rank's smallest peers");
    mt_table_free(&sums);
    MT_EACH_THREAD(thread) {
        const struct thread_peers *state = current_state(thread);
        mt_note_add(profile, state ? state->dropped : 0,
                    "a thread's table of peers filled up; messages to further ranks are missing "
                    "from the rank-to-rank matrix and the send pattern");
    }
}

MT_MODULE(mpi_peers) = {.collect = collect};
