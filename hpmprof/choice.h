/* From the settings to the events that this rank counts. */
#ifndef MT_HPMPROF_CHOICE_H
#define MT_HPMPROF_CHOICE_H

#include "hpmprof/meter.h"

/* Whether the library, or a setting, asks for counters. */
bool mt_events_wanted(void);

/* Fills `events` with those that prove countable together, by adding each to one of the two empty
 * meters. An event that the user named and that is left out gives a warning. */
void mt_events_choose(struct mt_events *events, struct mt_hpm_meter *thread,
                      struct mt_hpm_meter *node);

/* Gives up the right to count the node's uncore events, if this rank has it. */
void mt_events_release_node(void);

#endif
