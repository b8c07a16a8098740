/* The files in mpitrace's layout that describe a rank. Scripts parse them, so every label and
 * column is fixed. */
#ifndef MT_OUTPUT_TEXT_MPI_FILES_H
#define MT_OUTPUT_TEXT_MPI_FILES_H

#include "profile/balance.h"
#include "runtime/session/module.h"

#include <stdio.h>

/* mpi_profile.J.RANK. `standing` is NULL if the other ranks are not known. */
void mt_mpi_write_profile(const struct mt_outcome *outcome, const struct mt_standing *standing);

/* Set by a layer above, to add its tables to mpi_profile. */
extern void (*mt_mpi_print_further_tables)(FILE *stream, const struct mt_profile *own);

/* Collective: rank 0 writes send_bytes.sparse.J, and pattern.J.RANK for the writing ranks. */
void mt_mpi_write_job_pattern(const struct mt_outcome *outcome);

/* pattern.J.RANK without the other ranks' help, so without their hosts' names. */
void mt_mpi_write_own_pattern(const struct mt_profile *own);

#endif
