#include "hpmprof/choice.h"

#include "base/file.h"
#include "base/flavour.h"
#include "base/format.h"
#include "base/printable.h"
#include "base/settings.h"
#include "base/words.h"
#include "hpmprof/catalogue.h"
#include "hpmprof/kernel_events.h"
#include "hpmprof/warn.h"
#include "runtime/session/session.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { MOST_LISTED_GROUPS = 256, MOST_SOCKETS = 64 };

struct choice {
    struct mt_events *events;
    struct mt_hpm_meter *thread, *node;
    unsigned socket_cpus[MOST_SOCKETS], socket_count, channels;
};

static int node_claim = -1;

bool mt_events_wanted(void)
{
    return mt_flavour == MT_FLAVOUR_mpihpm || mt_settings.hpm_group >= 0 ||
           mt_settings.hpm_group_list || mt_settings.hpm_event_list;
}

/* This rank's turn in the list, or -1 if that names no group. */
static int listed_group(const char *list, unsigned rank)
{
    int groups[MOST_LISTED_GROUPS];
    unsigned count = 0;
    for (char word[32], *end;
         count < MOST_LISTED_GROUPS && mt_next_word(&list, word, sizeof word);) {
        if (strcasecmp(word, "all") == 0)
            return (int)(rank % MT_GROUPS);
        long group = strtol(word, &end, 10);
        if (*end || group < 0 || group >= MT_GROUPS)
            mt_hpm_warn("ignoring \"%s\" in HPM_GROUP_LIST: the groups are 0 to %d, or all",
                        MT_PRINTABLE(word), MT_GROUPS - 1);
        else
            groups[count++] = (int)group;
    }
    return count ? groups[rank % count] : -1;
}

static unsigned own_group(void)
{
    const char *list = mt_settings.hpm_group_list;
    int64_t group = list ? listed_group(list, (unsigned)mt_session.identity.rank) : -1;
    if (group < 0)
        group = mt_settings.hpm_group;
    return group >= 0 ? (unsigned)group : mt_settings.hpm_event_list ? MT_LIST_GROUP : 0;
}

/* Uncore counters see the whole node, so one rank reads them: the first to take a name that is the
 * job's own. An abstract socket is such a name; it leaves no file, and nothing listens on it. */
