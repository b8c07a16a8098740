#!/usr/bin/env bats
# The demo and the tutorial, with the default settings, as a user runs them.
load common
load page/browse

STEPS=250

setup_file() {
    needs ZYDIS
    cd "$BATS_FILE_TMPDIR" || return
    timeout 300 "$SRCDIR/tests/e2e/demo/run" "$STEPS" >shown
}

setup() {
    cd "$BATS_FILE_TMPDIR/demo" || return
}

line_with() {
    grep -nF "$1" heat.c | cut -d : -f 1
}

# repair COUNT: profiles the program with that many repairs, into the folder of that name.
repair() {
    $MPICC -O2 -g -DREPAIRS="$1" heat.c -o "heat$1"
    launch 2 memtrace run -o "$1" "./heat$1" "$STEPS" | grep -oE '[0-9.]+ degrees' >"$1.result"
    grep -f "$1.result" ../shown
}

@test "the demo's first screen shows its stride, with the line, the remedy and the gain" {
    sed -n '/^Job /,+39p' ../shown | tee screen
    grep -A 8 -E '^  [12]\. A stride wastes most of each cache line' screen >finding
    grep "Where: *heat.c:$(line_with 'next[i][j] =') in relax" finding
    grep 'Remedy: *Interchange' finding
    grep 'Gain: *an estimated' finding
    grep '^Where the time went' screen
}

@test "the division of time gives MPI the same time as the count of its calls does" {
    report_holds 'all(.ranks[]; .time.mpi_wait_s + .time.mpi_transfer_s - .communication_s |
                                fabs < 0.02)'
}

@test "the demo's page works by mouse and keyboard" {
    browse demo
}

@test "each repair keeps the result, and diff sees its fault go" {
    repair 1
    memtrace diff . 1 | grep -E 'gone +stride'
    (cd 1 && report_holds "any(.findings[]; .kind == \"system-calls\" and
                                            .cause.line == $(cd .. && line_with fflush))")
    repair 2
    memtrace diff 1 2 | grep -E 'gone +system-calls'
    (cd 2 && report_holds '.ranks[1].work_s > 1.3 * .ranks[0].work_s')
    repair 3
}

@test "the exact mode finds the stride too, and sees the repair lower the miss ratio" {
    $MPICC -O2 -g -DREPAIRS=1 heat.c -o interchanged
    launch 2 MEMTRACE_PERIOD=0 memtrace run -o exact ./heat 2
    launch 2 MEMTRACE_PERIOD=0 memtrace run -o exact-repaired ./interchanged 2
    memtrace diff exact exact-repaired | tee compared
    grep -E 'gone +stride' compared
    grep -E 'L1 miss ratio .* lower +relax$' compared
}
