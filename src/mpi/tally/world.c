/* MPI's own translation takes time in proportion to the group, so each thread keeps the answers.
 * MPI reuses handles. So an attribute gives each object a number that is never reused, and the
 * attribute's delete callback says when handles may have changed their meaning. */
#include "mpi/tally/world.h"

#include "base/random.h"
#include "base/table.h"
#include "mpi/tally/record.h"

enum {
    RECENT_BITS = 5,
    MOST_ANSWERS = 1 << 16,
    /* A group's id is a hash of its size and of so many members, evenly spread. Groups that differ
     * only in between are taken for one, and some of their waits then look like transfer. */
    HASHED_MEMBERS = 32,
    LIVE_NUMBERS = 4096,
};

/* In place of a rank, this asks for the id of the group. */
#define GROUP_ID UINT64_MAX

struct object {
    bool is_rma;
    MPI_Comm comm;
    MPI_Win win;
};

struct answer {
    uint64_t object_number, rank;
    int64_t world_rank;
};

struct recent {
    uintptr_t handle, number;
    uint64_t deletions;
    int rank, world_rank;         /* the last answer */
    struct mt_group_count *group; /* NULL until it is asked for */
};

struct thread_world {
    struct recent recent[1 << RECENT_BITS];
    struct mt_table answers;
};

static int comm_key, win_key;
static bool started;
static struct mt_group_count *world_group;
static _Atomic uintptr_t last_number = MT_WORLD_NUMBER;
static _Atomic uint64_t deletions = 1;
/* Each number that is in use stands at its own place, unless a later one has taken that. */
static _Atomic uint32_t live_numbers[LIVE_NUMBERS];

static int comm_deleted(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)state;
    uint32_t number = (uint32_t)(uintptr_t)value;
    atomic_compare_exchange_strong(&live_numbers[number % LIVE_NUMBERS], &number, 0);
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
    world_group = mt_group_count(MT_WORLD_GROUP);
    started = true;
}

/* 0 if MPI does not know the handle. */
static uintptr_t number_of(const struct object *object)
{
    void *number = NULL;
    int found = 0;
    if ((object->is_rma
             ? PMPI_Win_get_attr(object->win, win_key, &number, &found)
             : PMPI_Comm_get_attr(object->comm, comm_key, &number, &found)) != MPI_SUCCESS)
        return 0;
    if (!found) {
        number = (void *)++last_number;
        if (object->is_rma)
            PMPI_Win_set_attr(object->win, win_key, number);
        else
            PMPI_Comm_set_attr(object->comm, comm_key, number);
    }
    live_numbers[(uintptr_t)number % LIVE_NUMBERS] = (uint32_t)(uintptr_t)number;
    return (uintptr_t)number;
}

static void to_world(MPI_Group group, int count, const int *ranks, int *world_ranks)
{
    MPI_Group world;
    for (int i = 0; i < count; i++)
        world_ranks[i] = MPI_UNDEFINED;
    if (PMPI_Comm_group(MPI_COMM_WORLD, &world) != MPI_SUCCESS)
        return;
    PMPI_Group_translate_ranks(group, count, ranks, world, world_ranks);
    PMPI_Group_free(&world);
}

/* Frees the group. */
static uint32_t hash_members(MPI_Group group)
{
    int size = 0, ranks[HASHED_MEMBERS], world_ranks[HASHED_MEMBERS] = {0};
    PMPI_Group_size(group, &size);
    int count = MT_MIN(size, (int)HASHED_MEMBERS);
    for (int i = 0; i < count; i++)
        ranks[i] = (int)((int64_t)i * (size - 1) / MT_MAX(count - 1, 1));
    to_world(group, count, ranks, world_ranks);
    PMPI_Group_free(&group);
    return (uint32_t)mt_hash(mt_hash_bytes(world_ranks, (size_t)count * sizeof(int)) +
                             (uint64_t)size);
}

/* The group whose ranks the calls name. */
static bool get_peers(const struct object *object, MPI_Group *group, int *inter)
{
    *inter = 0;
    if (object->is_rma)
        return PMPI_Win_get_group(object->win, group) == MPI_SUCCESS;
    PMPI_Comm_test_inter(object->comm, inter);
    return (*inter ? PMPI_Comm_remote_group(object->comm, group)
                   : PMPI_Comm_group(object->comm, group)) == MPI_SUCCESS;
}

