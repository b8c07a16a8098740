/* Records MPI calls, and writes them as the event trace (profile/events.h). No events, no file. */
#include "base/clock.h"
#include "base/flavour.h"
#include "base/format.h"
#include "base/log.h"
#include "base/pages.h"
#include "base/settings.h"
#include "mpi/tally/control.h"
#include "mpi/tally/observer.h"
#include "mpi/tally/stacks.h"
#include "mpi/tally/team.h"
#include "mpi/tally/writers.h"
#include "profile/events.h"
#include "runtime/session/notes.h"
#include "runtime/session/output.h"
#include "runtime/session/session.h"

#include <string.h>

enum { DEFAULT_MAX_RANK = 255 };
static const char DROPPED[] = "events past TRACE_BUFFER_SIZE were left out of the trace";

/* Until they are written, times are in units since the session began. */
static struct mt_event *events;
static uint64_t capacity;
/* Each event gets the next ticket, counting from 1, so that it can be amended when its bytes
 * arrive. The event with ticket t is at index t - 1 - discarded. */
static _Atomic uint64_t issued, discarded;
static _Atomic bool recording;
static bool timed, started_before;
static bool left_out[MT_MPI_ROUTINE_COUNT], recorded[MT_MPI_ROUTINE_COUNT];
static uint64_t began_ns;

static struct mt_event *event_with(uint64_t ticket)
{
    uint64_t index = ticket - 1 - discarded;
    return ticket && index < capacity ? &events[index] : NULL;
}

static int32_t clamped(uint64_t bytes)
{
    return (int32_t)MT_MIN(bytes, INT32_MAX);
}

static void describe(struct mt_event *event, const struct mt_mpi_call *call, uint64_t units)
{
    uintptr_t callers[2];
    mt_mpi_callers(call, callers, 2);
    double begin = (double)(call->start - mt_session.began_units);
    *event =
        (struct mt_event){.begin_s = begin,
                          .rank = mt_session.identity.rank,
                          .id = mt_mpi_event_id(call->routine),
                          .source = call->transfer.source,
                          .destination = call->transfer.destination,
                          .bytes = call->transfer.sized ? clamped(call->transfer.bytes) : -1,
                          .caller = callers[0] ? (int32_t)mt_loadmap_place(callers[0]) : 0,
                          .callers_caller = callers[1] ? (int32_t)mt_loadmap_place(callers[1]) : 0,
                          .is_io = mt_mpi_is_io(call->routine)};
    if (event->is_io)
        event->file_offset = call->file_offset;
    atomic_thread_fence(memory_order_release);
    event->end_s = begin + (double)units; /* last: an event without it is not written */
}

static void switch_recording(bool on)
{
    if (atomic_exchange(&recording, on) != on)
        MT_MPI_TELL(tracing, (on));
}

static void record(const struct mt_mpi_call *call, struct mt_mpi_receipt *receipt)
{
    if (timed) {
        double now_s = 1e-9 * (double)(mt_clock_ns() - began_ns);
        switch_recording(now_s >= mt_settings.trace_begin && now_s < mt_settings.trace_end);
    }
    if (!recording || left_out[call->routine])
        return;
    receipt->event = ++issued;
    struct mt_event *event = event_with(receipt->event);
    if (event) {
        recorded[call->routine] = true;
        describe(event, call, receipt->units);
    }
}

static void amend(const struct mt_mpi_receipt *receipt, uint64_t bytes, int source)
{
    struct mt_event *event = event_with(receipt->event);
    if (!event)
        return;
    event->bytes = clamped((uint64_t)event->bytes + bytes);
    if (!event->is_io && !receipt->shared && source != MT_MPI_NOBODY)
        event->source = source;
}

static bool rank_records(int rank)
{
    bool all = mt_settings.trace_all_tasks || mt_settings.trace_all_ranks;
    int64_t last = mt_settings.trace_max_rank >= 0 ? mt_settings.trace_max_rank
                   : all                           ? INT32_MAX
                                                   : DEFAULT_MAX_RANK;
    last = MT_MIN(last, mt_session.identity.size - 1);
    return rank >= MT_MIN(mt_settings.trace_min_rank, last) && rank <= last;
}

/* False if this rank records no events. */
static bool prepare(void)
{
    static struct mt_mpi_observer observer = {.count = record, .credit = amend};
    static atomic_flag tried = ATOMIC_FLAG_INIT;
    if (!mt_session.identity.uses_mpi || !rank_records(mt_session.identity.rank))
        return false;
    if (atomic_flag_test_and_set(&tried))
        return true;
    uint64_t wanted = (uint64_t)mt_settings.trace_buffer_size / sizeof *events;
    events = wanted ? mt_pages_get(wanted * sizeof *events) : NULL;
    capacity = events ? wanted : 0;
    if (capacity < wanted)
        mt_warn("there is no memory for TRACE_BUFFER_SIZE bytes of events");
    mt_mpi_observe(&observer);
    return true;
}

