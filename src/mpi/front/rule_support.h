/* All that the generated wrappers and the statements of the rules use. */
#ifndef MT_MPI_FRONT_RULE_SUPPORT_H
#define MT_MPI_FRONT_RULE_SUPPORT_H

#include "mpi/front/entries.h"
#include "mpi/front/lifecycle.h"
#include "mpi/front/sessions.h"
#include "mpi/front/wrappers.h"
#include "mpi/tally/barrier.h"
#include "mpi/tally/bytes.h"
#include "mpi/tally/collectives.h"
#include "mpi/tally/poll.h"
#include "mpi/tally/requests.h"

#endif
