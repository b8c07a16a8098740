#include "hpmprof/papi.h"

#include "base/format.h"

#include <dlfcn.h>
#include <papi.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

// clang-format off
#define FUNCTIONS(F)                                                                               \
    F(library_init) F(thread_init) F(unregister_thread) F(strerror)                                \
    F(get_component_index) F(get_component_info) F(get_event_component) F(get_event_info)          \
    F(event_name_to_code) F(event_code_to_name) F(enum_cmp_event) F(query_event)                   \
    F(create_eventset) F(assign_eventset_component) F(attach) F(add_named_event)                   \
    F(start) F(read) F(stop) F(cleanup_eventset) F(destroy_eventset)
#define MEMBER(name) __typeof__(PAPI_##name) *name;
static struct { FUNCTIONS(MEMBER) } papi;
// clang-format on

static void *library;
static char load_failure[320]; /* empty after success */
static bool loaded;
static int core_component, uncore_component;

static unsigned long thread_id(void)
{
    return (unsigned long)gettid();
}

/* PAPI's soname has both parts of its version, except in the older releases of PAPI 5. */
static void *open_by_soname(int flags)
{
    char name[32];
    mt_format(name, sizeof name, "libpapi.so.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
              PAPI_VERSION_MINOR(PAPI_VERSION));
    void *found = dlopen(name, flags);
    *strrchr(name, '.') = '\0';
    return found || PAPI_VERSION_MAJOR(PAPI_VERSION) > 5 ? found : dlopen(name, flags);
}

/* The rdpmc instruction reads the calling thread's counters. Before 7.1, PAPI uses it even for a
 * set that is attached to another thread, as ours are. It decides by this flag, which it lets us
 * see. */
static void read_through_kernel(int component)
{
    PAPI_component_info_t *info = (PAPI_component_info_t *)papi.get_component_info(component);
    if (info && PAPI_VERSION < PAPI_VERSION_NUMBER(7, 1, 0, 0))
        info->fast_counter_read = 0;
}

