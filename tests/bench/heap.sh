#!/usr/bin/env bash
# What following the heap costs a loop of malloc and free, and whether the peak is right, beside
# heaptrack. `heap.sh cost` and `heap.sh peaks` run one half.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
memtrace=$BUILD/bin/memtrace

cost() {
    $CC -O2 "$SRCDIR/tests/bench/heap_cost.c" -o heap_cost -ldl
    echo 'One malloc and free, as a ratio to calls that go straight to the C library in the same run.'
    echo 'Without a profiler:' && ./heap_cost 200 32 256 1000 8192
    echo 'memtrace:' && "$memtrace" run ./heap_cost 200 32 256 1000 8192
    echo 'heaptrack:' && heaptrack -o cost ./heap_cost 5 32 256 1000 8192 2>&1 | grep ' bytes: '
}

peaks() {
    c++ -O2 -g "$SRCDIR/tests/bench/heap_shapes.cpp" -o heap_shapes
    printf '%-10s %14s %14s %7s\n' shape heaptrack memtrace ratio
    for shape in arrays list map strings mixed; do
        heaptrack -o "$shape" ./heap_shapes "$shape" >/dev/null 2>&1
        heaptrack_print -f "$shape".* --flamegraph-cost-type peak -F stacks >/dev/null
        "$memtrace" run -o "ours-$shape" ./heap_shapes "$shape"
        ours=$("$memtrace" report --json "ours-$shape" | jq '.heap.peak_bytes - .heap.mapped_bytes')
        awk -v shape="$shape" -v ours="$ours" '{ theirs += $NF }
            END { printf "%-10s %14d %14d %7.3f\n", shape, theirs, ours, ours / theirs }' stacks
    done
}

[[ ${1-} == peaks ]] || cost
[[ ${1-} == cost ]] || peaks
