#!/usr/bin/env bash
# The slowdown of jobs on two ranks with the default settings, with its standard error. Each of
# APPLICATIONS runs for 10 s or more, in ROUNDS (10) rounds. A round has one run without a library,
# one with ours, and one with each library in PEERS. Every other round is in the reverse order.
# shellcheck source=mpi.bash
source "$SRCDIR/tests/bench/mpi.bash"
# shellcheck source=applications.bash
source "$SRCDIR/tests/bench/applications.bash"
read -ra peers <<<"${PEERS-}"
libraries=('' "$BUILD/lib/libmemtrace.so" "${peers[@]}")

# The overhead that the newest report estimates, in percent.
estimate() {
    memtrace report --json . 2>/dev/null | jq '100 * .job.overhead'
    rm -f memtrace.*.data
}

# Prints the round, the library's number, and the start and end of each run of `job`.
time_rounds() {
    local round turn number start count=${#libraries[@]}
    for ((round = 0; round < ${ROUNDS:-10}; round++)); do
        for ((turn = 0; turn < count; turn++)); do
            number=$((round % 2 ? count - 1 - turn : turn)) start=$EPOCHREALTIME
            "$MPIRUN" -np 2 env LD_PRELOAD="${libraries[number]}" "${job[@]}" &>output </dev/null
            echo "$round $number $start $EPOCHREALTIME"
        done
    done
}

# row LABEL NUMBER ESTIMATE: compares that library's runs with the native ones.
row() {
    awk -v label="$1" -v number="$2" -v estimate="$3" '
        $2 == 0 { logs[$1] -= log($4 - $3); native += $4 - $3 }
        $2 == number { logs[$1] += log($4 - $3) }
        END { for (round in logs) { sum += logs[round]; squares += logs[round] ^ 2; n++ }
              printf "%-28s %6.1f s %7.3f x %9.3f %10s\n", label, native / n, exp(sum / n),
                     sqrt((squares - sum ^ 2 / n) / (n * (n - 1))), estimate }' runs
}

printf '%-28s %8s %9s %9s %10s\n' Slowdown native ratio error estimated
$MPICC -O2 -g "$SRCDIR/tests/bench/bulk_synchronous.c" -o bulk_synchronous -lm
"$MPIRUN" -np 2 env LD_PRELOAD="${libraries[1]}" ./bulk_synchronous </dev/null >figures
read -r ratio error <figures
printf '%-37s %7.3f x %9.3f %9.1f%%\n' 'bulk-synchronous, in slices' "$ratio" "$error" "$(estimate)"
for name in ${APPLICATIONS:-LAMMPS GROMACS ESPRESSO HPCC}; do
    have "$name" || continue
    "prepare_$name" 16
    time_rounds >runs
    row "$name" 1 "$(printf %.1f%% "$(estimate)")"
    for ((number = 2; number < ${#libraries[@]}; number++)); do
        row "  with ${libraries[number]##*/}" "$number" ''
    done
done