static void control(int level)
{
    if ((level != MT_LEVEL_TRACE_ON && level != MT_LEVEL_TRACE_OFF) || timed || !prepare())
        return;
    if (level == MT_LEVEL_TRACE_ON && !started_before) {
        started_before = true;
        discarded = issued;
    }
    switch_recording(level == MT_LEVEL_TRACE_ON);
}

static uint64_t event_count(void)
{
    return MT_MIN(issued - discarded, capacity);
}

/* The events in the file's form. Their times count from the epoch, which the ranks share. */
static struct mt_buffer finished_events(void)
{
    struct mt_buffer finished = {0};
    double unit_s = mt_clock_seconds_per_unit();
    double began_s = 1e-9 * (double)(int64_t)(mt_clock_ns() - mt_session.identity.epoch_ns) -
                     unit_s * (double)(mt_clock_now() - mt_session.began_units);
    for (uint64_t i = 0; i < event_count(); i++) {
        struct mt_event event = events[i];
        if (event.end_s <= 0)
            continue;
        event.begin_s = began_s + unit_s * event.begin_s;
        event.end_s = began_s + unit_s * event.end_s;
        if (mt_settings.swap_bytes)
            mt_event_swap(&event);
        mt_buffer_append(&finished, &event, sizeof event);
    }
    return finished;
}

/* J.RANK.trc. Signal-safe. */
static void write_own_events(void)
{
    struct mt_buffer own = finished_events();
    if (own.failed)
        mt_log("cannot write the event trace: out of memory");
    else if (own.size)
        mt_output_bytes(own.bytes, own.size, "%s.%d.trc", mt_session.identity.job,
                        mt_session.identity.rank);
    mt_buffer_free(&own);
}

struct trace_file {
    bool opened;
    struct mt_draft draft;
};

static void append(int rank, struct mt_buffer *theirs, void *argument)
{
    struct trace_file *file = argument;
    if (!file->opened) {
        char path[PATH_MAX];
        mt_output_path(path, "%s.trc", mt_session.identity.job);
        mt_draft_open(&file->draft, path);
        file->opened = true;
    }
    if (theirs->failed)
        mt_log("rank %d's events are missing from the trace: out of memory", rank);
    else
        mt_draft_write(&file->draft, theirs->bytes, theirs->size);
}

static void write_alone(const struct mt_outcome *outcome, bool last)
{
    (void)outcome;
    if (last)
        write_own_events();
}

/* Rank 0 writes J.trc. */
static void write_together(const struct mt_mpi_job_end *end)
{
    (void)end;
    struct trace_file file = {.opened = false};
    struct mt_buffer own = finished_events();
    bool streamed = mt_team_stream(&own, append, &file);
    mt_buffer_free(&own);
    if (!streamed)
        write_own_events();
    int error = file.opened ? mt_draft_publish(&file.draft, MT_KEEP_EXISTING) : 0;
    if (error)
        mt_log("cannot write %s: %s", file.draft.path, mt_error_text(error));
}

static void start(void)
{
    if (!mt_session.identity.uses_mpi)
        return;
    mt_mpi_writers[MT_MPI_EVENT_FILE] = (struct mt_mpi_writer){write_alone, write_together};
    began_ns = mt_clock_ns();
    mt_mpi_mark_listed("TRACE_DISABLE_LIST", mt_settings.trace_disable_list, left_out);
    /* The tools of mpitrace's users know only its own ids. */
    for (unsigned routine = 0; routine < MT_MPI_ROUTINE_COUNT; routine++)
        left_out[routine] |=
            mt_flavour != MT_FLAVOUR_memtrace && mt_mpi_event_id(routine) >= MT_CLASSIC_ROUTINES;
    timed = mt_settings.trace_end > mt_settings.trace_begin;
    if (!timed && (mt_settings.trace_end >= 0 || mt_settings.trace_begin > 0))
        mt_warn_job("TRACE_END_TIME must be later than TRACE_BEGIN_TIME; both are ignored");
    if ((timed || mt_settings.trace_all_events) && prepare() && !timed)
        switch_recording(true);
}

static void collect(struct mt_profile *profile)
{
    for (unsigned routine = 0; routine < MT_MPI_ROUTINE_COUNT; routine++)
        if (recorded[routine] && mt_mpi_event_id(routine) >= MT_CLASSIC_ROUTINES)
            MT_PROFILE_ADD(profile, mpi_event_name, .id = (uint64_t)mt_mpi_event_id(routine),
                           .routine = mt_profile_text(profile, mt_mpi_name(routine)));
    mt_note_add(profile, issued - discarded - event_count(), DROPPED);
}

static void warn_of_dropped(const struct mt_outcome *outcome)
{
    if (!outcome->job)
        return;
    MT_EACH_ROW(note, outcome->job, note)
        if (strcmp(mt_profile_string(outcome->job, note->text), DROPPED) == 0)
            mt_log("%s: %lu on %lu of the ranks", DROPPED, note->times, note->ranks);
}

MT_MODULE(mpi_events) = {.start = start,
                         .control = control,
                         .collect = collect,
                         .write = warn_of_dropped,
                         .cut_short = write_own_events};
