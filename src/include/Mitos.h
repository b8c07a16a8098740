/* The interface of the Mitos library, as memtrace provides it for C and C++. Link with -lmemtrace.
 * A misuse gives one warning on standard error. */
#ifndef MEMTRACE_MITOS_H
#define MEMTRACE_MITOS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fields without a comment are always zero. */
typedef struct perf_event_sample {
    uint64_t sample_id;
    uint64_t ip;       /* the instruction */
    uint32_t pid, tid; /* who ran it */
    uint64_t time;     /* CLOCK_MONOTONIC, in nanoseconds */
    uint64_t addr;     /* of the data */
    uint64_t id, stream_id;
    uint32_t cpu; /* where it ran */
    uint32_t res;
    uint64_t period; /* how many of the accesses that memtrace saw it stands for */
    uint64_t nr, *ips;
    uint32_t raw_size;
    char *raw_data;
    uint64_t bnr, abi, *regs, stack_size;
    char *stack_data;
    uint64_t dyn_size;
    uint64_t weight;   /* the latency in cycles; 0 unless hardware measured it */
    uint64_t data_src; /* a union perf_mem_data_src; likewise */
    uint64_t transaction;

    /* From Mitos_resolve_symbol. Outside every named array they are 0, 1, zeros and "??". */
    size_t data_size, num_dims, access_index[3];
    const char *data_symbol;
} perf_event_sample;

/* Mitos_create_output fills it in. */
typedef struct mitos_output {
    bool ok;
    char *dname_topdir, *dname_datadir, *dname_srcdir;
    char *fname_raw, *fname_processed;
    void *recorder;
} mitos_output;

typedef enum sample_mode { SMPL_MEMORY, SMPL_INSTRUCTIONS } sample_mode;
typedef void (*sample_handler_fn_t)(struct perf_event_sample *sample, void *argument);
typedef void (*end_fn_t)(void *argument);

/* Names an array in reports and samples, until it is removed or its block is freed. The first of
 * the dimensions varies fastest. These two need no other call of this interface. */
void Mitos_add_symbol(const char *name, void *base, size_t element_size, size_t *dimensions,
                      unsigned dimension_count);
void Mitos_remove_symbol(const char *name);

/* SMPL_INSTRUCTIONS gives the timer's samples, which have no address. */
void Mitos_set_sample_mode(enum sample_mode mode);
/* One in this many of the accesses in memtrace's sampling windows is taken. Default: 4000. */
void Mitos_set_sample_period(uint64_t period);
/* Loads whose latency was measured, and is less than this, are left out. */
void Mitos_set_sample_threshold(uint64_t cycles);
void Mitos_set_handler_fn(sample_handler_fn_t handler, void *argument);
void Mitos_set_end_fn(end_fn_t function, void *argument);

/* Only the calling process can be sampled: `pid` is 0 or its own. */
void Mitos_prepare(pid_t pid);
/* Samples all threads. */
void Mitos_begin_sampler(void);
/* Calls the handler for each sample, and then the end function, on the calling thread. */
void Mitos_end_sampler(void);

void Mitos_resolve_symbol(struct perf_event_sample *sample);
long Mitos_x_index(struct perf_event_sample *sample);
long Mitos_y_index(struct perf_event_sample *sample);
long Mitos_z_index(struct perf_event_sample *sample);
const char *Mitos_hit_type(struct perf_event_sample *sample);
const char *Mitos_data_source(struct perf_event_sample *sample);

/* These write a folder for MemAxes, and return 0, or 1 after a failure. Mitos_post_process runs
 * `memtrace export --mitos`, which finds the binaries itself. */
int Mitos_create_output(mitos_output *output);
int Mitos_pre_process(mitos_output *output);
int Mitos_write_sample(struct perf_event_sample *sample, mitos_output *output);
int Mitos_post_process(const char *binary, mitos_output *output);

#ifdef __cplusplus
}
#endif

#endif
