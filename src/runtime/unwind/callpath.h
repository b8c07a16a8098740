/* The older name of unwind.h. */
#include "runtime/unwind/unwind.h"

static inline bool mt_callpath_available(void)
{
    return MT_CAN_UNWIND;
}
