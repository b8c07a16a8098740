#!/usr/bin/env bash
# LAMMPS's miss ratios, from RUNS (10) runs with the default settings, beside Cachegrind's with
# 64-way caches. Cachegrind takes most of the time.
# shellcheck source=mpi.bash
source "$SRCDIR/tests/bench/mpi.bash"
if ! is_open_mpi || ! type lmp valgrind &>/dev/null; then
    echo 'Miss ratios: skipped; it needs Open MPI, LAMMPS and Valgrind.'
    exit
fi
job=(lmp -in "$SRCDIR/tests/bench/lj.in" -var steps 400 -log none -screen none)

# cachegrind FIRST_LEVEL LAST_LEVEL: their miss ratios in percent, for sizes in bytes.
cachegrind() {
    valgrind -q --tool=cachegrind --cache-sim=yes --D1="$1,64,64" --LL="$2,64,64" \
        --cachegrind-out-file="counts.$1" "${job[@]}" 2>/dev/null </dev/null
    awk '$1 == "summary:" { printf "%f %f ", 100 * ($6 + $9) / ($5 + $8), 100 * ($7 + $10) / ($5 + $8) }' "counts.$1"
}

cachegrind 32768 524288 >small &
cachegrind 4194304 33554432 >large
wait
for _ in $(seq "${RUNS:-10}"); do
    "$MPIRUN" -np 1 memtrace run "${job[@]}" </dev/null
    memtrace report --json . | jq -r '.memory | [(10, 14, 17, 20) as $bin | 100 * (.reuse[$bin:] + [.beyond] | add)] | @tsv'
    rm memtrace.*.data
done >runs
awk -v reference="$(cat small large)" 'BEGIN { split(reference, truth, " ") }
    { for (i = 1; i <= 4; i++) { sum[i] += $i; squares[i] += $i ^ 2; gap = $i - truth[i]
                                 near[i] += gap ^ 2 <= (truth[i] / 5) ^ 2 || gap ^ 2 <= 0.1 ^ 2 } }
    END { print "LAMMPS miss ratios, %; near is within a fifth or a tenth of a point."
          printf "%8s %10s %8s %10s %9s\n", "cache", "Cachegrind", "mean", "deviation", "near"
          split("32 KiB,512 KiB,4 MiB,32 MiB", size, ",")
          for (i = 1; i <= 4; i++)
              printf "%8s %10.3f %8.3f %10.3f %3d of %d\n", size[i], truth[i], sum[i] / NR,
                     sqrt((squares[i] - sum[i] ^ 2 / NR) / (NR - 1)), near[i], NR }' runs