static const char *open_library(void)
{
    /* PAPI runs one set at a time on each thread, so ours would make the application's fail. */
    if (dlsym(RTLD_DEFAULT, "PAPI_library_init") || open_by_soname(RTLD_LAZY | RTLD_NOLOAD))
        return "it is left to the application, which is linked with it";
    library = open_by_soname(RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return dlerror();
#define BIND(name)                                                                                 \
    if (!(papi.name = dlsym(library, "PAPI_" #name)))                                              \
        return dlerror();
    FUNCTIONS(BIND)
    if (papi.library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        papi.thread_init(thread_id) != PAPI_OK)
        return "its initialisation failed";
    core_component = papi.get_component_index("perf_event");
    uncore_component = papi.get_component_index("perf_event_uncore");
    read_through_kernel(core_component);
    return NULL;
}

static void load_once(void)
{
    const char *failure = open_library();
    if (failure)
        mt_format(load_failure, sizeof load_failure, "PAPI is not used: %s", failure);
    loaded = !failure;
    dlerror(); /* the application must not find ours */
}

static const char *load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    return loaded ? NULL : load_failure;
}

static const char *failure_of(int status)
{
    const char *text = status == PAPI_OK ? NULL : papi.strerror(status);
    return status == PAPI_OK || text ? text : "PAPI failed";
}

static const char *component_failure(int component)
{
    static char texts[2][240];
    char *text = texts[component != core_component];
    const PAPI_component_info_t *info = papi.get_component_info(component);
    if (info && !info->disabled)
        return NULL;
    mt_format(text, sizeof *texts, "PAPI has no %s events here: %s",
              component == core_component ? "core" : "uncore",
              info ? info->disabled_reason : "it was built without them");
    return text;
}

static const char *find_code(const char *name, int *code)
{
    const char *failure = load();
    if (failure)
        return failure;
    if (papi.event_name_to_code(name, code) == PAPI_OK && papi.query_event(*code) == PAPI_OK)
        return NULL;
    failure = component_failure(strstr(name, "_unc_") ? uncore_component : core_component);
    return failure ? failure : "PAPI knows no such event on this machine";
}

const char *mt_papi_find(const char *name, bool *uncore)
{
    int code;
    const char *failure = find_code(name, &code);
    if (failure)
        return failure;
    int component = papi.get_event_component(code);
    *uncore = component == uncore_component;
    return *uncore || component == core_component ? NULL : "it is no core or uncore event";
}

static const char *open_set(struct mt_papi_set *set, int tid)
{
    set->handle = PAPI_NULL;
    int status = papi.create_eventset(&set->handle);
    set->open = status == PAPI_OK;
    if (status == PAPI_OK)
        status =
            papi.assign_eventset_component(set->handle, tid ? core_component : uncore_component);
    /* Only an attached set may be read by another thread. */
    if (status == PAPI_OK && tid)
        status = papi.attach(set->handle, (unsigned long)tid);
    if (status != PAPI_OK)
        mt_papi_close(set);
    return failure_of(status);
}

const char *mt_papi_add(struct mt_papi_set *set, const char *name, int tid)
{
    const char *failure = set->open ? NULL : open_set(set, tid);
    return failure ? failure : failure_of(papi.add_named_event(set->handle, name));
}

const char *mt_papi_start(struct mt_papi_set *set)
{
    const char *failure = set->open ? failure_of(papi.start(set->handle)) : NULL;
    set->started = set->open && !failure;
    return failure;
}

bool mt_papi_read(const struct mt_papi_set *set, long long *values)
{
    return set->started && papi.read(set->handle, values) == PAPI_OK;
}

void mt_papi_close(struct mt_papi_set *set)
{
    if (set->started)
        papi.stop(set->handle, NULL);
    if (set->open) {
        papi.cleanup_eventset(set->handle);
        papi.destroy_eventset(&set->handle);
    }
    *set = (struct mt_papi_set){0};
}

void mt_papi_leave_thread(void)
{
    if (loaded)
        papi.unregister_thread();
}

const char *mt_papi_each_uncore(void (*visit)(const char *name, void *context), void *context)
{
    const char *failure = load();
    if (failure || (failure = component_failure(uncore_component)))
        return failure;
    int code = PAPI_NATIVE_MASK;
    for (int step = PAPI_ENUM_FIRST; papi.enum_cmp_event(&code, step, uncore_component) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        char name[PAPI_HUGE_STR_LEN];
        if (papi.event_code_to_name(code, name) == PAPI_OK)
            visit(name, context);
    }
    return NULL;
}

/* PAPI does not tell how it programs an event, but libpfm, which it has loaded, does. This is the
 * first version of that call's argument, which libpfm promises to go on accepting. */
struct pfm_request {
    struct perf_event_attr *attributes;
    char **full_name;
    size_t size;
    int index, cpu, flags, padding;
};
enum { PFM_USER_MODE = 8, PFM_FOR_PERF_EVENTS = 2 };

const char *mt_papi_encode(const char *name, struct perf_event_attr *attributes)
{
    static PAPI_event_info_t info;
    int code;
    bool uncore;
    const char *failure = mt_papi_find(name, &uncore);
    if (failure || uncore)
        return failure ? failure : "an uncore event belongs to no instruction";
    if (!find_code(name, &code) && IS_PRESET(code)) {
        if (papi.get_event_info(code, &info) != PAPI_OK || info.count != 1 ||
            strcmp(info.derived, "NOT_DERIVED") != 0)
            return "it is derived from other events";
        name = info.name[0];
    }
    int (*encode)(const char *, int, int, struct pfm_request *) =
        dlsym(library, "pfm_get_os_event_encoding");
    struct pfm_request request = {.attributes = attributes, .size = sizeof request};
    attributes->size = sizeof *attributes;
    bool encoded = encode && encode(name, PFM_USER_MODE, PFM_FOR_PERF_EVENTS, &request) == 0;
    return encoded ? NULL : "libpfm cannot encode it";
}
