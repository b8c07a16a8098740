#!/usr/bin/env bats
# For each kind of finding, a faulty program raises it at the right line and its repair does not.
load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    memtrace run true
    L2_BYTES=$(memtrace report --json | jq '.caches[1].bytes // .caches[0].bytes')
    export L2_BYTES
}

# try KIND RANKS [VARIABLE=VALUE...]
try() {
    local kind=$1 program lines
    shift
    program=$(build reports/faults.c)
    lines=$(grep -n "tag:$kind " "$SRCDIR/tests/programs/reports/faults.c" | cut -d : -f 1 | paste -sd ,)
    profile "$@" "$program" "$kind" faulty "$L2_BYTES"
    memtrace report
    report_holds "[.findings[] | select(.kind == \"$kind\" and (.line | IN($lines)))] |
                  length == 1 and .[0].share > 0.1"
    rm memtrace.*.data
    profile "$@" "$program" "$kind" repaired "$L2_BYTES"
    memtrace report
    report_holds "all(.findings[]; .kind != \"$kind\")"
}

@test "false sharing" {
    needs ZYDIS
    memtrace doctor | grep -qE 'watchpoints +yes' || skip "no watchpoints here"
    program=$(build reports/faults.c)
    tagged=$(grep -n 'tag:false-sharing ' "$SRCDIR/tests/programs/reports/faults.c" | cut -d : -f 1 | paste -sd ,)
    profile 1 MEMTRACE_SHARING=yes MEMTRACE_OVERHEAD=100 "$program" false-sharing faulty "$L2_BYTES"
    report_holds "any(.sharing[]; .kind == \"false\" and (.line | IN($tagged)))"
    make_up_machine
    # On a busy machine the threads take turns, and then the sharing really costs nothing.
    report_holds "[.findings[] | select(.kind == \"false-sharing\" and (.line | IN($tagged)))] as \$found |
        (\$found | length == 1 and .[0].gain.value > 0) or .time.preempted_s > 0.1 * .job.elapsed_s"
    rm memtrace.*.data
    profile 1 MEMTRACE_SHARING=yes MEMTRACE_OVERHEAD=100 "$program" false-sharing repaired "$L2_BYTES"
    report_holds 'all(.findings[]; .kind != "false-sharing")'
}

@test "a rank that the others wait for" {
    try imbalance 2
}

@test "many tiny messages" {
    try tiny-messages 1 MEMTRACE_SOURCE=none
}
