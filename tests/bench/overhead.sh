#!/usr/bin/env bash
# The slowdown of jobs on two ranks with the default settings, with its standard error. Applications
# run PAIRS (10) times with and without the library, in the order without, with, with, without.
# shellcheck source=mpi.bash
source "$SRCDIR/tests/bench/mpi.bash"
preload=LD_PRELOAD=$BUILD/lib/libmemtrace.so

# row LABEL RATIO ERROR: adds what the newest report estimated.
row() {
    printf '%-28s %7.3f x %9.3f %9.1f%%\n' "$@" "$(memtrace report --json . 2>/dev/null |
        jq '.sampling | 100 * (map(.added_s) | add) / (map(.cpu_s) | add)')"
    rm -f memtrace.*.data
}

# whole_runs LABEL COMMAND...
whole_runs() {
    local run with start
    for ((run = 0; run < 2 * ${PAIRS:-10}; run++)); do
        with=$(((run ^ run >> 1) & 1)) start=$EPOCHREALTIME
        "$MPIRUN" -np 2 env "$( ((with)) && echo "$preload" || echo LD_PRELOAD=)" "${@:2}" >/dev/null </dev/null
        echo "$((run / 2)) $with $start $EPOCHREALTIME"
    done | awk '{ logs[$1] += ($2 ? 1 : -1) * log($4 - $3) }
        END { for (pair in logs) { sum += logs[pair]; squares += logs[pair] ^ 2; n++ }
              print exp(sum / n), sqrt((squares - sum ^ 2 / n) / (n * (n - 1))) }' >figures
    read -ra result <figures
    row "$1" "${result[@]}"
}

printf '%-28s %9s %9s %10s\n' 'Slowdown' ratio error estimated
$MPICC -O2 -g "$SRCDIR/tests/bench/bulk_synchronous.c" -o bulk_synchronous -lm
"$MPIRUN" -np 2 env "$preload" ./bulk_synchronous </dev/null >figures
read -ra result <figures
row 'bulk-synchronous, in slices' "${result[@]}"
if is_open_mpi && command -v lmp >/dev/null; then
    whole_runs 'LAMMPS, whole runs' lmp -in "$SRCDIR/tests/bench/lj.in" -var steps 800 -log none
fi
if is_open_mpi && command -v hpcc >/dev/null; then
    sed -E 's/^[0-9]+( +Ns)/2000\1/; s/^[0-9]+( +Ps)/1\1/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
    whole_runs 'HPCC, whole runs' hpcc
fi
