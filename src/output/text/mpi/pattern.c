/* The send pattern: pattern.J.RANK and send_bytes.sparse.J. */
#include "base/format.h"
#include "base/log.h"
#include "base/settings.h"
#include "base/sort.h"
#include "mpi/tally/peers.h"
#include "mpi/tally/team.h"
#include "mpi/tally/writers.h"
#include "output/text/mpi/sections.h"
#include "runtime/session/output.h"

#include <errno.h>

/* A rank's pattern, as it travels to rank 0. */
struct pattern {
    int32_t rank, wants_text;
    uint64_t count;
    struct mt_mpi_peer peers[]; /* by rank; only those that got bytes */
};

/* The entry of a partner in send_bytes.sparse. */
struct partner {
    float bytes;
    int32_t messages, rank, padding;
};

static int by_rank(const void *left, const void *right)
{
    const struct mt_mpi_peer *a = left, *b = right;
    return MT_COMPARE(a->rank, b->rank);
}

static struct mt_buffer own_pattern(bool wants_text)
{
    struct mt_table sums;
    struct mt_buffer bytes = {.failed = !mt_mpi_peers_sum(MT_PEER_PATTERN, &sums)};
    struct pattern head = {.rank = mt_session.identity.rank, .wants_text = wants_text};
    mt_sort(sums.rows, sums.count, sums.row_size, by_rank);
    mt_buffer_append(&bytes, &head, sizeof head);
    for (size_t i = 0; i < sums.count; i++) {
        const struct mt_mpi_peer *peer = mt_table_at(&sums, i);
        if (peer->bytes)
            mt_buffer_append(&bytes, peer, sizeof *peer);
    }
    if (!bytes.failed)
        ((struct pattern *)bytes.bytes)->count = (bytes.size - sizeof head) / sums.row_size;
    mt_table_free(&sums);
    return bytes;
}

struct subject {
    const struct pattern *pattern;
    const struct mt_profile *hosts;
};

static void print(FILE *stream, const void *argument)
{
    const struct subject *subject = argument;
    const struct pattern *pattern = subject->pattern;
    fprintf(stream, "MPI rank %d, host %s\n   dest     bytes      count     host\n", pattern->rank,
            mt_short_host(subject->hosts, (uint64_t)pattern->rank).name);
    for (const struct mt_mpi_peer *peer = pattern->peers; peer < pattern->peers + pattern->count;
         peer++)
        fprintf(stream, "%7u %10.3e %9lu   %s\n", peer->rank, (double)peer->bytes, peer->messages,
                mt_short_host(subject->hosts, peer->rank).name);
}

static void write_text(const struct pattern *pattern, const struct mt_profile *hosts)
{
    if (pattern->wants_text && pattern->count)
        mt_output_text(print, &(struct subject){pattern, hosts}, "pattern.%s.%d",
                       mt_session.identity.job, pattern->rank);
}

/* Without the other ranks' help, the names of their hosts are unknown. */
static void write_alone(const struct mt_outcome *outcome, bool last)
{
    (void)last;
    if (!mt_settings.send_pattern || !outcome->writing_rank)
        return;
    struct mt_buffer bytes = own_pattern(true);
    if (!bytes.failed)
        write_text((const struct pattern *)bytes.bytes, outcome->own);
    mt_buffer_free(&bytes);
}

struct matrix_file {
    const struct mt_profile *job;
    struct mt_draft draft;
};

static void append(int rank, struct mt_buffer *theirs, void *argument)
{
    struct matrix_file *file = argument;
    (void)rank;
    if (theirs->failed) {
        file->draft.error = ENOMEM;
        return;
    }
    const struct pattern *pattern = (const struct pattern *)theirs->bytes;
    struct mt_buffer row = {0};
    mt_buffer_append(&row, &(int32_t){(int32_t)pattern->count}, sizeof(int32_t));
    for (const struct mt_mpi_peer *peer = pattern->peers; peer < pattern->peers + pattern->count;
         peer++) {
        struct partner partner = {(float)peer->bytes, (int32_t)MT_MIN(peer->messages, INT32_MAX),
                                  (int32_t)peer->rank, 0};
        mt_buffer_append(&row, &partner, sizeof partner);
    }
    if (row.failed)
        file->draft.error = ENOMEM;
    mt_draft_write(&file->draft, row.bytes, row.size);
    mt_buffer_free(&row);
    write_text(pattern, file->job);
}

/* Rank 0 writes send_bytes.sparse.J, and pattern.J.RANK for each of the writing ranks. */
static void write_together(const struct mt_mpi_job_end *end)
{
    if (!end->send_pattern)
        return;
    const struct mt_outcome *outcome = end->outcome;
    struct matrix_file file = {.job = outcome->job};
    struct mt_buffer own = own_pattern(outcome->writing_rank);
    if (file.job) {
        char path[PATH_MAX];
        mt_output_path(path, "send_bytes.sparse.%s", mt_session.identity.job);
        mt_draft_open(&file.draft, path);
        mt_draft_write(&file.draft, &(int32_t){mt_team.size}, sizeof(int32_t));
    }
    if (!mt_team_stream(&own, append, &file))
        file.draft.error = ENOMEM;
    mt_buffer_free(&own);
    int error = file.job ? mt_draft_publish(&file.draft, MT_KEEP_EXISTING) : 0;
    if (error)
        mt_log("cannot write %s: %s", file.draft.path, mt_error_text(error));
}

static void start(void)
{
    mt_mpi_writers[MT_MPI_PATTERN_FILE] = (struct mt_mpi_writer){write_alone, write_together};
}

MT_MODULE(mpi_pattern) = {.start = start};
