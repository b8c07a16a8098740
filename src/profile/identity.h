/* What tells one build of an executable or library from another: its build id or, if it was linked
 * without one, checksums of its contents. */
#ifndef MT_PROFILE_IDENTITY_H
#define MT_PROFILE_IDENTITY_H

#include "profile/profile.h"

/* Room for an identity, which is a build id in hexadecimal, or "CODE/LINES" with two checksums. */
enum { MT_IDENTITY_SIZE = 129 };

/* The identity that the run recorded for this module; empty if it recorded none. */
const char *mt_module_identity(const struct mt_profile *profile, mt_text module);

/* The identity of the ELF file at `path`; empty if it is not one. */
void mt_file_identity(const char *path, char identity[MT_IDENTITY_SIZE]);

/* Whether a file with the identity `found` is the build that has the identity `recorded`. Every
 * file is if that is empty. */
bool mt_same_build(const char *recorded, const char *found);

/* Whether `identity` is a build id, by which debug files can be looked up. */
bool mt_is_build_id(const char *identity);

#endif
