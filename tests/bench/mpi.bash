# Shared by the benchmarks of the MPI layer. They need SRCDIR, BUILD, MPICC and MPIRUN, as the tests
# do, and run in a folder that is removed afterwards.
set -euo pipefail
export PATH=$BUILD/bin:$PATH OMP_NUM_THREADS=1 LC_ALL=C
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

is_open_mpi() {
    [[ $("$MPIRUN" --version) =~ Open\ MPI|OpenRTE ]]
}
