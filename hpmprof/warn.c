#include "hpmprof/warn.h"

#include "base/format.h"
#include "base/lock.h"
#include "base/settings.h"
#include "runtime/session/notes.h"
#include "runtime/session/session.h"

#include <unistd.h>

static struct mt_texts waiting;
static struct mt_lock lock;

void mt_hpm_warn(const char *format, ...)
{
    char text[480];
    va_list arguments;
    va_start(arguments, format);
    mt_format_list(text, sizeof text, format, arguments);
    va_end(arguments);
    if (mt_session.identity.uses_mpi || mt_settings.run_pid != getpid()) {
        mt_warn_job("%s", text);
        return;
    }
    mt_lock(&lock);
    mt_texts_add(&waiting, text);
    mt_unlock(&lock);
}

static void stop(void)
{
    mt_lock(&lock);
    for (mt_text text = 1; !mt_session.restarting && text <= mt_texts_count(&waiting); text++)
        mt_warn("%s", mt_texts_get(&waiting, text));
    mt_texts_free(&waiting);
    mt_unlock(&lock);
}

MT_MODULE(hpm_warnings) = {.stop = stop};
