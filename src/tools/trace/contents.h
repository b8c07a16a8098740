/* What an open trace holds, whichever its format. */
#ifndef MT_TOOLS_TRACE_CONTENTS_H
#define MT_TOOLS_TRACE_CONTENTS_H

#include "model/steps.h"
#include "output/trace/format.h"
#include "profile/profile.h"

#include <stdio.h>

/* How a site's address changed from one execution to the next, within samples. */
struct mt_steps {
    struct mt_step_counts counts;
    struct mt_recent_steps recent;
    uint64_t last_address, last_sample;
};

/* A memory operand of an instruction. MemGaze gives only its pc. */
struct mt_trace_site {
    uint64_t key; /* the pc in a MemGaze trace, else the site's number */
    uint64_t pc, offset;
    mt_text module;          /* in the catalogue; 0 if not known */
    mt_text function;        /* in `functions`; likewise */
    uint32_t size, flags;    /* as in struct mt_site_record */
    enum mt_pattern pattern; /* MT_PATTERNS if not known */
    uint32_t implied;        /* constant accesses beside it that MemGaze did not record */
    int64_t stride;
    uint64_t accesses;
    struct mt_steps steps;
    struct mt_site_reuse reuse;
};

struct mt_trace_object {
    struct mt_shape shape; /* zeros unless it is a named array */
    mt_text text;          /* the array's name, or a key of the object table */
};

struct mt_access {
    uint64_t address;
    struct mt_trace_site *site;
    uint32_t object; /* for mt_trace_object; 0 for none */
    uint32_t tid;
    int32_t cpu; /* -1 if not known */
    uint64_t time_ns, data_source, latency;
    uint64_t sample; /* counted from 1 */
    bool opens_sample, opens_thread;
};

typedef void mt_access_visitor(const struct mt_access *access, void *context);

struct mt_trace {
    FILE *file;
    char *path;
    uint64_t size;
    char *problem; /* the first one, naming the file; or NULL */

    bool ours;
    struct mt_profile catalogue; /* of ours: the job, its modules and its objects */
    struct mt_texts functions;
    struct mt_table sites;
    struct mt_buffer objects;
    uint64_t accesses, samples, threads; /* set by mt_trace_survey */

    /* Ours only. */
    struct mt_trace_header header;
    struct mt_end_record end;
    bool ended;               /* it has that record */
    struct mt_buffer runs[2]; /* where consecutive accesses are, and where single ones are */
    bool singles;             /* which of the two a scan gives; at first the former, if any */
};

static inline struct mt_trace_site *mt_trace_site(const struct mt_trace *trace, size_t number)
{
    return mt_table_at(&trace->sites, number);
}

static inline size_t mt_trace_object_count(const struct mt_trace *trace)
{
    return trace->objects.size / sizeof(struct mt_trace_object);
}

static inline const struct mt_trace_object *mt_trace_object(const struct mt_trace *trace,
                                                            uint32_t object)
{
    return object ? (const struct mt_trace_object *)trace->objects.bytes + object - 1 : NULL;
}

static inline const char *mt_trace_text(const struct mt_trace *trace, mt_text text)
{
    return mt_profile_string(&trace->catalogue, text);
}

#endif
