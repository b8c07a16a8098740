/* The timeline as tracks of the JSON trace format that Perfetto reads. */
#ifndef MT_TOOLS_TIME_TRACKS_H
#define MT_TOOLS_TIME_TRACKS_H

#include "tools/view/view.h"

#include <stdio.h>

/* When the view's timeline starts, in seconds after the job's epoch; INFINITY if it has none. */
double mt_timeline_start_s(const struct mt_view *view);

/* Writes the events of a process called "job", with commas between them: counters for the division
 * of time and resident memory, a track of the chief function, and a track for each region. Times
 * count from `origin_s`, and earlier ones become 0. Returns false, having written nothing, if the
 * view has no timeline. */
bool mt_put_timeline_tracks(FILE *stream, struct mt_view *view, double origin_s);

#endif
