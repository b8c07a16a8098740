/* An adaptive solver rejects steps by throwing through several frames. Every
 * destructor must run once, and each exception must reach the intended handler. */
#include "job.h"

#include <numeric>
#include <stdexcept>
#include <vector>

enum { STEPS = 3000, CELLS = 128 };
static long live_workspaces, rethrown;

struct StepRejected : std::runtime_error {
    explicit StepRejected(unsigned long r) : std::runtime_error("step rejected"), residual(r)
    {
    }
    unsigned long residual;
};

struct Workspace {
    explicit Workspace(unsigned long first) : cells(CELLS)
    {
        std::iota(cells.begin(), cells.end(), first);
        live_workspaces++;
    }
    ~Workspace()
    {
        live_workspaces--;
    }
    std::vector<unsigned long> cells;
};

__attribute__((noipa)) static unsigned long refine(int step, int level, unsigned long residual)
{
    Workspace w(step);
    residual = std::accumulate(w.cells.begin(), w.cells.end(), residual);
    if (level == 0) {
        if (step % 3 == 0)
            throw StepRejected(residual);
        return step % 3 == 1 ? w.cells.at(CELLS + step) : residual;
    }
    if (level != 2)
        return refine(step, level - 1, residual);
    try {
        return refine(step, level - 1, residual);
    } catch (...) {
        rethrown++;
        throw;
    }
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    unsigned long sum = 0;
    for (int step = 0; step < STEPS; step++) {
        int levels = 3 + (step + rank) % 5;
        unsigned long expected = (levels + 1ul) * CELLS * (2 * step + CELLS - 1) / 2;
        try {
            CHECK(refine(step, levels, 0) == expected && step % 3 == 2);
        } catch (const StepRejected &e) {
            CHECK(e.residual == expected && step % 3 == 0);
            sum += e.residual;
        } catch (const std::out_of_range &) {
            CHECK(step % 3 == 1);
        }
        CHECK(live_workspaces == 0 && std::uncaught_exceptions() == 0);
    }
    CHECK(rethrown == STEPS - STEPS / 3);

    return finish_job(sum);
}
