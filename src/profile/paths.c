#include "profile/paths.h"

#include "base/random.h"

#include <string.h>

uint64_t mt_path_id(uint64_t caller, const char *module, uint64_t offset)
{
    return mt_hash(mt_hash(caller + mt_hash_bytes(module, strlen(module))) + offset) | 1;
}

size_t mt_path_frames(const struct mt_profile *profile, const struct mt_frame_row *innermost,
                      const struct mt_frame_row *frames[MT_DEEPEST_PATH])
{
    size_t count = 0;
    for (const struct mt_frame_row *frame = innermost; frame && count < MT_DEEPEST_PATH;
         frame = frame->caller ? MT_PROFILE_FIND(profile, frame, .id = frame->caller) : NULL)
        frames[count++] = frame;
    return count;
}