static bool claim_node(void)
{
    if (node_claim >= 0)
        return true;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    mt_format(address.sun_path + 1, sizeof address.sun_path - 1, "memtrace-uncore-%lx",
              mt_session.identity.token);
    node_claim = mt_file_set_aside(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (node_claim >= 0 && bind(node_claim, (struct sockaddr *)&address, sizeof address) != 0)
        mt_events_release_node();
    return node_claim >= 0;
}

void mt_events_release_node(void)
{
    if (node_claim >= 0)
        close(node_claim);
    node_claim = -1;
}

static const char *find_route(struct mt_hpm_event *event)
{
    struct perf_event_attr attributes = {0};
    bool kernel_knows = mt_kernel_event(event->name, &attributes), uncore = false;
    /* These need no hardware counter. Opened directly, they go on working if PAPI's set fails. */
    if (kernel_knows && attributes.type == PERF_TYPE_SOFTWARE)
        return mt_kernel_event_refusal(&attributes);
    const char *failure = mt_papi_find(event->name, &uncore);
    if (!failure)
        event->route = uncore ? MT_THROUGH_PAPI_UNCORE : MT_THROUGH_PAPI;
    return kernel_knows ? NULL : failure;
}

/* Returns NULL if the event is counted, be it by another rank of this node; or why not. */
static const char *try_event(struct choice *choice, const char *name)
{
    struct mt_events *events = choice->events;
    for (size_t i = 0; i < events->count; i++)
        if (strcasecmp(events->items[i].name, name) == 0)
            return NULL;
    if (events->count == MT_MOST_EVENTS)
        return "a group holds 64 events at most";
    struct mt_hpm_event *event = &events->items[events->count];
    *event = (struct mt_hpm_event){.route = MT_THROUGH_KERNEL};
    if (mt_format(event->name, sizeof event->name, "%s", name) < strlen(name))
        return "its name is too long";
    const char *failure = find_route(event);
    bool uncore = event->route == MT_THROUGH_PAPI_UNCORE;
    if (!failure && (!uncore || claim_node()))
        failure = mt_hpm_meter_add(uncore ? choice->node : choice->thread, event);
    events->count += !failure;
    return failure;
}

static void insist_on(struct choice *choice, const char *name)
{
    const char *failure = try_event(choice, name);
    if (failure)
        mt_hpm_warn("event %s is not counted: %s", mt_printable((char[160]){0}, 160, name),
                    failure);
}

/* Returns NULL, or why the last of its names is not counted. */
static const char *try_quantity(struct choice *choice, enum mt_quantity quantity)
{
    const char *failure = NULL;
    for (const struct mt_named_event *entry = mt_catalogue; entry->name; entry++)
        if (entry->quantity == quantity && !(failure = try_event(choice, entry->name)))
            break;
    return failure;
}

static void find_sockets(struct choice *choice)
{
    uint64_t seen = 0;
    for (long cpu = 0, cpus = sysconf(_SC_NPROCESSORS_CONF); cpu < cpus; cpu++) {
        char path[96], text[16];
        mt_format(path, sizeof path, "/sys/devices/system/cpu/cpu%ld/topology/physical_package_id",
                  cpu);
        if (mt_file_read_line(path, text, sizeof text) != 0)
            continue;
        uint64_t bit = UINT64_C(1) << strtoul(text, NULL, 10) % MOST_SOCKETS;
        if (!(seen & bit))
            choice->socket_cpus[choice->socket_count++] = (unsigned)cpu;
        seen |= bit;
    }
}

static void add_if_channel(const char *name, void *context)
{
    struct choice *choice = context;
    const char *tail = strstr(name, MT_CHANNEL_EVENT);
    if (!tail || strcmp(tail, MT_CHANNEL_EVENT) != 0)
        return;
    choice->channels++;
    for (unsigned i = 0; i < 2 * choice->socket_count; i++) {
        char full[2 * MT_EVENT_NAME_SIZE];
        mt_format(full, sizeof full, "%s:%s:cpu=%u", name, i % 2 ? "WR" : "RD",
                  choice->socket_cpus[i / 2]);
        insist_on(choice, full);
    }
}

static void choose_channels(struct choice *choice)
{
    find_sockets(choice);
    const char *failure = mt_papi_each_uncore(add_if_channel, choice);
    if (!choice->channels)
        mt_hpm_warn("memory traffic is not counted: %s",
                    failure ? failure : "PAPI lists no memory controller that memtrace knows");
}

static void choose_group(struct choice *choice, unsigned group)
{
    const char *failure = NULL;
    for (const enum mt_quantity *quantity = mt_group_quantities(group); *quantity; quantity++)
        failure = try_quantity(choice, *quantity);
    bool no_hardware = !choice->events->count;
    try_quantity(choice, MT_CPU_TIME);
    try_quantity(choice, MT_PAGE_FAULTS);
    if (no_hardware)
        mt_hpm_warn("no hardware event is counted (%s), so the counter report has only times%s",
                    failure, choice->events->count ? " and software events" : "");
    if (group == MT_MEMORY_GROUP)
        choose_channels(choice);
}

void mt_events_choose(struct mt_events *events, struct mt_hpm_meter *thread,
                      struct mt_hpm_meter *node)
{
    struct choice choice = {.events = events, .thread = thread, .node = node};
    events->count = 0;
    events->group = own_group();
    if (events->group != MT_LIST_GROUP) {
        choose_group(&choice, events->group);
        return;
    }
    char name[2 * MT_EVENT_NAME_SIZE];
    for (const char *list = mt_settings.hpm_event_list; mt_next_word(&list, name, sizeof name);)
        insist_on(&choice, name);
}
