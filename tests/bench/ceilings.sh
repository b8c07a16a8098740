#!/usr/bin/env bash
# One core's ceilings from memtrace calibrate, beside likwid-bench's. The two take turns ROUNDS (10)
# times, and each one's best counts, since other work on the machine can only lower a result.
# shellcheck source=mpi.bash
source "$SRCDIR/tests/bench/mpi.bash"
if ! command -v likwid-bench >/dev/null || ! grep -qw fma /proc/cpuinfo; then
    echo 'Ceilings: skipped; it needs likwid-bench, and a CPU with fused multiply-add.'
    exit
fi
vectors=$(grep -qw avx512f /proc/cpuinfo && echo avx512 || echo avx)

# likwid KERNEL BYTES UNIT TOTAL: its rate in billions a second, over TOTAL bytes in all.
# The calibration asks for huge pages, so glibc is told to do the same for likwid-bench.
likwid() {
    GLIBC_TUNABLES=glibc.malloc.hugetlb=1 likwid-bench -t "$1" -W "N:$2B:1" -i $(($4 / $2 + 1)) 2>&1 |
        awk -v unit="$3:" '$1 == unit { print $2 / 1000 }'
}

for ((round = 0; round < ${ROUNDS:-10}; round++)); do
    XDG_CACHE_HOME=$scratch memtrace calibrate -o machine.json &>/dev/null
    echo "arithmetic $(jq '.widths[-1] | .fused_per_s * .bits / 32 / 1e9' machine.json)" \
        "$(likwid "peakflops_${vectors}_fma" 16000 MFlops/s 100000000)"
    # The working sets are those of the calibration.
    jq -r '.levels as $all | $all | to_entries[] | .key as $at | .value |
           [.name, .read_bytes_per_s / 1e9,
            if .bytes == 0 then 8 * $all[$at - 1].bytes
            else [.bytes / 2, if $at > 0 then 8 * $all[$at - 1].bytes else empty end] | min end] | @tsv' machine.json |
        while read -r level ours bytes; do
            echo "$level $ours $(likwid "load_$vectors" "$bytes" MByte/s 1000000000)"
        done
done | awk '!($1 in ours) { order[++count] = $1 }
    $2 > ours[$1] { ours[$1] = $2 }
    $3 > theirs[$1] { theirs[$1] = $3 }
    END { printf "%-34s %9s %13s %6s\n", "Ceilings, in Gflop/s or GB/s read", "memtrace", "likwid-bench", "ratio"
          for (i = 1; i <= count; i++)
              printf "%-34s %9.1f %13.1f %6.2f\n", order[i], ours[order[i]], theirs[order[i]],
                     ours[order[i]] / theirs[order[i]] }'
