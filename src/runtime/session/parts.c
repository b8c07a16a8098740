#include "runtime/session/parts.h"

#include "base/format.h"
#include "base/lock.h"
#include "base/log.h"
#include "profile/codec.h"
#include "runtime/session/collect.h"
#include "runtime/session/family.h"
#include "runtime/session/module.h"
#include "runtime/session/output.h"
#include "runtime/session/state.h"
#include "runtime/signals/stacks.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static struct mt_lock lock;
static char saved_path[PATH_MAX]; /* empty until one is saved */
static enum mt_ending saved_ending = MT_ENDING_RUNNING;
static bool warned;

static int write_part(enum mt_ending ending)
{
    static struct mt_profile profile;
    static char path[PATH_MAX];
    struct mt_buffer bytes = {0};
    mt_profile_init(&profile);
    mt_session_collect(&profile, ending);
    mt_profile_encode(&profile, &bytes);
    mt_profile_free(&profile);
    if (*saved_path)
        memcpy(path, saved_path, sizeof path);
    else if (mt_session.is_child)
        mt_family_part_path(path, mt_session.identity.rank);
    else
        mt_output_path(path, "memtrace.%s.%d.part", mt_session.identity.job,
                       mt_session.identity.rank);
    int error = bytes.failed  ? ENOMEM
                : *saved_path ? mt_file_save(path, bytes.bytes, bytes.size, MT_REPLACE_EXISTING)
                              : mt_output_save(path, bytes.bytes, bytes.size);
    mt_buffer_free(&bytes);
    if (!error)
        mt_format(saved_path, sizeof saved_path, "%s", path);
    else if (!warned)
        mt_log("cannot write %s: %s", path, mt_error_text(error));
    warned |= error != 0;
    return error;
}

static void save(void *argument)
{
    enum mt_ending ending = *(const enum mt_ending *)argument;
    mt_lock(&lock);
    /* The first cause is the one to report: MPI_Abort, say, goes on to exit. */
    if (saved_ending == MT_ENDING_RUNNING) {
        if (mt_family_admits(ending))
            write_part(ending);
        saved_ending = ending;
        if (ending != MT_ENDING_RUNNING && ending != MT_ENDING_NORMAL)
            MT_NOTIFY(cut_short, ());
    }
    mt_unlock(&lock);
}

void mt_part_save(enum mt_ending ending)
{
    int saved = errno;
    if (mt_session_is_ours())
        mt_signals_call(save, &ending);
    errno = saved;
}

static void remove_part(enum mt_ending from_now)
{
    mt_lock(&lock);
    if (*saved_path)
        unlink(saved_path);
    *saved_path = '\0';
    saved_ending = from_now;
    mt_unlock(&lock);
}

void mt_part_discard(void)
{
    remove_part(MT_ENDING_NORMAL);
}

static void start(void)
{
    static int process;
    if (process != getpid()) /* that part is the parent's */
        *saved_path = '\0';
    process = getpid();
    remove_part(MT_ENDING_RUNNING);
}

MT_MODULE(parts) = {.start = start};
