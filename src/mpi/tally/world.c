/* MPI's own translation takes time in proportion to the group, so each thread keeps the answers.
 * MPI reuses handles; an attribute gives each object a number that is never reused, and its delete
 * callback says when handles may have changed their meaning. */
#include "mpi/tally/world.h"

#include "base/random.h"
#include "base/table.h"
#include "mpi/tally/record.h"

enum { RECENT_BITS = 5, MOST_ANSWERS = 1 << 16 };

struct object {
    bool is_rma;
    MPI_Comm comm;
    MPI_Win win;
};

struct answer {
    uint64_t object_number, rank;
    int64_t world_rank;
};

struct thread_world {
    struct recent {
        uintptr_t handle, number;
        uint64_t deletions;
        int rank, world_rank; /* the last answer */
    } recent[1 << RECENT_BITS];
    struct mt_table answers;
};

static int comm_key, win_key;
static bool started;
static _Atomic uintptr_t last_number;
static _Atomic uint64_t deletions = 1;

static int comm_deleted(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    deletions++;
    return MPI_SUCCESS;
}

static int win_deleted(MPI_Win win, int key, void *value, void *state)
{
    (void)win;
    return comm_deleted(MPI_COMM_NULL, key, value, state);
}

void mt_mpi_world_start(void)
{
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, comm_deleted, &comm_key, NULL);
    PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, win_deleted, &win_key, NULL);
    started = true;
}

static uintptr_t number_of(const struct object *object)
{
    void *number = NULL;
    int found = 0;
    if (object->is_rma)
        PMPI_Win_get_attr(object->win, win_key, &number, &found);
    else
        PMPI_Comm_get_attr(object->comm, comm_key, &number, &found);
    if (found)
        return (uintptr_t)number;
    number = (void *)++last_number;
    if (object->is_rma)
        PMPI_Win_set_attr(object->win, win_key, number);
    else
        PMPI_Comm_set_attr(object->comm, comm_key, number);
    return (uintptr_t)number;
}

static int ask_mpi(const struct object *object, int rank)
{
    MPI_Group group, world;
    int inter = 0, world_rank = MPI_UNDEFINED;
    if (!object->is_rma)
        PMPI_Comm_test_inter(object->comm, &inter);
    int error = object->is_rma ? PMPI_Win_get_group(object->win, &group)
                : inter        ? PMPI_Comm_remote_group(object->comm, &group)
                               : PMPI_Comm_group(object->comm, &group);
    if (error != MPI_SUCCESS)
        return MT_MPI_NOBODY;
    if (PMPI_Comm_group(MPI_COMM_WORLD, &world) == MPI_SUCCESS) {
        PMPI_Group_translate_ranks(group, 1, &rank, world, &world_rank);
        PMPI_Group_free(&world);
    }
    PMPI_Group_free(&group);
    return world_rank == MPI_UNDEFINED ? MT_MPI_NOBODY : world_rank;
}

static int look_up(struct mt_table *answers, const struct object *object, struct answer question)
{
    struct answer *answer = mt_table_find(answers, &question);
    if (answer)
        return (int)answer->world_rank;
    int world_rank = ask_mpi(object, (int)question.rank);
    if (answers->count == MOST_ANSWERS)
        mt_table_clear(answers);
    if ((answer = mt_table_get(answers, &question)))
        answer->world_rank = world_rank;
    return world_rank;
}

static int translate(struct mt_thread *thread, const struct object *object, int rank)
{
    struct thread_world *state = mt_thread_slot(thread, MT_SLOT_MPI_WORLD, sizeof *state);
    if (!state || !started)
        return MT_MPI_NOBODY;
    if (!state->answers.row_size)
        state->answers = (struct mt_table)MT_TABLE_OF(struct answer, world_rank, MOST_ANSWERS);
    uintptr_t handle = object->is_rma ? ~(uintptr_t)object->win : (uintptr_t)object->comm;
    struct recent *recent = &state->recent[handle * MT_GOLDEN_RATIO_64 >> (64 - RECENT_BITS)];
    uint64_t now = deletions;
    if (recent->handle != handle || recent->deletions != now)
        *recent = (struct recent){handle, number_of(object), now, MT_MPI_NOBODY, MT_MPI_NOBODY};
    if (recent->rank != rank) {
        recent->rank = rank;
        recent->world_rank =
            look_up(&state->answers, object, (struct answer){recent->number, (uint64_t)rank, 0});
    }
    return recent->world_rank;
}

int mt_mpi_world_rank(struct mt_thread *thread, MPI_Comm comm, int rank)
{
    return comm == MPI_COMM_WORLD ? rank : translate(thread, &(struct object){.comm = comm}, rank);
}

int mt_mpi_world_target(struct mt_thread *thread, MPI_Win win, int rank)
{
    return translate(thread, &(struct object){.is_rma = true, .win = win}, rank);
}
