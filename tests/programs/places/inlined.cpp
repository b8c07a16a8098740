// Time in a function that is inlined twice, in one of two overloads, and in a system header.
#include "spin.h"

#include <numeric>
#include <vector>

namespace solver
{
volatile double sink;

__attribute__((always_inline)) inline void relax() // tag:declared
{
    DIVIDE(sink); // tag:relax
}

__attribute__((noinline)) void forward()
{
    relax();
}

__attribute__((noinline)) void backward()
{
    sink = 3;
    relax();
}

__attribute__((noinline)) void scale(int by)
{
    sink = by;
    DIVIDE(sink);
}

__attribute__((noinline)) void scale(double by)
{
    sink = by;
}

__attribute__((noinline)) void total(const std::vector<double> &values)
{
    sink = std::accumulate(values.begin(), values.end(), 0.0); // tag:accumulate
}
} // namespace solver

int main(int argc, char **)
{
    std::vector<double> values(100000 * argc);
    FOR_A_WHILE solver::forward();
    FOR_A_WHILE solver::backward();
    FOR_A_WHILE solver::scale(argc);
    FOR_A_WHILE solver::total(values);
    solver::scale(0.5 * argc);
}
