#!/usr/bin/env bash
# The gather of 10,000 and 100,000 simulated ranks, and `memtrace report` on the result. Each rank is
# a copy of a real one: of LAMMPS if that is installed for this MPI, else of a small test program.
# shellcheck source=mpi.bash
source "$SRCDIR/tests/bench/mpi.bash"
make -s -C "$BUILD" obj/tests/bench/merge >/dev/null

if command -v lmp >/dev/null && is_open_mpi; then
    program=(lmp -in "$SRCDIR/tests/programs/mpi/melt.in" -var steps 4000 -log none -screen none)
else
    $MPICC -O2 -g "$SRCDIR/tests/programs/mpi/point_to_point.c" -o point_to_point
    program=(./point_to_point)
fi
timeout 600 "$MPIRUN" -np 2 env MEMTRACE_GATHER=no memtrace run "${program[@]}"
part=$(echo memtrace.*.0.part)

echo "The gather's critical path, for copies of a rank of ${program[0]} ($(wc -c <"$part") bytes)."
printf '%8s %7s %10s %12s %12s %10s\n' ranks levels merge 'on rank 0' 'data file' report
TIMEFORMAT='%2R'
for ranks in 10000 100000; do
    "$BUILD/obj/tests/bench/merge" "$part" $ranks job.data
    printf ' %8s s\n' "$({ time memtrace report job.data >report.txt 2>remarks.txt; } 2>&1)"
done
