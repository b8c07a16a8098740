#!/usr/bin/env bats
# The software source: the exact mode against known answers, and estimates against the exact mode.
load common

# With lazy binding, the dynamic loader's accesses would be among those of the region.
workloads() {
    build_linked accuracy/workloads.c -lm -Wl,-z,now
}

# steady VARIABLE=VALUE NAME KIB SECONDS: the locality of a workload's region.
steady() {
    rm -f memtrace.*.data
    launch 1 "$1" "$(workloads)" "${@:2}" >/dev/null
    memtrace report --json . | query 'steady'
}

query() {
    jq -ec -L "$SRCDIR/tests/programs/accuracy" "include \"accuracy\"; $1" "${@:2}"
}

@test "the exact mode gives the closed-form answers" {
    needs ZYDIS
    # 6144 lines in turn, 86 times.
    steady MEMTRACE_PERIOD=0 stream 384 0 | tee /dev/stderr |
        query '.reuse[13] > 0.998 and (.accesses - 86 * 6144 | fabs) < 1000 and .exact'
    steady MEMTRACE_PERIOD=0 chase 3072 0 | tee /dev/stderr |
        query '.reuse[16] > 0.995 and (.accesses - 49152 | fabs) < 1000'
}

@test "estimates agree with the exact mode" {
    needs ZYDIS
    for workload in 'stream 49152' 'sparse 6144' 'stencil 3072' 'fourier 1536'; do
        read -ra words <<<"$workload"
        steady MEMTRACE_PERIOD=0 "${words[@]}" 0 >exact.json
        steady MEMTRACE_OVERHEAD=100 "${words[@]}" 1 >sampled.json
        # shellcheck disable=SC2016
        query 'accuracy($exact[0]) | debug > 0.8' --slurpfile exact exact.json sampled.json
    done
}

@test "every thread is sampled, and only while collection is on" {
    needs ZYDIS
    for setting in MEMTRACE_OVERHEAD=30 MEMTRACE_PERIOD=0 MEMTRACE_PERIOD=1000000; do
        rm -f memtrace.*.data
        profile 1 "$setting" "$(build accuracy/switches.c)" 0.2
        report_holds '[.functions[] | select(.memory.accesses > 1e5 and .time_share > 0.1) | .name | sub("\\..*"; "")] |
            sort == ["early_thread", "late_thread", "main_thread"]'
        report_holds 'all(.functions[]; .name | test("discarded|while_off") | not)'
    done
}

@test "long windows start at the same instants on all ranks" {
    needs ZYDIS
    launch 2 "$(workloads)" stream 384 2.5
    report_holds 'all(.ranks[]; .user_s > 0.85 * .elapsed_s)' || skip 'the ranks had to wait for CPUs'
    # This could not happen by chance: the instants are 120 ms apart on average.
    # shellcheck disable=SC2016
    report_holds '[.sampling[].window_starts | map(select(. > 0))] as [$first, $second] |
        [$first[] as $start | select(any($second[]; . - $start | fabs < 2e6))] | length >= 4'
}

@test "the report gives intervals and its own cost, and says when a run was too short" {
    needs ZYDIS
    steady MEMTRACE_SOURCE=soft gather 384 1.5 |
        query '(.too_short | not) and (.miss_ratio.L1 | .low < .value and .value < .high)'
    grep -E 'Profiling added an estimated [0-9.]+%' reuse_profile.*
    steady MEMTRACE_OVERHEAD=1 gather 384 0.15 | query '.too_short'
}

@test "with no source or no budget there are no windows" {
    for setting in MEMTRACE_SOURCE=None MEMTRACE_OVERHEAD=0; do
        rm -f memtrace.*.data
        launch 1 "$setting" "$(workloads)" stream 384 0.1
        report_holds '.complete and .memory.accesses == 0'
    done
}
