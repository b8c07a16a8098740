/* The call paths of program counter samples. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_PATHS_H
#define MT_PROFILE_TABLES_PATHS_H

// clang-format off
#define MT_PATH_TABLES(T) T(frame)

/* A tree of frames, over all threads; profile/paths.h walks it. Every sample of the pc table is
 * counted in one row. A sample inside an MPI call is counted at the call's wrapper. A frame with an
 * empty module stands for any number of frames that are not known. */
#define MT_COLUMNS_frame(C, A, B)                                                                  \
    C(KEY, id)           /* mt_path_id of the next three columns, so equal on all ranks */         \
    C(HIGHEST, caller)   /* an id; 0 in an outermost frame */                                      \
    C(TEXT, module)                                                                                \
    C(HIGHEST, offset)   /* the sampled instruction, or a return address less 1 */                 \
    C(COUNT, samples)    /* whose innermost frame this is */                                       \
    C(TOTAL, cpu_s)      /* the CPU time that they stand for */
// clang-format on

#endif
