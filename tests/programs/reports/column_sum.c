/* A wasteful stride inside a shared library, which is this file built with -DLIBRARY. */
#include <time.h>

#ifndef SIDE
#define SIDE 1000L
#endif

double sum_columns(const volatile double *matrix);

#ifdef LIBRARY
double sum_columns(const volatile double *matrix)
{
    double sum = 0;
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < SIDE; i++)
            sum += matrix[i * SIDE + j];
    return sum;
}
#else
int main(void)
{
    static double matrix[SIDE * SIDE];
    double sum = 0;
    while (clock() < CLOCKS_PER_SEC / 2)
        sum += sum_columns(matrix);
    return sum != 0;
}
#endif
