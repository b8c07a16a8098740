#!/usr/bin/env bash
# The exact mode on one rank of LAMMPS, beside the native run and Cachegrind with cache simulation.
# A time is the CPU's part of LAMMPS's "Loop time", the least of ROUNDS runs that take turns.
# INPUT names another input, which must take the variable `steps`.
# shellcheck source=mpi.bash
source "$SRCDIR/tests/bench/mpi.bash"
if ! command -v lmp >/dev/null || ! command -v valgrind >/dev/null || ! is_open_mpi; then
    echo 'Exact mode: skipped; it needs valgrind, and LAMMPS for this MPI.'
    exit
fi

# measure LABEL COMMAND...
measure() {
    timeout 600 "$MPIRUN" -np 1 --bind-to none "${@:2}" lmp -in "${INPUT:-$SRCDIR/tests/programs/mpi/melt.in}" \
        -var steps "${STEPS:-100}" -log none 2>errors </dev/null |
        awk -v label="$1" '/^Loop time/ { loop = $4 } /% CPU use/ { print label, loop * $1 / 100 }' ||
        { cat errors >&2 && false; }
}

for ((round = 0; round < ${ROUNDS:-3}; round++)); do
    measure native env
    measure exact env MEMTRACE_PERIOD=0 memtrace run
    measure Cachegrind valgrind --tool=cachegrind --cache-sim=yes
done >seconds

awk '!($1 in least) || $2 < least[$1] { least[$1] = $2 }
     END { printf "The exact mode on LAMMPS is %.2f times as fast as Cachegrind.\n",
                  least["Cachegrind"] / least["exact"]
           printf "%-12s %10s %10s\n", "", "loop", "to native"
           split("native exact Cachegrind", labels)
           for (i = 1; i in labels; i++)
               printf "%-12s %8.3f s %10.1f\n", labels[i], least[labels[i]],
                      least[labels[i]] / least["native"] }' seconds
