/* From a path that the user typed to one job's profile. */
#ifndef MT_TOOLS_CLI_LOAD_H
#define MT_TOOLS_CLI_LOAD_H

#include "profile/profile.h"

/* Initialises `profile` from a data file, a part, or a folder. Of a folder it takes the newest job:
 * its data file if there is one, or else its parts, merged. What it passes over, it mentions on
 * standard error. Exits with a message if there is nothing to read. */
void mt_load(struct mt_profile *profile, const char *path);

#endif
