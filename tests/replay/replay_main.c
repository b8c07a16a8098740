/* Scores the sampler and the estimator on the made-up programs (docs/internals/estimator.md).
 *
 * Usage: replay [-r RUNS] [-s SECONDS] [-p PART-OF-NAME] [-v VARIANT] [-b] [VARIANT...]
 *
 * Without a variant it prints a row for each program. A variant is NAME=VALUE[,NAME=VALUE...], with
 * names from model/tuning.def, and gets one row for the mean of the programs. "sweep" stands for
 * every number halved and doubled in turn. -b prints each program's histogram beside the exact one.
 * -v changes the numbers that all rows start from.
 */
#include "model/tuning.h"
#include "programs.h"
#include "score.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_VARIANTS = 256, LABEL_BYTES = 100 };

static const struct {
    const char *name;
    size_t offset;
} numbers[] = {
#define TUNE(name, value) {#name, offsetof(struct mt_tuning, name)},
#include "model/tuning.def"
};

static struct variant {
    char label[LABEL_BYTES];
    struct mt_tuning tuning;
    struct score sum;
    double worst_far;
} variants[MOST_VARIANTS];
static size_t variant_count;

static double *number_in(struct mt_tuning *tuning, size_t index)
{
    return (double *)((char *)tuning + numbers[index].offset);
}

static void fail(const char *problem, const char *subject)
{
    fprintf(stderr, "replay: %s: %s\n", problem, subject);
    exit(2);
}

static void add_variant(char *text)
{
    if (variant_count == MOST_VARIANTS)
        fail("too many variants", text);
    struct variant *variant = &variants[variant_count++];
    *variant = (struct variant){.tuning = mt_tuning, .worst_far = 1};
    snprintf(variant->label, sizeof variant->label, "%s", *text ? text : "mean");
    for (char *value; (value = strsep(&text, ",")) && *value;) {
        const char *name = strsep(&value, "=");
        size_t i = 0;
        while (i < MT_LENGTH(numbers) && strcmp(numbers[i].name, name) != 0)
            i++;
        if (i == MT_LENGTH(numbers) || !value)
            fail("not NAME=VALUE with a name from model/tuning.def", name);
        *number_in(&variant->tuning, i) = strtod(value, NULL);
    }
}

static void add_sweep(void)
{
    for (size_t i = 0; i < 2 * MT_LENGTH(numbers); i++) {
        char text[LABEL_BYTES];
        snprintf(text, sizeof text, "%s=%g", numbers[i / 2].name,
                 *number_in(&mt_tuning, i / 2) * (i % 2 ? 2 : 0.5));
        add_variant(text);
    }
}

static void print_score(const char *label, const struct score *score)
{
    printf("%-30s", label);
    for (size_t i = 0; i < MEASURES; i++)
        printf(" %8.3f", score->mean[i]);
}

static void print_share(const char *label, double estimated, double exact)
{
    printf("  %-10s %8.4f%% estimated, %8.4f%% exact\n", label, 100 * estimated, 100 * exact);
}

static void print_bins(const struct trace *trace, struct simulation_options options, unsigned runs)
{
    static struct answer estimate;
    struct mt_locality sum = {0};
    const struct mt_locality *exact = &trace->exact.all;
    for (unsigned run = 0; run < runs; run++, options.seed++) {
        struct simulation *simulation = simulate(trace, options);
        simulation_estimate(simulation, &estimate);
        mt_locality_add(&sum, &estimate.all);
        simulation_free(simulation);
    }
    for (size_t bin = MT_FAR_BIN - 1; bin < MT_REUSE_BINS; bin++)
        if (sum.reuse[bin] > 0 || exact->reuse[bin] > 0)
            printf("  bin %-6zu %8.4f%% estimated, %8.4f%% exact\n", bin,
                   100 * sum.reuse[bin] / sum.accesses, 100 * exact->reuse[bin] / exact->accesses);
    print_share("beyond", sum.beyond / sum.accesses, 0);
    for (size_t level = 0; level < MT_SET_LEVELS; level++) {
        print_share(level ? "L2 misses" : "L1 misses", sum.real.misses[level] / sum.accesses,
                    exact->real.misses[level] / exact->accesses);
        print_share("conflicts", mt_locality_conflict_ratio(&sum, level),
                    mt_locality_conflict_ratio(exact, level));
    }
    print_share("TLB misses", mt_locality_tlb_miss_ratio(&sum), mt_locality_tlb_miss_ratio(exact));
}

static void score_variants(const char *name, const struct trace *trace,
                           struct simulation_options options, unsigned runs, double weight)
{
    for (struct variant *variant = variants; variant < variants + variant_count; variant++) {
        mt_tuning = variant->tuning;
        struct score score = score_replays(trace, options, runs);
        for (size_t i = 0; i < MEASURES; i++) {
            variant->sum.mean[i] += weight * score.mean[i];
            variant->sum.variance[i] += weight * weight * score.variance[i];
        }
        variant->worst_far = fmin(variant->worst_far, score.mean[MEASURE_FAR]);
        if (variant_count == 1) {
            print_score(name, &score);
            putchar('\n');
        }
    }
}

static void print_variants(void)
{
    struct score errors = {0};
    for (const struct variant *variant = variants; variant < variants + variant_count; variant++) {
        print_score(variant->label, &variant->sum);
        printf("  worst far %.3f\n", variant->worst_far);
    }
    for (size_t i = 0; i < MEASURES; i++)
        errors.mean[i] = sqrt(variants[0].sum.variance[i]);
    print_score("standard error of a mean", &errors);
    putchar('\n');
}

int main(int argc, char **argv)
{
    static struct trace trace;
    struct simulation_options options = USUAL_OPTIONS(1);
    unsigned runs = 20;
    const char *only = "";
    bool bins = false;
    char *base = (char[]){""};
    for (int option; (option = getopt(argc, argv, "r:s:p:v:b")) != -1;) {
        base = option == 'v' ? optarg : base;
        runs = option == 'r' ? (unsigned)strtoul(optarg, NULL, 10) : runs;
        options.seconds = option == 's' ? strtod(optarg, NULL) : options.seconds;
        only = option == 'p' ? optarg : only;
        bins |= option == 'b';
        if (option == '?' || !runs)
            fail("usage",
                 "[-r RUNS] [-s SECONDS] [-p PART-OF-NAME] [-v VARIANT] [-b] [VARIANT | sweep]...");
    }
    double chosen = 0;
    for (size_t i = 0; i < program_count; i++)
        chosen += strstr(programs[i].name, only) != NULL;
    if (!(chosen > 0))
        fail("no program has this in its name", only);
    add_variant(base);
    mt_tuning = variants[0].tuning;
    for (char **argument = argv + optind; *argument; argument++)
        strcmp(*argument, "sweep") == 0 ? add_sweep() : add_variant(*argument);
    printf("%-30s", "");
    for (size_t i = 0; i < MEASURES; i++)
        printf(" %8s", measure_names[i]);
    putchar('\n');
    for (size_t i = 0; i < program_count; i++) {
        if (!strstr(programs[i].name, only))
            continue;
        program_trace(programs[i].name, &trace);
        score_variants(programs[i].name, &trace, options, runs, 1 / chosen);
        if (bins)
            print_bins(&trace, options, runs);
        trace_free(&trace);
    }
    print_variants();
    return 0;
}
