// Spends equal time in a C++ function and in a shared library. -DOTHER gives another build id to
// code of the same size.
#include "kernel.h"

extern "C" void in_library();

namespace solver
{
template <typename T> __attribute__((noinline)) void relax(T)
{
    FOR_A_WHILE inlined(); /* tag:caller */
}
} // namespace solver

int main(int argc, char **)
{
    solver::relax(argc);
    in_library();
#ifdef OTHER
    sink = 3;
#else
    sink = 2;
#endif
}
