/* The JSON report's "shared_caches" (docs/user/sharing.md). */
#ifndef MT_TOOLS_REPORT_SHARED_CACHES_JSON_H
#define MT_TOOLS_REPORT_SHARED_CACHES_JSON_H

#include "profile/profile.h"

#include <jansson.h>

json_t *mt_shared_caches_json(const struct mt_profile *profile);

#endif
