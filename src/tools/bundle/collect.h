/* `memtrace report --bundle`: what goes into a bundle. tools/cli/bundle.h has the container. */
#ifndef MT_TOOLS_BUNDLE_COLLECT_H
#define MT_TOOLS_BUNDLE_COLLECT_H

#include "tools/view/view.h"

/* Writes the view's profile, the job's traces from the folder of `input`, and every binary, debug
 * file and source file of the user's that the view has needed so far. So the view should have been
 * summarised. Says on standard error what it wrote, and exits if it cannot. */
void mt_write_bundle(const char *path, struct mt_view *view, const char *input);

#endif