static int64_t ask_mpi(const struct object *object, uint64_t question)
{
    MPI_Group group;
    int inter, size = 0, rank = (int)question, world_rank = MPI_UNDEFINED;
    if (!get_peers(object, &group, &inter))
        return MT_MPI_NOBODY;
    if (question == GROUP_ID) {
        uint32_t id = hash_members(group); /* a sum is the same from both sides */
        return inter && PMPI_Comm_group(object->comm, &group) == MPI_SUCCESS
                   ? id + hash_members(group)
                   : id;
    }
    PMPI_Group_size(group, &size);
    if (rank < size)
        to_world(group, 1, &rank, &world_rank);
    PMPI_Group_free(&group);
    return world_rank == MPI_UNDEFINED ? MT_MPI_NOBODY : world_rank;
}

static int64_t look_up(struct mt_thread *thread, const struct object *object,
                       struct answer question)
{
    struct mt_table *answers = &((struct thread_world *)thread->slots[MT_SLOT_MPI_WORLD])->answers;
    if (!answers->row_size)
        *answers = (struct mt_table)MT_TABLE_OF(struct answer, world_rank, MOST_ANSWERS);
    struct answer *answer = mt_table_find(answers, &question);
    if (answer)
        return answer->world_rank;
    int64_t world_rank = ask_mpi(object, question.rank);
    if (answers->count == MOST_ANSWERS)
        mt_table_clear(answers);
    if ((answer = mt_table_get(answers, &question)))
        answer->world_rank = world_rank;
    return world_rank;
}

/* NULL for a handle that is null or wrong. Open MPI makes 0 of a wrong one from Fortran. */
static struct recent *recall(struct mt_thread *thread, const struct object *object)
{
    struct thread_world *state = mt_thread_slot(thread, MT_SLOT_MPI_WORLD, sizeof *state);
    if (!state || !started ||
        (object->is_rma ? !object->win || object->win == MPI_WIN_NULL
                        : !object->comm || object->comm == MPI_COMM_NULL))
        return NULL;
    uintptr_t handle = object->is_rma ? ~(uintptr_t)object->win : (uintptr_t)object->comm;
    struct recent *recent = &state->recent[handle * MT_GOLDEN_RATIO_64 >> (64 - RECENT_BITS)];
    uint64_t now = deletions;
    if (recent->handle != handle || recent->deletions != now || !recent->number)
        *recent =
            (struct recent){handle, number_of(object), now, MT_MPI_NOBODY, MT_MPI_NOBODY, NULL};
    return recent->number ? recent : NULL;
}

static int translate(struct mt_thread *thread, const struct object *object, int rank)
{
    struct recent *recent = rank >= 0 ? recall(thread, object) : NULL;
    if (!recent)
        return MT_MPI_NOBODY;
    if (recent->rank != rank) {
        recent->rank = rank;
        recent->world_rank =
            (int)look_up(thread, object, (struct answer){recent->number, (uint64_t)rank, 0});
    }
    return recent->world_rank;
}

int mt_mpi_translate(struct mt_thread *thread, MPI_Comm comm, int rank)
{
    return translate(thread, &(struct object){.comm = comm}, rank);
}

int mt_mpi_world_target(struct mt_thread *thread, MPI_Win win, int rank)
{
    return translate(thread, &(struct object){.is_rma = true, .win = win}, rank);
}

static struct mt_group_count *group_of(struct mt_thread *thread, const struct object *object)
{
    struct recent *recent = recall(thread, object);
    if (recent && !recent->group)
        recent->group = mt_group_count(
            (uint32_t)look_up(thread, object, (struct answer){recent->number, GROUP_ID, 0}));
    return recent ? recent->group : NULL;
}

struct mt_group_count *mt_mpi_comm_group(struct mt_thread *thread, MPI_Comm comm)
{
    return comm == MPI_COMM_WORLD ? world_group : group_of(thread, &(struct object){.comm = comm});
}

struct mt_group_count *mt_mpi_rma_group(struct mt_thread *thread, MPI_Win win)
{
    return group_of(thread, &(struct object){.is_rma = true, .win = win});
}

/* A file cannot have attributes, so this asks MPI each time. Collective I/O costs far more. */
struct mt_group_count *mt_mpi_file_group(MPI_File file)
{
    MPI_Group group;
    return started && file && file != MPI_FILE_NULL &&
                   PMPI_File_get_group(file, &group) == MPI_SUCCESS
               ? mt_group_count(hash_members(group))
               : NULL;
}

uint32_t mt_mpi_look_up_number(struct mt_thread *thread, MPI_Comm comm)
{
    const struct recent *recent = recall(thread, &(struct object){.comm = comm});
    return recent ? (uint32_t)recent->number : 0;
}

bool mt_mpi_comm_lives(uint32_t number)
{
    return number == MT_WORLD_NUMBER || (number && live_numbers[number % LIVE_NUMBERS] == number);
}
