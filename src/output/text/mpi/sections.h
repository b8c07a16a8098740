/* The sections of mpi_profile. */
#ifndef MT_OUTPUT_TEXT_MPI_SECTIONS_H
#define MT_OUTPUT_TEXT_MPI_SECTIONS_H

#include "mpi/tally/sums.h"
#include "profile/balance.h"

#include <stdio.h>

#define MT_SHORT_RULE "-----------------------------------------------------------------\n"
#define MT_LONG_RULE "------" MT_SHORT_RULE

/* Stores the numbers of the groups that calls with this key belong to, and returns how many. */
enum { MT_MOST_GROUPS = 256 };
typedef size_t mt_mpi_groups_of(const struct mt_mpi_key *key,
                                uint32_t groups[static MT_MOST_GROUPS]);

/* The rank's calls, for the tables of each group. */
struct mt_mpi_tables {
    struct mt_mpi_sums by_bin, by_communicator;
    double unit_s;
};

/* After a lack of memory, it says so on `stream`. */
struct mt_mpi_tables mt_mpi_tables_open(FILE *stream, mt_mpi_groups_of *groups_of);
void mt_mpi_tables_close(struct mt_mpi_tables *tables);

void mt_print_routines(FILE *stream, const struct mt_mpi_tables *tables, uint32_t group);
void mt_print_communication_time(FILE *stream, const struct mt_mpi_tables *tables, uint32_t group);
void mt_print_io_time(FILE *stream, const struct mt_mpi_tables *tables, uint32_t group);
/* By message size and then, if asked for, by communicator size. */
void mt_print_distributions(FILE *stream, const struct mt_mpi_tables *tables, uint32_t group);

void mt_print_call_stacks(FILE *stream);
void mt_print_call_sites(FILE *stream);

void mt_print_all_ranks(FILE *stream, const struct mt_profile *job,
                        const struct mt_standing *standing);

/* The rank's row, with its times ending where collection did. */
struct mt_rank_row mt_rank_while_collecting(const struct mt_profile *profile,
                                            const struct mt_rank_row *rank);

/* The host's name up to its first dot; "unknown" if the profile lacks the rank. */
struct mt_short_host {
    char name[80];
};
struct mt_short_host mt_short_host(const struct mt_profile *profile, uint64_t rank);

#endif
