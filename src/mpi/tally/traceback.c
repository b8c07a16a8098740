#include "mpi/tally/traceback.h"

#include "base/file.h"
#include "base/format.h"
#include "base/printable.h"
#include "base/settings.h"
#include "mpi/abi/api.h"
#include "mpi/tally/tally.h"
#include "runtime/session/parts.h"
#include "runtime/unwind/own_path.h"

#include <errno.h>
#include <memtrace.h>
#include <unistd.h>

MT_PRINTF(3, 4) static void add_line(struct mt_buffer *text, int rank, const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    size_t length = mt_format(line, sizeof line, "MPI rank %d :", rank);
    length += mt_format_list(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    line[length++] = '\n';
    mt_buffer_append(text, line, length);
}

/* One write, so that the ranks' lines do not mix. */
static void print(struct mt_buffer *text, int rank, const void *caller)
{
    uintptr_t frames[MT_DEEPEST_CALLPATH];
    size_t depth = mt_callpath(caller, frames, MT_LENGTH(frames));
    add_line(text, rank, " traceback instruction addresses :");
    for (size_t i = 0; i < depth; i++) {
        mt_place place = mt_loadmap_place(frames[i]);
        add_line(text, rank, "  level %zu => 0x%08lx  %s+0x%lx", i + 1, frames[i],
                 MT_PRINTABLE(mt_loadmap_path(mt_place_module(place))), mt_place_offset(place));
    }
    add_line(text, rank, "%s", "");
    mt_file_write(STDERR_FILENO, text->bytes, text->size);
    mt_buffer_free(text);
}

void mt_mpi_traceback(int rank, const void *caller)
{
    print(&(struct mt_buffer){0}, rank, caller);
}

static void on_error(MPI_Comm *comm, int *error, ...)
{
    char message[MPI_MAX_ERROR_STRING] = "";
    int length, class = MPI_ERR_UNKNOWN, rank = mt_session.identity.rank;
    struct mt_buffer text = {0};
    const struct mt_mpi_thread *thread = mt_mpi_thread_of(mt_thread_self());
    (void)comm;
    PMPI_Error_string(*error, message, &length);
    PMPI_Error_class(*error, &class);
    add_line(&text, rank, " %s", message);
    print(&text, rank, thread && thread->frame ? thread->caller : __builtin_return_address(0));
    mt_part_save(MT_ENDING_ABORT);
    PMPI_Abort(MPI_COMM_WORLD, class);
}

void mt_mpi_traceback_start(void)
{
    MPI_Errhandler handler;
    if (!mt_settings.traceback_errors ||
        PMPI_Comm_create_errhandler(on_error, &handler) != MPI_SUCCESS)
        return;
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    PMPI_Errhandler_free(&handler);
}

MT_EXPORT void mpitrace_traceback(int *rank)
{
    struct mt_thread *thread = mt_thread_self();
    if (!thread)
        return;
    int saved = errno;
    mt_thread_enter(thread);
    mt_mpi_traceback(rank ? *rank : mt_session.identity.rank, __builtin_return_address(0));
    mt_thread_leave(thread);
    errno = saved;
}

MT_EXPORT void mpitrace_traceback_(int *rank) __attribute__((alias("mpitrace_traceback")));
