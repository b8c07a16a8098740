/* The `scalar` finding: arithmetic that uses less of the CPU's vector width than it could. Only
 * loops that look easy to vectorise are named. */
#include "tools/cli/cli.h"
#include "tools/findings/loop_fault.h"
#include "tools/findings/rules.h"
#include "tools/loops/demand.h"
#include "tools/loops/gain.h"

#include <stdlib.h>
#include <string.h>

/* Setting a vector loop up, and finishing its remainder, cost about as much as this many trips. */
enum { FEWEST_VECTOR_TRIPS = 4 };
/* The test that ends the loop, and one `if`. With more, compilers seldom gain from vectors. */
enum { MOST_BRANCHES = 2 };
/* A vector loop does both sides of an `if`, so most of its work must be on the usual path. */
static const double USUAL_PART = 0.8;

static bool is_plain_loop(const struct mt_loop *loop, const struct mt_path_instruction *path,
                          size_t count)
{
    size_t branches = 0;
    double usual = 0, usual_flops = 0;
    for (size_t i = 0, next = 0; i < loop->steps.count; i++) {
        const struct mt_loop_step *step = &loop->steps.items[i];
        bool on_path = next < count && path[next].code == step->code;
        if (on_path && (step->code->work.kind == MT_WORK_CALL ||
                        step->code->work.kind == MT_WORK_INTEGER_DIVIDE ||
                        (step->code->work.flops && step->code->work.precision == MT_EXTENDED)))
            return false;
        usual += on_path ? step->passes : 0;
        usual_flops += on_path ? step->passes * step->code->work.flops : 0;
        branches += on_path && step->code->transfer == MT_BRANCH;
        next += on_path;
    }
    /* A compiler may copy the loop's one test into both sides of an `if`. */
    return loop->exit_count <= loop->latch_count && branches <= MOST_BRANCHES &&
           usual >= USUAL_PART * loop->instructions &&
           usual_flops >= USUAL_PART * loop->flops.value;
}

/* The bytes that one trip accesses through the same registers as `code` does. In an unrolled loop,
 * or in an array of small structures, several instructions together cover one stride. */
static int64_t bytes_covered(const struct mt_loop *loop, const struct mt_instruction *code)
{
    int64_t loaded = 0, stored = 0;
    for (size_t i = 0; i < loop->steps.count; i++) {
        const struct mt_instruction *other = loop->steps.items[i].code;
        if (other->address.base == code->address.base &&
            other->address.index == code->address.index) {
            loaded += other->work.loaded;
            stored += other->work.stored;
        }
    }
    return MT_MAX(loaded, stored);
}

/* The line with most of the loop's operations. */
static struct mt_spot arithmetic_spot(struct mt_view *view, const struct mt_loop *loop)
{
    struct tally {
        struct mt_spot spot;
        double flops;
    } best = {loop->spot, 0};
    struct mt_table lines = MT_TABLE_OF(struct tally, flops, 0);
    for (const struct mt_loop_step *step = loop->steps.items;
         step < loop->steps.items + loop->steps.count; step++) {
        if (!step->code->work.flops)
            continue;
        struct mt_spot spot = mt_spot_at(view, loop->module, step->code->access.offset);
        struct tally *line = mt_checked(mt_table_get(&lines, &spot));
        line->flops += step->passes * step->code->work.flops;
        /* Arithmetic that was inlined is not where the loop is mended. */
        if (line->flops > best.flops && spot.function == loop->spot.function)
            best = *line;
    }
    mt_table_free(&lines);
    return best.spot;
}

static bool walks_adjacent_elements(const struct mt_loop *loop)
{
    const struct mt_loop_access *accesses = loop->accesses.items,
                                *end = accesses + loop->accesses.count;
    for (const struct mt_loop_access *access = accesses; access < end; access++) {
        enum mt_pattern pattern = mt_locality_pattern(access->memory);
        if (!access->step || pattern == MT_PATTERN_CONSTANT ||
            access->step->code->access.pattern == MT_PATTERN_CONSTANT)
            continue;
        if (pattern == MT_PATTERN_INDIRECT ||
            access->step->code->access.pattern == MT_PATTERN_INDIRECT)
            return false;
        int64_t stride = access->step->code->access.stride;
        if (bytes_covered(loop, access->step->code) <
            llabs(stride ? stride : access->place->stride))
            return false;
    }
    return true;
}

