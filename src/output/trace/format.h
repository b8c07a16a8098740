/* The format of a saved trace (docs/user/traces.md): a header, then records, all little-endian. A
 * reader skips records of a type that it does not know, so types may be added without a new
 * version. */
#ifndef MT_OUTPUT_TRACE_FORMAT_H
#define MT_OUTPUT_TRACE_FORMAT_H

#include "profile/locality.h"
#include "profile/shape.h"

#define MT_TRACE_MAGIC "\x89mttrace\r\n\x1a"
enum { MT_TRACE_VERSION = 1 };

struct mt_trace_header {
    char magic[sizeof MT_TRACE_MAGIC];
    uint32_t version;
    int64_t period; /* as MEMTRACE_PERIOD; -1 if the overhead budget set it */
    uint64_t token; /* the job's */
    uint64_t rank;
};

enum mt_record_type {
    MT_RECORD_PROFILE, /* a data file with rows on the job, modules or objects; they all merge */
    MT_RECORD_SITE,    /* mt_site_record, then its module's path */
    MT_RECORD_OBJECT,  /* an mt_shape and an array's name, or zeros and a key of the object table */
    MT_RECORD_ACCESSES, /* mt_accesses_record, then any number of mt_saved_access */
    MT_RECORD_END,      /* mt_end_record, then an mt_site_reuse for each site */
};

/* Texts end in a NUL. Sites are numbered from 0 and objects from 1, in the order of their records,
 * which come before their first use. */
struct mt_trace_record {
    uint32_t type, size; /* of what follows */
};

enum { MT_SITE_LOADS = 1, MT_SITE_STORES = 2, MT_SITE_FIXED = 4 };

struct mt_site_record {
    uint64_t pc, offset;
    uint32_t size, flags; /* both 0 if not known */
};

enum {
    MT_ACCESSES_OPEN_SAMPLE = 1, /* otherwise they follow the thread's previous ones directly */
    MT_ACCESSES_SINGLE = 2,      /* one access, sampled alone */
};

struct mt_accesses_record {
    uint32_t thread; /* threads that do not overlap in time may share a number */
    uint32_t tid, cpu, flags;
    uint64_t time_ns;     /* CLOCK_MONOTONIC, when they were handed over */
    uint64_t data_source; /* perf's data_src; 0 unless the hardware measured the access */
    uint64_t latency;     /* cycles; 0 if not measured */
};

struct mt_saved_access {
    uint64_t address;
    uint32_t site, object;
};

struct mt_end_record {
    uint64_t
        sampled; /* accesses in the run's samples, even those that came after the trace stopped */
    double accesses; /* the estimate for the whole run; 0 if there is none */
};

/* The accesses of the site's instruction in the whole run, as in struct mt_locality: by reuse
 * distance, and last those beyond. */
struct mt_site_reuse {
    float bins[MT_REUSE_BINS + 1];
};

#endif
