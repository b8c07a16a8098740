/* Writes memtrace.4711.data, for one made-up run of a program whose scaling is known. Of its
 * work, `solve` divides among the ranks and `read_mesh` does not, and its reduction takes 10 ms
 * longer for each rank. The accesses of `solve` have a wasteful stride unless STRIDE is 8.
 *
 * Usage: made_up_run RANKS [SOLVE_SECONDS [BUILD_ID [STRIDE]]] */
#include "base/file.h"
#include "profile/codec.h"
#include "tests/programs/reports/made_up.h"

#include <stdlib.h>

static void add_function(struct mt_profile *profile, const char *name, const char *build_id,
                         double seconds, int64_t stride)
{
    make_up_loop(profile, name, (uint64_t)(100 * seconds), stride,
                 stride == 8 ? made_up_locality(MT_PATTERN_STRIDED, 0.125, 8 * KIB, 1)
                             : made_up_locality(MT_PATTERN_STRIDED, 1, 8 * MIB, 0.125));
    MT_PROFILE_ADD(profile, module, .module = mt_profile_text(profile, name),
                   .build_id = mt_profile_text(profile, build_id));
}

int main(int argc, char **argv)
{
    uint64_t ranks = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    double solve_s = argc > 2 ? strtod(argv[2], NULL) : 64, reduce_s = 0.01 * (double)ranks;
    const char *build_id = argc > 3 ? argv[3] : "aa";
    struct mt_profile profile;
    struct mt_buffer bytes = {0};
    make_up_job(&profile, ranks);
    for (uint64_t rank = 0; rank < ranks; rank++) {
        make_up_rank(&profile, rank, solve_s / (double)ranks + 1 + reduce_s);
        make_up_calls(&profile, rank, "MPI_Allreduce", 100, 4096, reduce_s);
    }
    add_function(&profile, "solve", build_id, solve_s, argc > 4 ? strtol(argv[4], NULL, 10) : 8);
    add_function(&profile, "read_mesh", build_id, (double)ranks, 8);
    mt_profile_encode(&profile, &bytes);
    return mt_file_save("memtrace.4711.data", bytes.bytes, bytes.size, MT_REPLACE_EXISTING);
}
