#include "runtime/session/tasks.h"

#include "base/file.h"
#include "base/format.h"
#include "base/lock.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

void mt_tasks_each(void (*visit)(int tid))
{
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return;
    for (struct dirent *entry; (entry = readdir(tasks));)
        if (*entry->d_name != '.')
            visit((int)strtol(entry->d_name, NULL, 10));
    closedir(tasks);
}

bool mt_task_blocks(int tid, int signal)
{
    static const char label[] = "\nSigBlk:";
    char path[48];
    struct mt_buffer status = {0};
    mt_format(path, sizeof path, "/proc/self/task/%d/status", tid);
    const char *line =
        mt_file_read(path, &status) == 0 ? strstr((char *)status.bytes, label) : NULL;
    bool blocks = !line || strtoull(line + strlen(label), NULL, 16) & mt_signal_bit(signal);
    mt_buffer_free(&status);
    return blocks;
}
