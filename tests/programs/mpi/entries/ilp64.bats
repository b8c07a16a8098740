#!/usr/bin/env bats
# Intel MPI's interface for Fortran with 8-byte integers. `make check-mpis` runs this.
load ../../../e2e/common

@test "a program with 8-byte integers keeps its results, and its bytes are exact" {
    program=$(build mpi/entries/wide_integers.f90 -w -fdefault-integer-8 -fallow-argument-mismatch \
        -Wl,--no-as-needed -lmpi_ilp64)
    [[ $(launch 2 "$program") == '2.0 2' ]]
    [[ $(profile 2 "$program") == '2.0 2' ]]
    report_holds '[.ranks[].mpi | del(.MPI_Comm_rank) | map_values([.calls, .bytes])] ==
        ({MPI_Allgather: [2, 16], MPI_Allreduce: [1, 8], MPI_Reduce: [1, 8], MPI_Alltoallv: [1, 16]} |
         [. + {MPI_Send: [5, 120]}, . + {MPI_Irecv: [4, 80], MPI_Waitall: [2, 0], MPI_Recv: [1, 40]}])'
}
