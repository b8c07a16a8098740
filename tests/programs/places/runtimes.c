/* Time in an OpenMP region on two threads, and in the C library. */
#include "spin.h"

#include <stdio.h>

__attribute__((noinline)) static void sweep(void)
{
#pragma omp parallel num_threads(2)
    {
        volatile double sink = 0;
        for (int pass = 0; pass < 10; pass++)
            DIVIDE(sink); /* tag:body */
    }
    __asm__ volatile(""); /* keeps the call from being a jump */
}

__attribute__((noinline)) static int format(double value)
{
    char text[64];
    int length = 0;
    for (int i = 0; i < 1000; i++)
        length += snprintf(text, sizeof text, "%f", value + i); /* tag:format */
    return length;
}

int main(int argc, char **argv)
{
    (void)argv;
    FOR_A_WHILE argc += format(argc) < 0;
    for (int i = 0; i < 3; i++)
        FOR_A_WHILE sweep();
    return 0;
}
