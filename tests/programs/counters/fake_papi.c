/* Stands in for PAPI on a machine with memory controllers, and for a PAPI that fails. Each event
 * counts at a fixed rate. FAKE_PAPI_FAILS names a function that gives an error: init or read. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <papi.h>

enum { CORE, UNCORE, FIRST_UNCORE = 4, MOST_SETS = 64, CORE_COUNTERS = 3 };

static const struct {
    const char *name;
    int per_microsecond;
} events[] = {
    {"PAPI_TOT_CYC", 2000},
    {"PAPI_TOT_INS", 3000},
    {"PAPI_BR_INS", 400},
    {"PAPI_BR_MSP", 20},
    {"skx_unc_imc0::UNC_M_CAS_COUNT", 100},
    {"skx_unc_imc0::UNC_M_CLOCKTICKS", 1},
    {"skx_unc_imc1::UNC_M_CAS_COUNT", 150},
};
enum { EVENT_COUNT = sizeof events / sizeof *events };

static struct {
    int count, rates[64];
} sets[MOST_SETS];
static int set_count;
static PAPI_component_info_t enabled = {.fast_counter_read = 1};

static int fails(const char *function)
{
    const char *chosen = getenv("FAKE_PAPI_FAILS");
    return chosen && strcmp(chosen, function) == 0;
}

int PAPI_library_init(int version)
{
    return fails("init") ? PAPI_ESYS : version;
}

int PAPI_event_name_to_code(const char *name, int *code)
{
    for (*code = 0; *code < EVENT_COUNT; ++*code)
        if (strncmp(name, events[*code].name, strlen(events[*code].name)) == 0)
            return PAPI_OK;
    return PAPI_ENOEVNT;
}

int PAPI_event_code_to_name(int code, char *name)
{
    memcpy(name, events[code].name, strlen(events[code].name) + 1);
    return PAPI_OK;
}

int PAPI_enum_cmp_event(int *code, int step, int component)
{
    *code = step == PAPI_ENUM_FIRST ? FIRST_UNCORE : *code + 1;
    return component == UNCORE && *code < EVENT_COUNT ? PAPI_OK : PAPI_ENOEVNT;
}

int PAPI_get_event_component(int code)
{
    return code < FIRST_UNCORE ? CORE : UNCORE;
}

int PAPI_get_component_index(const char *name)
{
    return strstr(name, "uncore") ? UNCORE : CORE;
}

int PAPI_create_eventset(int *set)
{
    *set = set_count++;
    return *set < MOST_SETS ? PAPI_OK : PAPI_ENOMEM;
}

int PAPI_add_named_event(int set, const char *name)
{
    int code;
    if (PAPI_event_name_to_code(name, &code) != PAPI_OK)
        return PAPI_ENOEVNT;
    if (code < FIRST_UNCORE && sets[set].count == CORE_COUNTERS)
        return PAPI_ECNFLCT;
    /* Only the first socket has traffic, and it writes half as much as it reads. */
    int idle = code >= FIRST_UNCORE && !strstr(name, ":cpu=0");
    sets[set].rates[sets[set].count++] =
        idle ? 0 : events[code].per_microsecond / (strstr(name, ":WR") ? 2 : 1);
    return PAPI_OK;
}

int PAPI_read(int set, long long *values)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    for (int i = 0; i < sets[set].count; i++)
        values[i] = (now.tv_sec * 1000000LL + now.tv_nsec / 1000) * sets[set].rates[i];
    return fails("read") ? PAPI_ESYS : PAPI_OK;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

const PAPI_component_info_t *PAPI_get_component_info(int component)
{
    return &enabled;
}

char *PAPI_strerror(int status)
{
    return status == PAPI_ECNFLCT ? "no counter is free" : "it failed";
}

#define SUCCEEDS(name, ...)                                                                        \
    int PAPI_##name(__VA_ARGS__)                                                                   \
    {                                                                                              \
        return PAPI_OK;                                                                            \
    }
SUCCEEDS(thread_init, unsigned long (*id)(void))
SUCCEEDS(unregister_thread, void)
SUCCEEDS(query_event, int code)
SUCCEEDS(get_event_info, int code, PAPI_event_info_t *info)
SUCCEEDS(assign_eventset_component, int set, int component)
SUCCEEDS(attach, int set, unsigned long tid)
SUCCEEDS(start, int set)
SUCCEEDS(stop, int set, long long *values)
SUCCEEDS(cleanup_eventset, int set)
SUCCEEDS(destroy_eventset, int *set)
