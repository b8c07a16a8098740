#include "mpi/abi/fortran.h"

#include "base/format.h"
#include "mpi/abi/library.h"

#include <stdatomic.h>
#include <string.h>

struct mt_mpi_fortran mt_mpi_fortran[2];

/* Intel MPI serves programs with 8-byte integers through libmpi_ilp64, which stands in front of the
 * usual bindings and converts each argument. */
static bool through_ilp64;

static bool ilp64_comes_first(void)
{
    struct mt_loaded converter, usual;
    return mt_loaded_first(MT_MPI_ILP64_MARK, &converter) &&
           mt_loaded_first("pmpi_init_", &usual) && converter.order < usual.order;
}

/* Any other MPI has the integers that it was built with. A routine that only writes some shows how
 * wide they are. */
static size_t built_width(void)
{
    void (*get_version)(int64_t *, int64_t *, int64_t *) =
        mt_loaded_first("pmpi_get_version_", NULL);
    int64_t version = -1, subversion, error;
    if (get_version)
        get_version(&version, &subversion, &error);
    return version < 0 ? sizeof(int32_t) : sizeof(int64_t);
}

/* Compilers add one underscore to the name of a common block, or none, or two. */
static const char *common_block(const char *name)
{
    static const char *const endings[] = {"_", "", "__"};
    const char *address = NULL;
    for (size_t i = 0; i < MT_LENGTH(endings) && !address; i++) {
        char symbol[64];
        mt_format(symbol, sizeof symbol, "%s%s", name, endings[i]);
        address = mt_loaded_first(symbol, NULL);
    }
    return address;
}

/* MPICH's mpif.h has COMMON /MPIPRIV1/ MPI_BOTTOM, MPI_IN_PLACE, MPI_STATUS_IGNORE, and
 * MPI_STATUSES_IGNORE starts /MPIPRIV2/. Its library holds these addresses too, but only after its
 * first call, and having it find them early would overwrite those that libmpi_ilp64 needs. */
static struct mt_mpi_fortran describe_mpich(void)
{
    through_ilp64 = ilp64_comes_first();
    size_t width = through_ilp64 ? sizeof(int64_t) : built_width();
    const char *block = common_block("mpipriv1");
    return (struct mt_mpi_fortran){width, block ? block + width : NULL,
                                   block ? block + 2 * width : NULL, common_block("mpipriv2")};
}

static struct mt_mpi_fortran describe(bool modern)
{
    if (mt_mpi_abi.family == MT_MPI_OPEN_MPI)
        return (struct mt_mpi_fortran){built_width(), common_block("mpi_fortran_in_place"),
                                       common_block("mpi_fortran_status_ignore"),
                                       common_block("mpi_fortran_statuses_ignore")};
    if (!modern)
        return describe_mpich();
    return (struct mt_mpi_fortran){sizeof(int32_t), mt_loaded_first("MPIR_F08_MPI_IN_PLACE", NULL),
                                   mt_loaded_first("MPIR_F08_MPI_STATUS_IGNORE_OBJ", NULL),
                                   mt_loaded_first("MPIR_F08_MPI_STATUSES_IGNORE_OBJ", NULL)};
}

void mt_mpi_fortran_learn(bool modern)
{
    /* As in mt_mpi_adopt, threads that race store the same values. */
    static _Atomic bool known[2];
    if (known[modern])
        return;
    mt_mpi_fortran[modern] = describe(modern);
    known[modern] = true;
}

MPI_File mt_mpi_fortran_file(MPI_Fint number)
{
    return mt_mpi_abi.family == MT_MPI_STANDARD ? PMPI_File_fromint(number) : PMPI_File_f2c(number);
}

static bool is_converted(const struct mt_mpi_fortran *binding)
{
    return through_ilp64 && binding == &mt_mpi_fortran[0];
}

MPI_Datatype mt_mpi_fortran_type(const struct mt_mpi_fortran *binding, MPI_Fint number)
{
    /* libmpi_ilp64 replaces these types with ones of twice their size. The values are MPICH's. */
    enum {
        INT = 0x4c000405,
        INTEGER = 0x4c00041b,
        LOGICAL = 0x4c00041d,
        TWO_INTEGERS = 0x4c000820
    };
    enum { DOUBLE_COMPLEX = 0x4c001022 };
    if (is_converted(binding) && (number == INT || number == INTEGER || number == LOGICAL))
        return MPI_INT64_T;
    if (is_converted(binding) && number == TWO_INTEGERS)
        return DOUBLE_COMPLEX;
    return MT_MPI_FROM_FORTRAN(Type, number);
}

void mt_mpi_fortran_status(const struct mt_mpi_fortran *binding, const void *statuses, size_t index,
                           MPI_Status *status)
{
    /* A Fortran status has one INTEGER for each int of C's, and mpi_f08's type is laid out alike.
     */
    size_t count = mt_mpi_abi.status_words;
    const char *items = (const char *)statuses + index * count * binding->width;
    for (size_t i = 0; i < count; i++)
        memcpy(&status->words[i], items + i * binding->width, sizeof(int));
    /* C has the upper half of the count above the flag of cancellation. libmpi_ilp64 moves it. */
    if (is_converted(binding))
        status->words[1] |= (int)(*(const uint64_t *)items >> 32 << 1);
}

/* The standard says 1, but MPICH 4.0 says 0. So its binding is given one request to wait for. */
static int ask_first_index(bool several)
{
    typedef void wait_any(void *count, void *requests, void *index, void *status, void *error);
    typedef void wait_some(void *count, void *requests, void *done, void *indices, void *statuses,
                           void *error);
    MPI_Request request;
    int initialized = 0;
    void *wait = mt_loaded_first(several ? "pmpir_waitsome_f08_" : "pmpir_waitany_f08_", NULL);
    PMPI_Initialized(&initialized);
    if (mt_mpi_abi.family != MT_MPI_MPICH || !wait || !initialized ||
        PMPI_Irecv(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, &request) != MPI_SUCCESS)
        return 1;
    MPI_Fint count = 1, handle = (MPI_Fint)request, done, index = 1, error;
    MPI_Status status;
    if (several)
        ((wait_some *)wait)(&count, &handle, &done, &index, &status, &error);
    else
        ((wait_any *)wait)(&count, &handle, &index, &status, &error);
    return index != 0;
}

int mt_mpi_f08_first_index(bool several)
{
    static _Atomic int known[2] = {-1, -1};
    if (known[several] < 0)
        known[several] = ask_first_index(several);
    return known[several];
}
