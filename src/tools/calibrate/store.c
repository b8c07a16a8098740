#include "tools/calibrate/store.h"

#include "base/file.h"
#include "tools/calibrate/machine_file.h"
#include "tools/calibrate/measure.h"
#include "tools/cli/cli.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

/* Ceilings from a busy machine are measured again, but not so often that every report waits. */
static const double RETRY_AFTER_S = 3600;

static const char *chosen_file;

void mt_machine_choose_file(const char *path)
{
    chosen_file = path;
}

/* As the XDG Base Directory Specification places it; NULL if the user has no home. */
static char *cache_folder(void)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache == '/')
        return mt_sprintf("%s/memtrace", cache);
    return home && *home ? mt_sprintf("%s/.cache/memtrace", home) : NULL;
}

/* "AMD EPYC (family 25, model 1)" is kept in amd-epyc-family-25-model-1.json. */
static char *path_in(const char *folder, const char *processor)
{
    char name[sizeof(struct mt_processor)];
    size_t length = 0;
    for (const char *at = processor; *at && length + 1 < sizeof name; at++)
        if (isalnum((unsigned char)*at))
            name[length++] = (char)tolower((unsigned char)*at);
        else if (length && name[length - 1] != '-')
            name[length++] = '-';
    length -= length && name[length - 1] == '-';
    return mt_sprintf("%s/%.*s.json", folder, (int)length, name);
}

static bool read_kept(const char *processor, struct mt_machine *machine, bool complain)
{
    char *folder = cache_folder(), *path = folder ? path_in(folder, processor) : NULL;
    bool found = path && access(path, F_OK) == 0;
    char *problem = found ? mt_machine_read(machine, path) : NULL;
    if (problem && complain)
        mt_remark("%s %s, so it is not used", path, problem);
    found = found && !problem && strcmp(machine->processor.name, processor) == 0;
    free(problem);
    free(path);
    free(folder);
    return found;
}

char *mt_machine_keep(const struct mt_machine *machine)
{
    struct mt_machine older;
    if (machine->busy && read_kept(machine->processor.name, &older, false) && !older.busy) {
        mt_remark("the machine was busy, so the earlier ceilings are kept in place of these");
        return NULL;
    }
    char *folder = cache_folder();
    if (!folder) {
        mt_remark("the ceilings are not kept, since neither HOME nor XDG_CACHE_HOME is set");
        return NULL;
    }
    char *path = path_in(folder, machine->processor.name), *text = mt_machine_text(machine);
    int error = mt_make_folder(folder);
    error = error ? error : mt_file_save(path, text, strlen(text), MT_REPLACE_EXISTING);
    free(text);
    free(folder);
    if (!error)
        return path;
    mt_remark("the ceilings cannot be kept in %s: %s", path, strerror(error));
    free(path);
    return NULL;
}

const struct mt_processor_row *mt_job_processor(const struct mt_profile *profile)
{
    const struct mt_processor_row *most = NULL;
    MT_EACH_ROW(row, profile, processor)
        if (!most || row->threads > most->threads)
            most = row;
    return most;
}

static bool is_current(const struct mt_machine *machine)
{
    return !machine->busy || (double)time(NULL) - machine->measured < RETRY_AFTER_S;
}

/* Two reports that calibrated at once would disturb each other, so the second waits for the first
 * and takes its result. Returns the descriptor that holds the lock, or -1 if there can be none. */
static int wait_for_turn(void)
{
    char *folder = cache_folder();
    int fd = folder && !mt_make_folder(folder) ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    if (fd >= 0)
        flock(fd, LOCK_EX);
    free(folder);
    return fd;
}

static bool calibrate(const char *processor, struct mt_machine *machine)
{
    int lock = wait_for_turn();
    const char *problem = NULL;
    if (!read_kept(processor, machine, false) || !is_current(machine)) {
        problem = mt_machine_measure(machine);
        if (problem)
            mt_remark("this machine's ceilings cannot be measured: %s", problem);
        else
            free(mt_machine_keep(machine));
    }
    if (lock >= 0)
        close(lock);
    return !problem;
}

static void read_chosen(const char *processor, struct mt_machine *machine)
{
    char *problem = mt_machine_read(machine, chosen_file);
    if (problem)
        mt_fail("%s %s; 'memtrace calibrate -o FILE' writes one", chosen_file, problem);
    if (processor && strcmp(processor, machine->processor.name) != 0)
        mt_fail("%s is of %s, but the job ran on %s; run 'memtrace calibrate -o FILE' on one of "
                "the job's nodes",
                chosen_file, machine->processor.name, processor);
}

bool mt_machine_for(const struct mt_profile *profile, struct mt_machine *machine)
{
    const struct mt_processor_row *row = mt_job_processor(profile);
    const char *processor = row ? mt_profile_string(profile, row->name) : NULL;
    if (chosen_file) {
        read_chosen(processor, machine);
        return true;
    }
    if (!processor)
        return false;
    bool kept = read_kept(processor, machine, true);
    if ((kept && is_current(machine)) || !MT_ROW_COUNT(profile, block) ||
        strcmp(processor, mt_processor_here().name) != 0)
        return kept;
    return calibrate(processor, machine);
}
