// A C++ program whose time goes to one method.
#include <mpi.h>

#include <cstdio>
#include <vector>

namespace physics
{
struct Grid {
    std::vector<double> cells = std::vector<double>(1 << 19, 1);
    __attribute__((noinline)) void smooth(double weight)
    {
        for (size_t i = 1; i < cells.size(); i++)
            cells[i] += weight * cells[i - 1];
    }
};
} // namespace physics

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    physics::Grid grid;
    for (int step = 0; step < 200; step++) {
        grid.smooth(1e-3 * argc);
        MPI_Allreduce(MPI_IN_PLACE, grid.cells.data(), 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    if (rank == 0)
        std::printf("%a\n", grid.cells.back());
    return MPI_Finalize();
}
