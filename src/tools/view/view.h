/* A profile with its places resolved, and summed by function, source line, object and region.
 * Strings live as long as the view. Nothing here fails: without memory, the program exits. */
#ifndef MT_TOOLS_VIEW_VIEW_H
#define MT_TOOLS_VIEW_VIEW_H

#include "bfdprof/symbols/symbols.h"
#include "profile/profile.h"
#include "tools/view/owner.h"

/* What was measured of a part of the program. Costs add up. */
struct mt_cost {
    uint64_t samples; /* of the program counter */
    double cpu_s;
    struct mt_locality memory;
    uint64_t latency_samples, latency_cycles;
};

/* The kinds of time that line_times.h charges to source lines. */
enum mt_line_time {
    MT_LINE_SYSTEM,      /* in the kernel */
    MT_LINE_BLOCKED,     /* asleep, or waiting for I/O or a lock */
    MT_LINE_CAUSED_WAIT, /* that other ranks waited while the line ran */
    MT_LINE_CAUSED_IDLE, /* that other threads were idle while it ran */
    MT_LINE_TIMES
};

/* A function, a source line, an object or a region. */
struct mt_entry {
    const char *name;   /* never NULL; of a line, the function that it is in, even if inlined */
    const char *symbol; /* of a function, the linker's name; or NULL */
    const char *module; /* its path; NULL for regions and for objects in no file */
    const char *file;   /* NULL if unknown. A function's busiest line; an object's allocation */
    unsigned line;
    size_t index; /* in its list */
    struct mt_cost cost;
    double seconds[MT_LINE_TIMES]; /* lines only */

    /* Functions and lines: the step, in bytes, of their strided instruction that misses most. */
    int64_t stride;
    double stride_weight;

    /* Objects. Those that one line allocates are one entry. */
    enum mt_object_kind kind;
    uint64_t allocations, bytes;
    bool estimated; /* only a sample of its blocks was followed */

    const struct mt_region_row *region; /* regions; NULL if it has no time */
    double mpi_s;                       /* regions: in MPI calls, summed over the ranks */
};

struct mt_entries {
    struct mt_entry **items; /* the most time first; then, as for objects, the most far accesses */
    size_t count;
    struct mt_table index;
};

/* An instruction. */
struct mt_place {
    mt_text module;
    uint64_t offset;
    const char *function; /* never NULL. Without a symbol it is "(app+0x1a40)" or "(libm.so.6)" */
    const char *symbol;   /* the linker's name of the function; or NULL */
    uint64_t function_start, function_size; /* 0 if unknown */
    bool is_openmp_body;
    struct mt_frame *frames; /* its own line, then that of each call that it was inlined by */
    size_t frame_count;      /* 1 at least */
    /* The user's line: of the frames that were inlined here, the innermost that is the user's. If
     * none is, it is the innermost of all. Its function is never NULL. */
    struct mt_frame frame;
    enum mt_owner owner; /* of that frame. If it is not the user, see user_line.h */
    /* The entries that its accesses count for, and its own cost. They are NULL if it has none; the
     * line is also NULL if the binary does not give one, or if it is not the user's. */
    struct mt_entry *function_entry, *line_entry;
    struct mt_cost *cost;
    int64_t stride; /* its usual step in bytes, or 0 */
    double stride_accesses;
};

/* The row of most of the view's tables. Its value is on the heap, so that it never moves. */
struct mt_view_slot {
    uint64_t key[2];
    void *value;
    size_t count; /* if the value is an array */
};

struct mt_view {
    const struct mt_profile *profile;
    struct mt_symbols *symbols;
    struct mt_cost total;
    struct mt_entries functions, lines, objects, regions;
    struct mt_table places; /* of struct mt_place *, after a key; see mt_view_place_at */
    struct mt_table object_keys, contexts, names, binaries;
    /* The user's functions that were inlined somewhere. Each has the cost of all its copies, with
     * what was inlined into them, so these overlap each other and `functions`. */
    struct mt_entries inlined;
    bool shows_internals; /* see call_path.h */
    /* What the view's own files remember. */
    struct mt_table callers, region_starts, skids, owners, file_names, inlined_lines;
    bool has_callers, has_region_starts;
    bool has_line_time[MT_LINE_TIMES];
};

