#!/usr/bin/env bats
# MEMTRACE_SHARING. Nothing here needs the threads to run at the same time.
load common

# serial PROGRAM [FLAG...]: builds a program of tests/programs/sharing without MPI.
serial() {
    MPICC=$CC build "sharing/$1" "${@:2}"
}

# rows_at PROGRAM TAG: a jq expression for the sharing rows of the tagged line.
rows_at() {
    local line
    line=$(grep -n "tag:$2" "$SRCDIR/tests/programs/sharing/$1" | cut -d : -f 1)
    echo "[.sharing[] | select((.file // \"\" | endswith(\"$1\")) and .line == $line)]"
}

# kinds_are PROGRAM TAG KINDS: the tagged line has these kinds of sharing, on these objects.
kinds_are() {
    report_holds "$(rows_at "$1" "$2") | map(\"\(.kind) \(.object)\") | unique == $3"
}

a_core() {
    taskset -pc $$ | grep -Eo '[0-9]+$'
}

lines_are_told_apart() {
    kinds_are lines.c false '["false packed"]'
    kinds_are lines.c true '["true common"]'
    kinds_are lines.c private '[]'
}

@test "false and true sharing are told apart, and padded or read-only data is left alone" {
    needs ZYDIS
    run -0 memtrace run --sharing --overhead 30 "$(serial lines.c)" 2 1
    [[ $output == right ]]
    lines_are_told_apart
}

@test "so they are with six threads on one core" {
    needs ZYDIS
    run -0 taskset -c "$(a_core)" memtrace run --sharing --overhead 30 "$(serial lines.c)" 6 1
    [[ $output == right ]]
    lines_are_told_apart
}

@test "ReuseTracker's settings leave out false sharing and shared caches" {
    needs ZYDIS
    HPCRUN_WP_CACHELINE_INVALIDATION=false HPCRUN_PROFILE_L3=False HPCRUN_WP_REUSE_BIN_SCHEME=4000,2 \
        run -0 memtrace run --sharing --overhead 30 "$(serial lines.c)" 2 1
    [[ $output == right ]]
    kinds_are lines.c false '[]'
    kinds_are lines.c true '["true common"]'
    report_holds '.shared_caches.threads == null'
}

@test "nothing is reported unless it is asked for" {
    memtrace run "$(serial lines.c)" 2 0.2
    report_holds '.sharing == [] and ([.shared_caches[]] | all(. == null))'
}

@test "threads that hand arrays to each other reuse them in a shared cache" {
    needs ZYDIS
    # LLVM's OpenMP runtime would spin while it waits for its turn, and add accesses of its own.
    OMP_WAIT_POLICY=passive memtrace run --sharing -p 0 "$(CC=gcc serial turns.c -fopenmp)" 40
    kinds_are turns.c true '["true handed"]'
    kinds_are turns.c false '["false striped"]'
    report_holds '.shared_caches.threads | .foreign[16] > 0.85 and .miss_ratios[2].low > 0.9 and
        .miss_ratios[3].high < 0.1'
    grep -q 'One cache for all threads' reuse_profile.*
}

@test "ReuseTracker's benchmark reaches its 92% in the exact mode" {
    needs ZYDIS
    OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive MEMTRACE_PERIOD=0 \
        run -0 "$SRCDIR/tests/programs/sharing/accuracy" "$(serial phases.c -fopenmp)" 12
    [[ ${#lines[@]} == 6 ]]
    awk '$2 < 0.92 { exit 1 }' <<<"$output"
}

@test "ranks on one cache get a prediction of how they share it" {
    needs ZYDIS
    kib=$(cat "/sys/devices/system/cpu/cpu$(a_core)"/cache/index*/size | tail -n 1 | tr -d K)
    [[ $kib ]] || skip "the caches are not described"
    launch 2 MEMTRACE_PERIOD=0 taskset -c "$(a_core)" memtrace run --sharing \
        "$(build sharing/crowd.c)" $((kib * 3 / 4))
    report_holds '.shared_caches.ranks | .ranks == 2 and .caches == 1 and .together > .alone + 0.1'
    memtrace report . | grep -q '2 ranks share 1 cache of'
}
