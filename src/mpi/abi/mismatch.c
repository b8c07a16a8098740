#include "mpi/abi/mismatch.h"

#include "base/elf_symbols.h"
#include "base/file.h"
#include "base/format.h"
#include "base/log.h"
#include "base/printable.h"
#include "generated/routine_list.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(OPEN_MPI)
#define OUR_MPI "Open MPI"
#elif defined(MPICH_VERSION)
#define OUR_MPI "MPICH"
#else
#define OUR_MPI "another MPI"
#endif

#define MISMATCH "this library was built for " OUR_MPI ", but the program uses %s. "
#define REMEDY "Build memtrace with the program's MPICC."

enum { MOST_LIBRARIES = 32 };

struct libraries {
    const char *paths[MOST_LIBRARIES];
    size_t count;
};

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static int note_library(struct dl_phdr_info *info, size_t size, void *list)
{
    struct libraries *libraries = list;
    (void)size;
    if (strncmp(base_name(info->dlpi_name), "libmpi", 6) == 0 && libraries->count < MOST_LIBRARIES)
        libraries->paths[libraries->count++] = info->dlpi_name;
    return 0;
}

/* It reads the file, since dlopen would run the library's constructors out of turn. */
static bool implements_mpi(const char *path)
{
    struct mt_elf_symbols symbols;
    bool found = false;
    mt_elf_symbols_open(&symbols, path, STT_FUNC, 0);
    for (size_t i = 0; i < symbols.count && !found; i++)
        found = strcmp(symbols.items[i].name, "PMPI_Initialized") == 0;
    mt_elf_symbols_close(&symbols);
    return found;
}

/* Our own MPI is always loaded. Returns another one that is, or NULL. */
static const char *foreign_mpi(void)
{
    struct libraries libraries = {.count = 0};
    const char *foreign = NULL;
    bool ours_loaded = false;
    dl_iterate_phdr(note_library, &libraries);
    for (size_t i = 0; i < libraries.count; i++)
        ours_loaded |= strcmp(base_name(libraries.paths[i]), MT_MPI_LIBRARY) == 0;
    for (size_t i = 0; ours_loaded && !foreign && i < libraries.count; i++)
        if (strcmp(base_name(libraries.paths[i]), MT_MPI_LIBRARY) != 0 &&
            implements_mpi(libraries.paths[i]))
            foreign = libraries.paths[i];
    return foreign;
}

void mt_mpi_fail_mismatch(const char *theirs)
{
    mt_log(MISMATCH REMEDY, MT_PRINTABLE(theirs));
    _exit(EXIT_FAILURE);
}

void mt_mpi_check_libraries(void)
{
    const char *foreign = foreign_mpi();
    if (foreign)
        mt_mpi_fail_mismatch(foreign);
}

/* Takes this library out of LD_PRELOAD. False if it is not there. */
static bool leave_preload(void)
{
    Dl_info self;
    const char *list = getenv("LD_PRELOAD");
    if (!list || !dladdr((void *)leave_preload, &self))
        return false;
    struct mt_buffer others = {0};
    const char *name = base_name(self.dli_fname);
    bool found = false;
    for (size_t length; list += strspn(list, ": "), (length = strcspn(list, ": "));
         list += length) {
        char entry[PATH_MAX];
        mt_format(entry, sizeof entry, "%.*s", (int)length, list);
        if (strcmp(base_name(entry), name) == 0) {
            found = true;
            continue;
        }
        mt_buffer_append(&others, list, length);
        mt_buffer_append(&others, ":", 1);
    }
    mt_buffer_append(&others, "", 1);
    found = found && !others.failed && setenv("LD_PRELOAD", (char *)others.bytes, 1) == 0;
    mt_buffer_free(&others);
    return found;
}

/* The kernel's record of the arguments is right even if the loader was run as a program. */
static void run_again(void)
{
    struct mt_buffer words = {0}, arguments = {0};
    char program[PATH_MAX] = "";
    if (mt_file_read("/proc/self/cmdline", &words) != 0 ||
        readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return;
    for (char *word = (char *)words.bytes; word < (char *)words.bytes + words.size;
         word += strlen(word) + 1)
        mt_buffer_append(&arguments, &word, sizeof word);
    mt_buffer_append(&arguments, &(char *){NULL}, sizeof(char *));
    if (!arguments.failed)
        execv(program, (char **)arguments.bytes);
}

__attribute__((constructor(102))) static void step_aside_if_foreign(void)
{
    const char *foreign = foreign_mpi();
    if (!foreign)
        return;
    if (leave_preload()) {
        mt_log(MISMATCH "It runs without a profile. " REMEDY, MT_PRINTABLE(foreign));
        run_again();
    }
    mt_mpi_fail_mismatch(foreign);
}
