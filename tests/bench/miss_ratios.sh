#!/usr/bin/env bash
# The miss ratios of APPLICATIONS on one rank, from RUNS (10) runs with the default settings, beside
# Cachegrind's with 64-way caches. Cachegrind takes most of the time.
# shellcheck source=mpi.bash
source "$SRCDIR/tests/bench/mpi.bash"
# shellcheck source=applications.bash
source "$SRCDIR/tests/bench/applications.bash"

# cachegrind FIRST_LEVEL LAST_LEVEL: their miss ratios in percent, for sizes in bytes.
cachegrind() {
    mkdir "$1"
    find . -maxdepth 1 -type f -exec cp -t "$1" {} +
    env -C "$1" valgrind -q --tool=cachegrind --cache-sim=yes --D1="$1,64,64" --LL="$2,64,64" \
        --cachegrind-out-file=counts "${job[@]}" &>/dev/null </dev/null
    awk '$1 == "summary:" { printf "%f %f ", 100 * ($6 + $9) / ($5 + $8), 100 * ($7 + $10) / ($5 + $8) }' "$1/counts"
}

# Prints a row for each run: the miss ratio at each size, with the two ends of its interval.
sample() {
    for _ in $(seq "${RUNS:-10}"); do
        "$MPIRUN" -np 1 memtrace run "${job[@]}" &>output </dev/null
        for caches in 32K,512K,4M 32K,512K,32M; do
            memtrace report --json --cache "$caches" . 2>/dev/null
        done | jq -rs '[.[0].memory.miss_ratio[], .[1].memory.miss_ratio.L3 | 100 * (.value, .low, .high)] | @tsv'
        rm memtrace.*.data
    done
}

compare() {
    awk -v name="$1" -v reference="$(cat small large)" 'BEGIN { split(reference, truth, " ") }
        { for (i = 1; i <= 4; i++) {
              value = $(3 * i - 2); sum[i] += value; squares[i] += value ^ 2; gap = value - truth[i]
              near[i] += gap ^ 2 <= (truth[i] / 5) ^ 2 || gap ^ 2 <= 0.1 ^ 2
              held[i] += $(3 * i - 1) <= truth[i] && truth[i] <= $(3 * i) } }
        END { split("32 KiB,512 KiB,4 MiB,32 MiB", size, ",")
              for (i = 1; i <= 4; i++)
                  printf "%-9s %8s %10.3f %8.3f %10.3f %3d of %d %3d of %d\n", name, size[i], truth[i], sum[i] / NR,
                         sqrt((squares[i] - sum[i] ^ 2 / NR) / (NR - 1)), near[i], NR, held[i], NR }' runs
}

echo 'Miss ratios, %. Near is within a fifth or a tenth of a point; held is by the 95% interval.'
printf '%-9s %8s %10s %8s %10s %9s %9s\n' '' cache Cachegrind mean deviation near held
for name in ${APPLICATIONS:-LAMMPS GROMACS ESPRESSO}; do
    if ! have "$name" || ! command -v valgrind >/dev/null; then
        echo "$name: skipped; it needs Open MPI and Valgrind."
        continue
    fi
    mkdir "$scratch/$name"
    cd "$scratch/$name"
    "prepare_$name" 6
    cachegrind 32768 524288 >small &
    cachegrind 4194304 33554432 >large
    wait
    sample >runs
    compare "$name"
done
