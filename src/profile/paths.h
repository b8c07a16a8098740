/* Call paths, as the frame table holds them. Signal-safe. */
#ifndef MT_PROFILE_PATHS_H
#define MT_PROFILE_PATHS_H

#include "profile/profile.h"

/* The most frames in a path, with those that stand for unknown ones. */
enum { MT_DEEPEST_PATH = 128 };

/* The id of the frame at `offset` in `module` under the frame `caller`. Never 0. */
uint64_t mt_path_id(uint64_t caller, const char *module, uint64_t offset);

/* Stores `innermost`, its caller, that one's caller and so on, and returns how many. In a damaged
 * profile the path ends at a missing caller, or at MT_DEEPEST_PATH. */
size_t mt_path_frames(const struct mt_profile *profile, const struct mt_frame_row *innermost,
                      const struct mt_frame_row *frames[MT_DEEPEST_PATH]);

#endif
