/* Mitos' output folder. Samples go to a trace in it, and `memtrace export --mitos` does the rest,
 * since source lines need libbfd, which stays out of the application. */
#include "runtime/session/output.h"
#include "base/format.h"
#include "base/log.h"
#include "base/pages.h"
#include "compat/mitos/sampler.h"
#include "output/trace/recorder.h"
#include "runtime/session/serial.h"
#include "runtime/session/session.h"

#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_TRIES = 1 << 20 };

struct folder {
    struct mt_recorder recorder;
    char top[PATH_MAX], data[PATH_MAX], sources[PATH_MAX], raw[PATH_MAX], processed[PATH_MAX];
};

/* Ranks, and calls within one second, get a folder each. */
static int make_top(char top[static PATH_MAX])
{
    long now = (long)time(NULL);
    int rank = mt_session.identity.rank;
    mt_output_path(top, "mitos_%ld", now);
    if (mt_session.identity.size > 1)
        mt_output_path(top, "mitos_%ld_rank_%d", now, rank);
    size_t length = strlen(top);
    for (int try = 2; mkdir(top, 0777) != 0; try++) {
        if (errno != EEXIST || try == MOST_TRIES)
            return errno;
        mt_format(top + length, PATH_MAX - length, ".%d", try);
    }
    return 0;
}

static int make_folder(struct folder *folder)
{
    int error = make_top(folder->top);
    mt_format(folder->data, PATH_MAX, "%s/data", folder->top);
    mt_format(folder->sources, PATH_MAX, "%s/src", folder->top);
    mt_format(folder->raw, PATH_MAX, "%s/raw_samples.trace", folder->data);
    mt_format(folder->processed, PATH_MAX, "%s/samples.csv", folder->data);
    if (!error && (mkdir(folder->data, 0777) != 0 || mkdir(folder->sources, 0777) != 0))
        error = errno;
    return error;
}

static int create(mitos_output *output)
{
    struct folder *folder = mt_pages_get(sizeof *folder);
    int error = folder ? make_folder(folder) : ENOMEM;
    if (error) {
        mt_log("cannot make a folder for Mitos in %s: %s", mt_output_folder(),
               mt_error_text(error));
        mt_pages_put(folder, sizeof *folder);
        return 1;
    }
    mt_recorder_start(&folder->recorder, folder->raw);
    *output = (mitos_output){true,        folder->top,       folder->data,     folder->sources,
                             folder->raw, folder->processed, &folder->recorder};
    return 0;
}

/* The program that was installed with this library, or else the one on PATH. */
static void find_program(char path[static PATH_MAX])
{
    Dl_info library;
    const char *slash =
        dladdr((void *)find_program, &library) ? strrchr(library.dli_fname, '/') : NULL;
    if (slash)
        mt_format(path, PATH_MAX, "%.*s/../bin/memtrace", (int)(slash - library.dli_fname),
                  library.dli_fname);
    if (!slash || access(path, X_OK) != 0)
        mt_format(path, PATH_MAX, "memtrace");
}

/* The application may reap the child first, so success is judged by the file. */
static int convert(mitos_output *output)
{
    char program[PATH_MAX];
    char *words[] = {program,           "export", "--mitos", "-o", output->dname_topdir,
                     output->fname_raw, NULL};
    pid_t child;
    output->ok = false;
    if (!mt_recorder_finish(output->recorder))
        return 1;
    find_program(program);
    if (posix_spawnp(&child, program, NULL, NULL, words, environ) == 0)
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
            ;
    if (access(output->fname_processed, F_OK) != 0) {
        mt_log("the folder for Mitos is not finished; run: memtrace export --mitos -o %s %s",
               output->dname_topdir, output->fname_raw);
        return 1;
    }
    unlink(output->fname_raw);
    return 0;
}

static int run_natively(int (*work)(mitos_output *), mitos_output *output)
{
    struct mt_thread *thread = mt_thread_self();
    if (!thread)
        return 1;
    mt_thread_enter(thread);
    int status = work(output);
    mt_thread_leave(thread);
    return status;
}

MT_EXPORT int Mitos_create_output(mitos_output *output)
{
    *output = (mitos_output){0};
    mt_serial_begin();
    return run_natively(create, output);
}

/* hardware.xml is written with the rest, at the end. */
MT_EXPORT int Mitos_pre_process(mitos_output *output)
{
    return !output->ok;
}

MT_EXPORT int Mitos_write_sample(struct perf_event_sample *sample, mitos_output *output)
{
    struct mt_thread *thread = output->ok ? mt_thread_self() : NULL;
    if (!thread)
        return 1;
    mt_thread_enter(thread);
    struct mt_mitos_sample known = mt_mitos_recall(sample);
    struct mt_recorder *recorder = output->recorder;
    mt_mitos_resolve(sample, known.label.array);
    mt_recorder_add_single(recorder, known.thread, known.tid, &known.sample, &known.site,
                           known.label);
    mt_thread_leave(thread);
    return recorder->state != MT_RECORDER_RUNNING;
}

MT_EXPORT int Mitos_post_process(const char *binary, mitos_output *output)
{
    (void)binary;
    return output->ok ? run_natively(convert, output) : 1;
}
