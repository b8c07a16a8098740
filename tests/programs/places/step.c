/* Compiled twice, from two folders, with ENTRY defined differently. */
#include "spin.h"

static volatile double sink;

__attribute__((noinline)) static void kernel(void)
{
    DIVIDE(sink); /* tag:kernel */
}

void ENTRY(void);
void ENTRY(void)
{
    FOR_A_WHILE kernel();
}
