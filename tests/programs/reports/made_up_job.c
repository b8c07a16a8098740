/* Writes memtrace.4711.data, for a made-up job with rows in every table that the reports show. Rank
 * 7 works twice as long as the others.
 *
 * Usage: made_up_job RANKS [uncertain] */
#include "base/file.h"
#include "profile/codec.h"
#include "profile/paths.h"
#include "tests/programs/reports/made_up.h"

#include <stdlib.h>

static const char MARKUP[] = "</script><b id=x>\"größe\", 1;\033[31m\xff";

static void add_rank(struct mt_profile *profile, uint64_t rank, uint64_t size)
{
    static const char *const routines[] = {"MPI_Isend",   "MPI_Irecv",    "MPI_Waitall",
                                           "MPI_Bcast",   "MPI_Reduce",   "MPI_Gather",
                                           "MPI_Barrier", "MPI_Comm_rank"};
    make_up_rank(profile, rank, 10);
    make_up_calls(profile, rank, "MPI_Allreduce", 100, 8, rank == 7 ? 1 : 5.5);
    for (size_t i = 0; i < MT_LENGTH(routines); i++)
        make_up_calls(profile, rank, routines[i], 200, 4096, 0.001 * (double)(i + 1));
    MT_PROFILE_ADD(profile, mpi_peer, rank, (rank + 1) % size, 100, 409600);
    MT_PROFILE_ADD(profile, mpi_peer, rank, (rank + size / 4) % size, 100, 40960);
    MT_PROFILE_ADD(profile, sampling, .rank = rank, .source = mt_profile_text(profile, "soft"),
                   .windows = 100, .traced = 1000000, .cpu_s = 10.2, .added_s = 0.2);
    MT_PROFILE_ADD(profile, counter, rank, mt_profile_text(profile, "mpiAll"),
                   mt_profile_text(profile, "PAPI_L2_DCM"), 1000 + rank);
}

static void add_call_path(struct mt_profile *profile, const char *module, uint64_t samples)
{
    uint64_t root = mt_path_id(0, "driver", 8);
    MT_PROFILE_ADD(profile, frame, .id = root, .module = mt_profile_text(profile, "driver"),
                   .offset = 8);
    MT_PROFILE_ADD(profile, frame, mt_path_id(root, module, 104), root,
                   mt_profile_text(profile, module), 104, samples, 0.01 * (double)samples);
}

static void add_code(struct mt_profile *profile, uint64_t size)
{
    mt_text region = mt_profile_text(profile, MARKUP), code = mt_profile_text(profile, "walk");
    mt_text array = mt_profile_text(profile, "array");
    make_up_loop(profile, "walk", 600, 4096,
                 made_up_locality(MT_PATTERN_STRIDED, 1, 8 * MIB, 0.125));
    make_up_loop(profile, MARKUP, 400, 8, made_up_locality(MT_PATTERN_STRIDED, 0.125, 8 * KIB, 1));
    add_call_path(profile, "walk", 600);
    add_call_path(profile, MARKUP, 400);
    make_up_pair(profile, "walk", "walk", 1e9, 8 * MIB);
    MT_PROFILE_ADD(profile, region, region, size, size, 2, 2 * (double)size, 2);
    MT_PROFILE_ADD(profile, mpi_region, .name = region,
                   .routine = mt_profile_text(profile, "MPI_Bcast"), .calls = size,
                   .time_s = 0.5 * (double)size);
    MT_PROFILE_ADD(profile, sharing, .module = code, .offset = 100, .object = array, .observed = 30,
                   .invalidations = 5e6, .samples = 30);
    MT_PROFILE_ADD(profile, latency, .module = code, .offset = 100, .object = array,
                   .level = mt_profile_text(profile, "Local RAM"), .node = 2, .samples = 50,
                   .cycles = 50 * 321);
    MT_PROFILE_ADD(profile, note, mt_profile_text(profile, "something was lost"), 1, 3, 1);
}

/* An object, and false sharing on it, that were seen too seldom to be sure of. */
static void add_uncertain_rows(struct mt_profile *profile)
{
    mt_text code = mt_profile_text(profile, "rare"), name = mt_profile_text(profile, "seldom");
    struct mt_locality memory = {.accesses = 1000, .beyond = 1000, .windows = 2};
    MT_PROFILE_ADD(profile, object, .object = name, .kind = MT_OBJECT_NAMED, .name = name);
    MT_PROFILE_ADD(profile, memory, .module = code, .object = name, .locality = memory);
    MT_PROFILE_ADD(profile, sharing, .module = code, .object = name, .is_false = true,
                   .observed = 2, .invalidations = 1000, .samples = 2);
    MT_PROFILE_ADD(profile, shared_reuse, .accesses = 1000, .windows = 2);
}

/* A sample in the PLT of each of two binaries. */
static void add_plt_samples(struct mt_profile *profile)
{
    static const char *const binaries[] = {"/gone/solver", "/gone/libmesh.so"};
    for (size_t i = 0; i < MT_LENGTH(binaries); i++) {
        mt_text module = mt_profile_text(profile, binaries[i]);
        MT_PROFILE_ADD(profile, module, .module = module);
        MT_PROFILE_ADD(profile, symbol, module, 0, 64, mt_profile_text(profile, "[PLT]"));
        MT_PROFILE_ADD(profile, pc, .module = module, .offset = 16, .samples = 1, .cpu_s = 0.01);
    }
}

int main(int argc, char **argv)
{
    uint64_t size = argc > 1 ? strtoull(argv[1], NULL, 10) : 16;
    struct mt_profile profile;
    struct mt_buffer bytes = {0};
    make_up_job(&profile, size);
    for (uint64_t rank = size; rank--;)
        add_rank(&profile, rank, size);
    add_code(&profile, size);
    if (argc > 2) {
        add_uncertain_rows(&profile);
        add_plt_samples(&profile);
    }
    mt_profile_encode(&profile, &bytes);
    return mt_file_save("memtrace.4711.data", bytes.bytes, bytes.size, MT_REPLACE_EXISTING);
}
