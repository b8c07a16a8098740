#include "tools/doctor/chase.h"

#include "profile/locality.h"
#include "tools/cli/cli.h"

#include <stdlib.h>
#include <string.h>

/* This generator visits every number below 3 x 2^k before it repeats. */
enum { MULTIPLIER = 1664521, INCREMENT = 1013904223 };

struct mt_chase mt_chase_for(enum mt_source source)
{
    return source == MT_SOURCE_LDLAT ? (struct mt_chase){3 << 21, 1 << 20}
                                     : (struct mt_chase){3 << 12, 3 << 15};
}

void mt_chase_run(struct mt_chase chase)
{
    uint8_t *array = mt_checked(malloc(chase.lines * MT_LINE_BYTES));
    explicit_bzero(array, chase.lines * MT_LINE_BYTES); /* calloc's pages would all be one page */
    const volatile uint8_t *zeros = array;
    for (uint64_t step = 0, line = 0; step < chase.loads; step++)
        line = (line * MULTIPLIER + INCREMENT + zeros[line * MT_LINE_BYTES]) % chase.lines;
    free(array);
}
