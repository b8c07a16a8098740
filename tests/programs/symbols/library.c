#include "kernel.h"

void in_library(void)
{
    FOR_A_WHILE inlined(); /* tag:library */
}
