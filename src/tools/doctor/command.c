/* `memtrace doctor`: what works on this machine and, for the rest, why not and what would help. */
#include "sampling/hardware/channel.h"
#include "tools/cli/cli.h"
#include "tools/doctor/verify.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>

enum { VERIFY = 256, KERNEL, WATCHPOINTS = 4 };

static const char HELP[] =
    "Usage: memtrace doctor [--verify]\n"
    "Lists what works on this machine and, for the rest, why not and what to ask for.\n"
    "Run it where the job will run: a compute node may differ from a login node.\n\n"
    "Options:\n"
    "      --verify           also profile a kernel whose answer is known, with each\n"
    "                         source that is available, and check the result\n"
    "      --kernel SOURCE    only run the kernel that --verify uses for SOURCE\n\n"
    "Examples:\n"
    "  memtrace doctor\n"
    "  srun -n 1 memtrace doctor --verify\n\n"
    "Exit status:\n"
    "  0, or 1 if a source that is available gives a wrong answer.\n";

static void print_row(const char *name, const char *state, const char *text)
{
    printf("  %-13s%-7s%s\n", name, state, text);
}

/* `without` says what is lost, unless it is NULL. */
static void print_obstacle(const char *name, const struct mt_obstacle *obstacle,
                           const char *without)
{
    print_row(name, "no", obstacle->cause);
    if (without)
        printf("%22sEffect: %s\n", "", without);
    printf("%22sRemedy: %s\n", "", obstacle->remedy);
}

/* How the source works here, or NULL with an obstacle. */
static const char *examine_source(enum mt_source source, struct mt_obstacle *obstacle)
{
    struct mt_plan plan;
    if (source != MT_SOURCE_SOFT)
        return mt_plan_source(&plan, source, &mt_settings, obstacle) && mt_plan_try(&plan, obstacle)
                   ? mt_mechanism_name(plan.mechanism)
                   : NULL;
    return mt_tracer_is_built(obstacle) ? "the software tracer, which is the default" : NULL;
}

/* Opens `count` such events at once, and closes them. Returns 0 or an errno value. */
static int try_events(struct perf_event_attr attributes, size_t count)
{
    struct mt_perf events[WATCHPOINTS] = {0};
    int error = 0;
    attributes.disabled = attributes.exclude_kernel = 1;
    for (size_t i = 0; i < count && !error; i++)
        error = mt_perf_open(&events[i], &attributes, 0, NULL);
    for (size_t i = 0; i < count; i++)
        mt_perf_close(&events[i]);
    return error;
}

static void print_facility(const char *name, int error, const char *with, const char *without)
{
    struct mt_obstacle obstacle;
    if (!error) {
        print_row(name, "yes", with);
        return;
    }
    if (error == ENOENT || error == EOPNOTSUPP)
        mt_obstruct(&obstacle, "use a machine that is not virtual, or ask for a virtual PMU",
                    "this machine offers none");
    else
        mt_explain_refusal(&obstacle, mt_settings.system_root ? mt_settings.system_root : "", error,
                           2);
    print_obstacle(name, &obstacle, without);
}

static void print_counters(void)
{
    static const char without[] = "regions get no hardware counts";
#ifdef HAVE_PAPI
    struct perf_event_attr cycles = {.type = PERF_TYPE_HARDWARE,
                                     .config = PERF_COUNT_HW_CPU_CYCLES};
    print_facility("counters", try_events(cycles, 1), "hardware counters, through PAPI", without);
#else
    struct mt_obstacle obstacle = {"memtrace was built without PAPI",
                                   "install libpapi-dev and build memtrace again"};
    print_obstacle("counters", &obstacle, without);
#endif
}

static void print_facilities(void)
{
    static uint64_t watched;
    struct perf_event_attr tick = {
        .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK, .sample_period = 10000000};
    struct perf_event_attr watch = {.type = PERF_TYPE_BREAKPOINT,
                                    .bp_type = HW_BREAKPOINT_RW,
                                    .bp_addr = (uintptr_t)&watched,
                                    .bp_len = sizeof watched,
                                    .sample_period = 1};
    puts("\nWhat else memtrace uses");
    print_facility("timer", try_events(tick, 1), "perf's clock of each thread's CPU time",
                   "a coarser POSIX timer is used");
    print_facility("watchpoints", try_events(watch, WATCHPOINTS), "four for each thread",
                   "reuse that is farther than the longest window is not measured");
    print_counters();
}

/* Sets available[source] for each that works. */
static void print_sources(bool available[static MT_SOURCE_NONE])
{
    puts("Sources of memory accesses (memtrace run -e SOURCE)");
    for (enum mt_source source = 0; source < MT_SOURCE_NONE; source++) {
        char name[16];
        struct mt_obstacle obstacle;
        const char *how = examine_source(source, &obstacle);
        mt_settings_choice_name("MEMTRACE_SOURCE", source, name, sizeof name);
        available[source] = how;
        if (how)
            print_row(name, "yes", how);
        else
            print_obstacle(name, &obstacle, NULL);
    }
}

static bool verify_sources(const bool available[static MT_SOURCE_NONE])
{
    bool all_right = true;
    puts("\nA known kernel through each available source");
    for (enum mt_source source = 0; source < MT_SOURCE_NONE; source++) {
        if (!available[source])
            continue;
        char name[16];
        mt_settings_choice_name("MEMTRACE_SOURCE", source, name, sizeof name);
        fflush(stdout);
        struct mt_verdict verdict = mt_verify_source(source);
        print_row(name, verdict.right ? "right" : "WRONG", verdict.detail);
        all_right &= verdict.right;
    }
    return all_right;
}

static int run_kernel(const char *source)
{
    struct mt_settings parsed;
    char expected[256];
    if (!mt_settings_parse(&parsed, "MEMTRACE_SOURCE", source, expected, sizeof expected))
        mt_fail_usage("--kernel takes %s, not '%s'", expected, source);
    mt_chase_run(mt_chase_for((enum mt_source)parsed.source));
    return MT_EXIT_OK;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"verify", no_argument, NULL, VERIFY}, {"kernel", required_argument, NULL, KERNEL}, {0}};
    bool verify = false, available[MT_SOURCE_NONE];
    for (int option; (option = mt_next_option(argc, argv, "", options)) != -1;) {
        if (option == KERNEL)
            return run_kernel(optarg);
        verify = true;
    }
    if (optind < argc)
        mt_fail_usage("unexpected argument '%s'", argv[optind]);
    mt_settings_load(true);
    print_sources(available);
    print_facilities();
    bool right = !verify || verify_sources(available);
    mt_close_output(stdout, NULL);
    return right ? MT_EXIT_OK : MT_EXIT_FAILED;
}

MT_COMMAND(doctor) = {
    .name = "doctor",
    .summary = "list what works on this machine, and what would help",
    .help = HELP,
    .run = run,
};
