#!/usr/bin/env bash
# Estimates with the default settings, against the exact mode: the reuse histogram, the number of
# accesses, and how often the 95% intervals of miss ratios hold the exact value.
# RUNS (3) runs of SECONDS_EACH (4) seconds are made of each of the WORKLOADS, written NAME:KIB.
# shellcheck source=mpi.bash disable=SC2016 # jq has variables of its own
source "$SRCDIR/tests/bench/mpi.bash"
$MPICC -O2 -g -I"$BUILD/include" "$SRCDIR/tests/programs/accuracy/workloads.c" -o workloads \
    -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lmemtrace -lm
: "${WORKLOADS:=stream:24 stream:49152 stream:3145728 gather:6144 gather:393216 chase:24576 phases:12288
    stencil:98304 matrix:6144 sparse:49152 fourier:24576 sort:6144}"

# run VARIABLE=VALUE NAME KIB SECONDS: prints the region's locality, with its number of rounds.
run() {
    local rounds
    rm -rf run && mkdir run
    rounds=$(env -C run "$MPIRUN" -np 1 env "$1" ../workloads "${@:2}" </dev/null)
    memtrace report --json run | query "include \"accuracy\"; steady | .rounds = $rounds"
}

query() {
    jq -rc -L "$SRCDIR/tests/programs/accuracy" "$@"
}

echo 'Accuracy against the exact mode: the mean of the runs, and the worst.'
printf '%-22s %13s %13s %9s %10s\n' 'workload, KiB' all far accesses intervals
for workload in $WORKLOADS; do
    run MEMTRACE_PERIOD=0 "${workload%:*}" "${workload#*:}" 0 >exact.json
    for _ in $(seq "${RUNS:-3}"); do
        run MEMTRACE_SOURCE=soft "${workload%:*}" "${workload#*:}" "${SECONDS_EACH:-4}"
    done | query --slurpfile exact exact.json 'include "accuracy"; $exact[0] as $exact |
        {all: accuracy($exact), far: far_accuracy($exact), count: (.accesses / .rounds / $exact.accesses),
         held: [[.miss_ratio, $exact.miss_ratio] | map([.[]]) | transpose[] |
                .[0].low - 1e-4 <= .[1].value and .[1].value <= .[0].high + 1e-4]}' >>"$workload.scores"
    query -s 'def both: map(values) | if length > 0 then [add / length, min] else [nan, nan] end;
        (map(.all) | both) + (map(.far) | both) + [(map(.count) | add / length)] +
        ([.[].held[]] | [map(select(.)), .] | map(length)) | map(. // 0) | @tsv' "$workload.scores" |
        awk -F '\t' -v name="${workload/:/ }" '{ far = $3 > 0 ? sprintf("%6.3f %6.3f", $3, $4) : "-"
            printf "%-22s %6.3f %6.3f %13s %7.2f x %4d of %d\n", name, $1, $2, far, $5, $6, $7 }'
done
query -s 'def mean: map(values) | add / length * 1000 | round / 1000; [.[].held[]] as $held |
    "Mean \(map(.all) | mean), far \(map(.far) | mean); intervals held the exact value " +
    "\($held | map(select(.)) | length) times of \($held | length)."' ./*.scores
