#!/usr/bin/env bash
# Estimates with the default settings: misses of the real first cache against Cachegrind's with the
# same size and ways, and TLB misses against the exact mode's.
# One run of SECONDS_EACH (4) seconds is made of each of the WORKLOADS, written NAME:KIB.
# shellcheck source=mpi.bash disable=SC2016 # jq has variables of its own
source "$SRCDIR/tests/bench/mpi.bash"
if ! type valgrind &>/dev/null; then
    echo 'Real caches: skipped; it needs Valgrind.'
    exit
fi
$MPICC -O2 -g -I"$BUILD/include" "$SRCDIR/tests/programs/accuracy/workloads.c" -o workloads \
    -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lmemtrace -lm
: "${WORKLOADS:=stream:24 stream:49152 stream:3145728 gather:6144 gather:393216 chase:24576 phases:12288
    stencil:98304 matrix:6144 sparse:49152 fourier:24576 sort:6144 transpose:1024 butterflies:6144}"

# ratios VARIABLE=VALUE NAME KIB SECONDS: the region's L1, conflict and TLB miss ratios, in percent.
ratios() {
    rm -rf run && mkdir run
    env -C run "$MPIRUN" -np 1 env "$1" ../workloads "${@:2}" </dev/null >/dev/null
    memtrace report --json run >report.json
    jq -r -L "$SRCDIR/tests/programs/accuracy" 'include "accuracy"; steady |
        [(.misses.L1 | .first_touch + .capacity + .conflict), .conflict_ratio, .tlb_miss_ratio] |
        map(. * 100) | join(" ")' report.json
}

# cachegrind NAME KIB: the L1 miss ratio of the workload's own functions and of qsort, in percent.
# It includes the first round, whose first touches are misses in any later round too.
cachegrind() {
    MEMTRACE_SOURCE=none MEMTRACE_OVERHEAD=0 valgrind -q --tool=cachegrind --cache-sim=yes \
        --D1="$(jq -r '.caches[0] | "\(.bytes),\(.ways),64"' report.json)" \
        --cachegrind-out-file=counts ./workloads "$1" "$2" 0 >/dev/null 2>&1 </dev/null
    awk -v sorting="$([[ $1 == sort ]] && echo 1)" '/^fl=/ { own = /workloads\.c/ }
        /^fn=/ { counted = own || (sorting && /msort|qsort|memcpy|memmove|mempcpy/) }
        counted && /^[0-9]/ { accesses += $5 + $8; misses += $6 + $9 }
        END { print 100 * misses / accesses }' counts
}

echo 'Misses as a percentage of accesses; ! marks an estimate that is off by a fifth and 0.01 point.'
printf '%-20s %10s %8s %9s %9s %9s %9s\n' 'workload, KiB' Cachegrind exact L1 conflict 'exact TLB' TLB
for workload in $WORKLOADS; do
    words=("${workload%:*}" "${workload#*:}")
    exact=$(ratios MEMTRACE_PERIOD=0 "${words[@]}" 0)
    sampled=$(ratios MEMTRACE_SOURCE=soft "${words[@]}" "${SECONDS_EACH:-4}")
    echo "$(cachegrind "${words[@]}") $exact $sampled" |
        awk -v name="${words[*]}" 'function mark(value, truth) {
                return (value - truth) ^ 2 > (truth / 5) ^ 2 && (value - truth) ^ 2 > 1e-4 ? "!" : " " }
            { printf "%-20s %10.3f %8.3f %8.3f%s %9.3f %9.3f %8.3f%s\n", name, $1, $2, $5,
                     mark($5, $1), $6, $4, $7, mark($7, $4) }'
done
