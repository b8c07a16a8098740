#!/usr/bin/env bats
# Conflict and TLB misses on this machine's CPU, and reports for other caches. Made-up ceilings stand
# in for a calibration.
load common

# fault NAME faulty|repaired SECONDS VARIABLE=VALUE
fault() {
    rm -f memtrace.*.data
    profile 1 "$4" "$(build accuracy/cache_faults.c)" "${@:1:3}"
    make_up_machine
}

@test "rows that share a set are a conflict, with the padding that parts them" {
    needs ZYDIS
    for mode in MEMTRACE_OVERHEAD=30 MEMTRACE_PERIOD=0; do
        fault rows faulty 0.4 "$mode"
        report_holds '.functions[] | select(.name | startswith("add_columns")) | .memory |
            .conflict_ratio > 0.9 and .miss_ratio.L1.value < 0.05 and .misses.L1.conflict > 0.9'
        report_holds 'any(.findings[]; .kind == "conflict" and .gain.value > 0.02 and
            (.remedy | test("from 4096 bytes to 4160")))'
    done
    fault rows repaired 0.4 MEMTRACE_OVERHEAD=30
    report_holds '.memory.conflict_ratio < 0.05 and all(.findings[]; .kind != "conflict")'
}

@test "a conflict between arrays names both" {
    needs ZYDIS
    fault arrays faulty 0.2 MEMTRACE_PERIOD=0
    report_holds '.caches[0].ways >= 14 or any(.findings[]; .kind == "conflict" and
        (.evidence | test("first") and test("second")) and (.remedy | test("^Start each array")))'
}

@test "a list with a node on each page misses the TLB until it is packed" {
    needs ZYDIS
    fault pages faulty 0.6 MEMTRACE_OVERHEAD=30
    report_holds '.tlb.entries >= 512 and .tlb.transparent_huge_pages == "disabled"'
    report_holds '.functions[] | select(.name | startswith("follow")) | .memory.tlb_miss_ratio > 0.8'
    report_holds 'any(.findings[]; .kind == "tlb" and (.remedy | test("^Pack")))'
    report_holds 'all(.findings[]; .kind != "gather")' # it is the same fault
    fault pages repaired 0.4 MEMTRACE_OVERHEAD=30
    report_holds '.memory.tlb_miss_ratio < 0.02 and all(.findings[]; .kind != "tlb")'
}

@test "--cache predicts for sizes as users type them, or for a topology, and refuses the rest" {
    needs ZYDIS
    fault pages repaired 0.05 MEMTRACE_PERIOD=0
    for spec in 32K,1M,32M '32 kB, 1 MiB; 32mb' 'L1d=32768 L2=1024k L3=0.03125G'; do
        memtrace report --json --cache "$spec" . |
            jq -e '[.caches[].bytes] == [32768, 1048576, 33554432] and .memory.conflict_ratio == null'
    done
    # The list takes 188 KiB.
    memtrace report --json --cache 4K,1M . | jq -e '.memory.miss_ratio | .L1.value > 0.5 and .L2.value < 0.1'
    for spec in '' 32,1M 1M,32K 32Q 1K,2K,3K,4K,5K -4K 1e99 missing.xml "$BATS_TEST_FILENAME"; do
        run memtrace report --cache "$spec" .
        [[ $status == 2 && $output == *'--cache: '* ]]
    done
    needs HWLOC
    memtrace report --json --cache "$SRCDIR/tests/programs/accuracy/two_cores.xml" . |
        jq -e '[.caches[] | [.bytes, .cpus]] == [[49152, 1], [2097152, 1], [62914560, 2]]'
}
