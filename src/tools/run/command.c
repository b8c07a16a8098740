/* `memtrace run`: turns options into settings, sets the preload up, and becomes the program. */
#include "base/file.h"
#include "base/folder.h"
#include "base/programs.h"
#include "base/settings.h"
#include "tools/cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SAVE_TRACE = 256, SHARING, OVERHEAD };
/* The shell's statuses for a program that cannot be started. */
enum { EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127 };

static const char HELP[] =
    "Usage: memtrace run [OPTIONS] [--] PROGRAM [ARGUMENTS]\n"
    "Runs an unmodified program under the profiler. Put it after mpirun or srun.\n\n"
    "Options:\n"
    "  -o, --output FOLDER        where the files go; it is created (default: here)\n"
    "  -e, --event SOURCE         soft (default), pt-load, pt-time, ldlat or none\n"
    "      --overhead PERCENT     the most that sampling may add to the run (default: 3)\n"
    "  -p, --period ACCESSES      between samples, in place of that budget; 0 is exact\n"
    "  -b, --buffer-size BYTES    of each sample in a saved trace\n"
    "                             (with ldlat: -p counts loads, and -b samples)\n"
    "  -t, --threshold CYCLES     with ldlat, the least latency of a sampled load\n"
    "      --save-trace           keep sampled accesses for analyze and export;\n"
    "                             -p and -b imply it, unless MEMTRACE_SAVE_TRACE is set\n"
    "      --sharing              also measure sharing between threads\n\n"
    "Examples:\n"
    "  mpirun -np 64 memtrace run ./app input.dat\n"
    "  srun memtrace run -o profile python3 solver.py\n"
    "  memtrace run --overhead 50 ./short_serial_program\n\n"
    "Exit status:\n"
    "  That of PROGRAM; 127 if it is not found, and 126 if it cannot be run.\n";

static void set(const char *name, const char *value)
{
    if (setenv(name, value, true) != 0)
        mt_fail("cannot set %s: %s", name, strerror(errno));
}

/* A bad option stops the job before it has cost anything; a bad variable only gives a warning. */
static void set_checked(const char *option, const char *name, const char *value)
{
    struct mt_settings unused;
    char expected[256];
    if (!mt_settings_parse(&unused, name, value, expected, sizeof expected))
        mt_fail_usage("%s takes %s, not '%s'", option, expected, value);
    set(name, value);
}

static void set_folder(const char *typed)
{
    char path[PATH_MAX];
    int error = mt_folder_resolve(typed, path);
    error = error ? error : mt_folder_make(path);
    if (error)
        mt_fail("cannot use %s for the output: %s", typed, strerror(error));
    set("TRACE_DIR", path);
}

/* Load sampling has a period and a buffer of its own, in Mitos' units. */
static void set_sizes(const char *period, const char *buffer)
{
    struct mt_settings parsed = {.source = -1};
    const char *source = getenv("MEMTRACE_SOURCE");
    char expected[256];
    bool loads = source &&
                 mt_settings_parse(&parsed, "MEMTRACE_SOURCE", source, expected, sizeof expected) &&
                 parsed.source == MT_SOURCE_LDLAT;
    if (period)
        set_checked("--period", loads ? "MEMTRACE_LATENCY_PERIOD" : "MEMTRACE_PERIOD", period);
    if (buffer)
        set_checked("--buffer-size", loads ? "MEMTRACE_LATENCY_BUFFER" : "MEMTRACE_BUFFER_SIZE",
                    buffer);
    if ((period || buffer) && !getenv("MEMTRACE_SAVE_TRACE"))
        set("MEMTRACE_SAVE_TRACE", "yes");
}

