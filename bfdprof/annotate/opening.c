/* The start of both programs' output. mpitrace's wording is kept, since scripts read it. */
#include "base/printable.h"
#include "bfdprof/annotate/input.h"
#include "tools/cli/cli.h"

#include <inttypes.h>
#include <string.h>

/* A library that holds less of the hits than this earns no remark on its debug information. */
static const double NOTABLE_SHARE = 0.01;

static uint64_t total_hits(const struct mt_input *input)
{
    uint64_t hits = 0;
    for (size_t i = 0; i < input->binaries.count; i++)
        hits += ((const struct mt_sum *)mt_table_at(&input->binaries, i))->weight.hits;
    return hits;
}

static void put_libraries(FILE *out, const struct mt_input *input, struct mt_table *libraries)
{
    if (libraries->count)
        mt_put_ranking(out, &input->columns, libraries, "Shared library profile:", "sharedlib", 10);
}

static void put_hpm_opening(FILE *out, const struct mt_input *input)
{
    const struct mt_histogram *histogram = &input->histogram;
    uint64_t hits = total_hits(input);
    fprintf(out, "%10" PRIu64 " hits at %u program-text locations,\n", hits, histogram->bins.count);
    fprintf(out, "%10" PRIu64 " hits outside the program-text section,\n", histogram->outside);
    fprintf(out, "%10" PRIu64 " hits total.\n", hits + histogram->outside);
    fprintf(out, "HPM sampling using event = %s, threshold = %" PRIu64 ".\n",
            MT_PRINTABLE(histogram->event), histogram->threshold);
    struct mt_table libraries = MT_SUMS;
    for (size_t i = 0; i < histogram->others.count; i++) {
        const struct mt_histogram_bin *other = mt_table_at(&histogram->others, i);
        const char *name = mt_texts_get(&histogram->names, other->key);
        if (!strchr(name, '/')) /* a function, with HPM_PROFILE_HANDLER=symbol */
            name = mt_symbols_demangle(input->symbols, name);
        mt_sums_add(&libraries, NULL, i, name, &(struct mt_weight){.hits = other->hits});
    }
    put_libraries(out, input, &libraries);
    mt_sums_free(&libraries);
}

static void put_timer_totals(FILE *out, uint64_t hits, size_t places, double cpu_s)
{
    fprintf(out, "Got a total of %" PRIu64 " hits at %zu program-counter locations,\n", hits,
            places);
    fprintf(out, "corresponding to a cpu time of about %.2f seconds.\n", cpu_s);
}

static void put_vmon_opening(FILE *out, const struct mt_input *input)
{
    uint64_t hits = total_hits(input);
    put_timer_totals(out, hits, input->histogram.bins.count, 1e-9 * MT_VMON_HIT_NS * (double)hits);
    if (input->histogram.outside)
        fprintf(out, "Another %" PRIu64 " hits fell outside the program-text section.\n",
                input->histogram.outside);
}

static void put_profile_opening(FILE *out, struct mt_input *input)
{
    const struct mt_profile *profile = &input->profile;
    double cpu_s = 0;
    size_t places = 0;
    MT_EACH_ROW(row, profile, pc)
        cpu_s += row->cpu_s;
    for (size_t i = 0; i < input->instructions.count; i++)
        places += ((const struct mt_sum *)mt_table_at(&input->instructions, i))->weight.hits > 0;
    put_timer_totals(out, total_hits(input), places, cpu_s);
    fprintf(out, "All threads of %zu of %" PRIu64 " ranks are included.%s\n",
            MT_ROW_COUNT(profile, rank), mt_profile_job(profile)->size,
            mt_profile_complete(profile) ? "" : " The profile is incomplete.");
    if (input->columns.cache_count)
        fputs("Accesses are estimates for the whole run. miss% is predicted for a fully "
              "associative cache\nof that size, +- its 95% interval; ? marks too few samples to "
              "tell.\n",
              out);
    put_libraries(out, input, &input->binaries);
}

static void remark_on_binaries(const struct mt_input *input)
{
    double notable = NOTABLE_SHARE * (double)total_hits(input);
    if (mt_binary_state(input->program) != MT_BINARY_OK)
        mt_remark("%s", mt_binary_problem(input->program));
    for (size_t i = 0; i < input->binaries.count; i++) {
        const struct mt_sum *sum = mt_table_at(&input->binaries, i);
        enum mt_binary_state state = mt_binary_state(sum->owner);
        if (sum->owner != input->program && state != MT_BINARY_OK &&
            (state != MT_BINARY_NO_LINES || (double)sum->weight.hits > notable))
            mt_remark("%s", mt_binary_problem(sum->owner));
    }
}

void mt_put_opening(FILE *out, struct mt_input *input)
{
    remark_on_binaries(input);
    if (!input->instructions.count)
        mt_remark("%s holds no samples%s", input->samples_path,
                  input->is_histogram ? " in the program's own code" : "");
    fprintf(out, "Using executable file : %s, histogram file : %s.\n",
            MT_PRINTABLE(input->program_path), MT_PRINTABLE(input->samples_path));
    if (!input->is_histogram)
        put_profile_opening(out, input);
    else if (input->histogram.format == MT_HISTOGRAM_HPM)
        put_hpm_opening(out, input);
    else
        put_vmon_opening(out, input);
}
