/* Stands in for papi.c in a build without PAPI, where the kernel's own events are all there is. */
#include "hpmprof/papi.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static const char absent[] = "memtrace was built without PAPI";

const char *mt_papi_find(const char *name, bool *uncore)
{
    return absent;
}

const char *mt_papi_add(struct mt_papi_set *set, const char *name, int tid)
{
    return absent;
}

const char *mt_papi_start(struct mt_papi_set *set)
{
    return NULL;
}

bool mt_papi_read(const struct mt_papi_set *set, long long *values)
{
    return false;
}

void mt_papi_close(struct mt_papi_set *set)
{
}

void mt_papi_leave_thread(void)
{
}

const char *mt_papi_each_uncore(void (*visit)(const char *name, void *context), void *context)
{
    return absent;
}

const char *mt_papi_encode(const char *name, struct perf_event_attr *attributes)
{
    return absent;
}