static void examine(struct mt_suspects *suspects, const struct mt_loop *loop)
{
    const struct mt_summary *summary = suspects->summary;
    unsigned bits = summary->loops->machine.processor.vector_bits;
    if (!loop->innermost || !loop->counted || loop->owner != MT_OWNER_USER || !loop->vector_bits ||
        loop->vector_bits >= bits ||
        loop->trips.value < loop->entries * FEWEST_VECTOR_TRIPS * bits / loop->vector_bits ||
        !walks_adjacent_elements(loop))
        return;
    size_t count;
    struct mt_path_instruction *path = mt_usual_path(loop, &count);
    enum mt_independence independence =
        is_plain_loop(loop, path, count) ? mt_independence_of(path, count) : MT_TRIPS_DEPEND;
    free(path);
    if (independence == MT_TRIPS_DEPEND)
        return;
    struct mt_demand after = mt_loop_demand(summary->loops, loop, loop->accesses.items, bits);
    struct mt_suspect suspect = {.loop = loop,
                                 .gain = mt_loop_gain(summary, loop, &after),
                                 .spot = arithmetic_spot(summary->view, loop),
                                 .reduces = independence == MT_TRIPS_REDUCE,
                                 .tentative = loop->few_windows};
    mt_suspects_add(suspects, &suspect);
}

static void describe(const struct mt_summary *summary, const struct mt_suspect *suspect,
                     struct mt_finding *finding)
{
    const struct mt_loop *loop = suspect->loop;
    unsigned bits = summary->loops->machine.processor.vector_bits;
    bool scalar = loop->vector_bits < 128;
    finding->kind = "scalar";
    finding->title =
        scalar ? "A loop is not vectorised" : "A loop's vectors are narrower than the CPU's";
    finding->evidence = mt_view_name(
        summary->view,
        "Its arithmetic uses %u of the %u bits that the CPU's vectors have, though its trips look "
        "independent%s.",
        loop->vector_bits, bits, suspect->reduces ? " but for a sum" : "");
    const char *module = mt_profile_string(summary->profile, loop->module);
    if (!loop->spot.file && strstr(mt_base_name(module), ".so"))
        finding->remedy = mt_view_name(
            summary->view,
            "The loop is in %s. Link a build of it that is tuned for this CPU, such as OpenBLAS, "
            "BLIS or MKL for a BLAS. If the library is yours, compile it with -O3 -march=native.",
            mt_binary_name(summary->view, module));
    else if (suspect->reduces && scalar)
        finding->remedy = "Compile with -O3 -march=native -fopenmp-simd, and allow the sum to be "
                          "reordered with 'omp simd reduction'. That changes its rounding.";
    else if (scalar)
        finding->remedy = "Compile with -O3 -march=native. If the loop stays scalar, "
                          "-fopt-info-vec-missed or -Rpass-analysis=vector says why; 'restrict' or "
                          "'omp simd' often cures it.";
    else if (loop->vector_bits == 256)
        finding->remedy = "Compile with -march=native -mprefer-vector-width=512.";
    else
        finding->remedy = "Compile for the compute nodes' CPU, as with -march=native there.";
}

/* The cause is nearly always the compiler's options, so all such loops are one finding. */
void mt_find_scalar_loops(struct mt_findings *findings, const struct mt_summary *summary)
{
    static const struct mt_loop_rule rule = {NULL, describe};
    struct mt_suspects suspects = {.summary = summary};
    for (size_t i = 0; i < summary->loops->all.count; i++)
        if (mt_is_worth_a_look(summary, summary->loops->all.items[i]))
            examine(&suspects, summary->loops->all.items[i]);
    mt_suspects_offer(&suspects, &rule, findings, NULL);
}