/* `profile` must outlive the view, unchanged. `options` may be NULL. */
struct mt_view *mt_view_open(const struct mt_profile *profile,
                             const struct mt_symbols_options *options);
void mt_view_close(struct mt_view *view);

/* Views that are opened from now on keep the frames, functions and lines of the runtimes, MPI and
 * memtrace, which are otherwise folded into the user's call. */
void mt_views_show_internals(void);

/* mt_load and mt_view_open in one, and the reverse. */
struct mt_view *mt_view_load(const char *path, const char *search_path);
void mt_view_unload(struct mt_view *view);

struct mt_binary *mt_view_binary(struct mt_view *view, mt_text module);

/* Whether anything has asked for that binary yet. */
bool mt_view_has_opened(const struct mt_view *view, mt_text module);

/* The module with this path, or 0. */
mt_text mt_view_module(const struct mt_view *view, const char *path);

/* The instruction at `offset`. For a return address, pass offset - 1. */
struct mt_place *mt_view_place(struct mt_view *view, mt_text module, uint64_t offset);

/* A place that stands for all of an owner's code, such as "(OpenMP runtime)". */
struct mt_place *mt_view_owner_place(struct mt_view *view, enum mt_owner owner, mt_text module);

/* mt_frame_owner, but quick. The frame's strings must be this view's. */
enum mt_owner mt_view_frame_owner(struct mt_view *view, const struct mt_frame *frame);

/* The function that a line is written in, given the function that holds its code after inlining. */
const char *mt_view_source_function(const struct mt_view *view, const char *holder,
                                    const char *file, unsigned line);

/* The shortest end of the file's path that tells it from the user's other source files: "step.c",
 * or "ocean/step.c" if there is an ice/step.c too. */
const char *mt_view_short_path(struct mt_view *view, const char *file);

/* The entry of the place's source line, or NULL if it has no line. A line that had no entry is
 * added at the end of `lines`, with no cost. Entries never move, but `lines.items` may. */
struct mt_entry *mt_view_line(struct mt_view *view, const struct mt_place *place);

/* A binary's file name. That of a Python extension loses the tag of its ABI, which is long. */
const char *mt_binary_name(struct mt_view *view, const char *path);

/* Every place that has been asked for, which includes all that have a cost. */
size_t mt_view_place_count(const struct mt_view *view);
struct mt_place *mt_view_place_at(const struct mt_view *view, size_t index);

/* The entry for a key of the object table; NULL for the empty key. */
struct mt_entry *mt_view_object(const struct mt_view *view, mt_text object);

/* The regions that a context is made of. */
struct mt_entry *const *mt_view_regions(const struct mt_view *view, mt_text context, size_t *count);

/* A formatted string that lives as long as the view. Equal strings get equal pointers. */
const char *mt_view_name(struct mt_view *view, const char *format, ...) MT_PRINTF(2, 3);

/* The fraction of all PC samples. */
double mt_view_time_share(const struct mt_view *view, const struct mt_cost *cost);

/* "heap", "static", "stack" or "named". */
const char *mt_object_kind_name(enum mt_object_kind kind);

/* Accesses that a 32 KiB cache misses. */
double mt_far_accesses(const struct mt_locality *locality);

void mt_cost_add(struct mt_cost *sum, const struct mt_cost *term);

/* For the view's own files: the row with this key, which is valid until the table next grows; and
 * the entry with this key, which starts as a copy of `label`. */
struct mt_view_slot *mt_view_slot(struct mt_table *table, uint64_t first, uint64_t second);
struct mt_entry *mt_entry_for(struct mt_entries *entries, const void *first, uint64_t second,
                              const struct mt_entry *label);

#endif
