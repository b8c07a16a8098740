#include "mpi/tally/gather.h"

#include "base/format.h"
#include "base/log.h"
#include "base/settings.h"
#include "mpi/tally/period.h"
#include "mpi/tally/team.h"
#include "mpi/tally/tree.h"
#include "mpi/tally/waits.h"
#include "mpi/tally/writers.h"
#include "profile/codec.h"
#include "runtime/session/output.h"
#include "runtime/session/parts.h"
#include "runtime/session/session.h"
#include "runtime/session/writers.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What rank 0 tells the others after the merge. */
struct verdict {
    bool merged, ranked, send_pattern;
    struct mt_standing standing; /* if `ranked` */
    char job[sizeof mt_session.identity.job];
};

/* Merges this rank's subtree into `merged` and passes it up. False if some of it was lost. */
static bool merge_subtree(const struct mt_profile *own, struct mt_profile *merged)
{
    mt_profile_merge(merged, own);
    bool whole = !own->failed;
    for (int i = 0; i < mt_tree_children(mt_team.rank, mt_team.size); i++) {
        struct mt_buffer bytes = {0};
        mt_team_receive_buffer(mt_tree_child(mt_team.rank, i), &bytes);
        whole = whole && !bytes.failed &&
                mt_profile_decode(merged, bytes.bytes, bytes.size) == MT_DECODE_OK;
        mt_buffer_free(&bytes);
    }
    whole &= !merged->failed;
    if (mt_team.rank == 0)
        return whole;
    struct mt_buffer bytes = {.failed = !whole};
    if (whole)
        mt_profile_encode(merged, &bytes);
    mt_profile_free(merged);
    mt_team_send_buffer(mt_tree_parent(mt_team.rank), &bytes);
    mt_buffer_free(&bytes);
    return whole;
}

/* Several steps of one batch job may run side by side. Each found the job's id unused when it
 * began, so one that ends later takes a new id here. */
static void rename_if_taken(struct mt_profile *job, struct verdict *verdict)
{
    char path[PATH_MAX];
    mt_output_path(path, "memtrace.%s.data", verdict->job);
    if (access(path, F_OK) != 0)
        return;
    mt_format(verdict->job, sizeof verdict->job, "%s", mt_identity_lead(mt_team.size, true).job);
    mt_text id = mt_profile_text(job, verdict->job);
    if (MT_ROW_COUNT(job, job))
        MT_ROWS(job, job)->id = id;
}

static struct verdict merge_job(const struct mt_profile *own, struct mt_profile *job)
{
    struct verdict verdict = {.merged = merge_subtree(own, job),
                              .send_pattern = mt_settings.send_pattern};
    memcpy(verdict.job, mt_session.identity.job, sizeof verdict.job);
    if (mt_team.rank == 0 && verdict.merged) {
        verdict.ranked = mt_standing_of(job, &verdict.standing);
        rename_if_taken(job, &verdict);
    }
    mt_team_broadcast(&verdict, sizeof verdict);
    memcpy(mt_session.identity.job, verdict.job, sizeof verdict.job);
    return verdict;
}

static bool stands_out(int rank, const struct mt_standing *standing)
{
    return standing->least.rank == (uint64_t)rank || standing->median.rank == (uint64_t)rank ||
           standing->most.rank == (uint64_t)rank;
}

/* gprof's runtime writes gmon.out to the current folder at exit. */
static void enter_pg_folder(void)
{
    char path[PATH_MAX];
    const char *stamp = strchr(mt_session.identity.job, '.');
    mt_output_path(path, "pgdir.%d%s", mt_session.identity.rank, stamp ? stamp : "");
    if (mkdir(path, 0755) != 0 || chdir(path) != 0)
        mt_log("cannot make and enter %s: %s", path, mt_error_text(errno));
}

static bool conclude_alone(const struct mt_profile *own)
{
    bool writing = !mt_writers_listed() || mt_writer_chosen(mt_session.identity.rank);
    struct mt_outcome outcome = {own, NULL, writing && !mt_mpi_period_wrote()};
    mt_part_save(MT_ENDING_NORMAL);
    mt_session_publish(&outcome);
    mt_mpi_write_alone(&outcome, true);
    return writing;
}

static bool conclude_together(const struct mt_profile *own, const struct mt_profile *job,
                              const struct verdict *verdict)
{
    const struct mt_standing *standing = verdict->ranked ? &verdict->standing : NULL;
    bool writing = mt_writer_chosen(mt_team.rank) ||
                   (standing && !mt_writers_listed() && stands_out(mt_team.rank, standing));
    struct mt_outcome outcome = {own, mt_team.rank == 0 ? job : NULL,
                                 writing && !mt_mpi_period_wrote()};
    bool written = mt_session_publish(&outcome);
    mt_mpi_write_together(&(struct mt_mpi_job_end){&outcome, standing, verdict->send_pattern});
    /* Nobody leaves before rank 0 has finished: a launcher may kill all ranks once one exits. */
    mt_team_broadcast(&written, sizeof written);
    if (written)
        mt_part_discard();
    return writing;
}

void mt_mpi_conclude(void)
{
    struct mt_profile own, job;
    struct verdict verdict = {.merged = false};
    mt_profile_init(&own);
    mt_profile_init(&job);
    if (mt_team.formed)
        mt_mpi_study_waits();
    own.failed = !mt_session_is_ours();
    if (!own.failed)
        mt_session_collect(&own, MT_ENDING_NORMAL);
    if (mt_team.formed)
        verdict = merge_job(&own, &job);
    if (mt_team.formed && !verdict.merged) {
        mt_profile_free(&job);
        if (mt_team.rank == 0)
            mt_log("a rank ran out of memory in the merge, so each writes its own part");
    }
    bool writing = verdict.merged ? conclude_together(&own, &job, &verdict)
                                  : mt_session_is_ours() && conclude_alone(&own);
    if (writing && mt_settings.pg_profile)
        enter_pg_folder();
    if (mt_team.formed)
        mt_team_dissolve();
    mt_profile_free(&job);
    mt_profile_free(&own);
}