/* Returns the output folder, or NULL. */
static const char *apply_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"event", required_argument, NULL, 'e'},
        {"period", required_argument, NULL, 'p'},
        {"buffer-size", required_argument, NULL, 'b'},
        {"threshold", required_argument, NULL, 't'},
        {"overhead", required_argument, NULL, OVERHEAD},
        {"save-trace", no_argument, NULL, SAVE_TRACE},
        {"sharing", no_argument, NULL, SHARING},
        {0},
    };
    const char *folder = NULL, *period = NULL, *buffer = NULL;
    for (int option; (option = mt_next_option(argc, argv, "+o:e:p:b:t:", options)) != -1;) {
        if (option == 'o')
            folder = optarg;
        else if (option == 'e') /* every source records stores, where MemGaze needs this name */
            set_checked("--event", "MEMTRACE_SOURCE",
                        strcasecmp(optarg, "pt-load-store") == 0 ? "pt-load" : optarg);
        else if (option == 'p')
            period = optarg;
        else if (option == 'b')
            buffer = optarg;
        else if (option == 't')
            set_checked("--threshold", "MEMTRACE_LATENCY_THRESHOLD", optarg);
        else if (option == OVERHEAD)
            set_checked("--overhead", "MEMTRACE_OVERHEAD", optarg);
        else if (option == SHARING)
            set("MEMTRACE_SHARING", "yes");
        else
            set("MEMTRACE_SAVE_TRACE", "yes");
    }
    set_sizes(period, buffer);
    return folder;
}

/* The build sets this from configure's --bindir and --libdir. */
#ifndef MT_LIBDIR_FROM_BINDIR
#define MT_LIBDIR_FROM_BINDIR "../lib"
#endif

/* A build folder has its libraries in ../lib, wherever they will be installed. */
static char *library_path(void)
{
    static const char *const folders[] = {MT_LIBDIR_FROM_BINDIR, "../lib"};
    char *program = realpath("/proc/self/exe", NULL), *path = NULL;
    if (!program)
        mt_fail("cannot find this program's own path: %s", strerror(errno));
    *strrchr(program, '/') = '\0';
    for (size_t i = 0; i < MT_LENGTH(folders) && !path; i++) {
        char *wanted = mt_sprintf("%s/%s/libmemtrace.so", program, folders[i]);
        path = realpath(wanted, NULL);
        free(wanted);
    }
    if (!path)
        mt_fail("cannot find libmemtrace.so in %s/%s", program, folders[0]);
    free(program);
    return path;
}

static void prepend(const char *name, const char *value)
{
    const char *others = getenv(name);
    char *list = others && *others ? mt_sprintf("%s:%s", value, others) : mt_sprintf("%s", value);
    set(name, list);
    free(list);
}

/* The loader splits LD_PRELOAD at spaces and colons, and LD_LIBRARY_PATH at colons and semicolons.
 * It expands $NAME in both, and neither has a way to quote. */
static void preload(char *path)
{
    if (access(path, R_OK) != 0)
        mt_fail("cannot read %s: %s", path, strerror(errno));
    if (!strpbrk(path, " :$")) {
        prepend("LD_PRELOAD", path);
    } else if (!strpbrk(path, ":;$")) {
        prepend("LD_PRELOAD", mt_base_name(path));
        *strrchr(path, '/') = '\0';
        prepend("LD_LIBRARY_PATH", path);
    } else {
        /* The program inherits this descriptor; a high number keeps it out of its way. */
        int fd = mt_file_set_aside(open(path, O_RDONLY));
        if (fd < 0 || fcntl(fd, F_SETFD, 0) != 0)
            mt_fail("cannot open %s: %s", path, strerror(errno));
        char alias[64];
        snprintf(alias, sizeof alias, "/proc/%d/fd/%d", getpid(), fd);
        prepend("LD_PRELOAD", alias);
    }
}

static int run(int argc, char **argv)
{
    const char *folder = apply_options(argc, argv);
    char **program = argv + optind;
    if (!*program)
        mt_fail_usage("give a program to run");
    if (mt_program_is_launcher(mt_base_name(*program)))
        mt_fail_usage("put the launcher first: %s [ITS OPTIONS] memtrace run PROGRAM", *program);
    if (folder)
        set_folder(folder);
    char *library = library_path(), pid[16];
    preload(library);
    free(library);
    snprintf(pid, sizeof pid, "%d", getpid());
    set("MEMTRACE_RUN_PID", pid);

    execvp(*program, program);
    int error = errno;
    if (error == ENOENT && !strchr(*program, '/') && access(*program, X_OK) == 0)
        mt_remark("%s is not on PATH; did you mean ./%s?", *program, *program);
    else
        mt_remark("cannot run %s: %s", *program, strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}

MT_COMMAND(run) = {
    .name = "run",
    .summary = "run a program under the profiler",
    .help = HELP,
    .run = run,
};
