#include "mpi/gather.h"

#include "base/log.h"
#include "base/settings.h"
#include "core/parts.h"
#include "core/session.h"
#include "mpi/team.h"
#include "mpi/tree.h"
#include "profile/balance.h"
#include "profile/codec.h"

/* Merges this rank's subtree into `merged` and passes it up. False if some of it was lost. */
static bool merge_subtree(const struct mt_profile *own, struct mt_profile *merged)
{
    bool whole = true;
    mt_profile_merge(merged, own);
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

static void conclude_together(const struct mt_profile *own)
{
    struct mt_profile job;
    mt_profile_init(&job);
    bool merged = merge_subtree(own, &job);
    mt_team_broadcast(&merged, sizeof merged);
    if (!merged) {
        mt_profile_free(&job);
        if (mt_team.rank == 0)
            mt_log("a rank ran out of memory in the merge, so each writes its own part");
        mt_part_save(MT_ENDING_NORMAL);
    }
    bool root = mt_team.rank == 0;
    bool written = mt_session_publish(&(struct mt_outcome){own, merged && root ? &job : NULL, root});
    mt_profile_free(&job);
    mt_team_broadcast(&written, sizeof written);
    if (merged && written)
        mt_part_discard();
    mt_team_dissolve();
}

void mt_mpi_conclude(void)
{
    struct mt_profile own;
    mt_profile_init(&own);
    mt_session_collect(&own, MT_ENDING_NORMAL);
    if (mt_team.formed) {
        conclude_together(&own);
    } else {
        mt_part_save(MT_ENDING_NORMAL);
        mt_session_publish(&(struct mt_outcome){&own, NULL, true});
    }
    mt_profile_free(&own);
}
