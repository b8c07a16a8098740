/* mpi_profile.J.RANK, in mpitrace's layout. Scripts parse it, so every label and column is fixed.
 */
#ifndef MT_OUTPUT_TEXT_MPI_PROFILE_H
#define MT_OUTPUT_TEXT_MPI_PROFILE_H

#include "profile/profile.h"

#include <stdio.h>

/* Set by a layer above, to add its tables to the file. */
extern void (*mt_mpi_print_further_tables)(FILE *stream, const struct mt_profile *own);

#endif
