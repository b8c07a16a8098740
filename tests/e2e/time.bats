#!/usr/bin/env bats
# The division of time, its lines, its findings and the timeline (docs/user/time.md). A busy machine
# only adds preempted time, so these tests compare seconds that it does not change.
# shellcheck disable=SC2016 # The dollar signs in single quotes are jq's.
load common

scenes() {
    build_linked time/scenes.c -fopenmp
}

# scene RANKS [VARIABLE=VALUE...] -- SCENE [SECONDS]
scene() {
    local ranks=$1 settings=()
    while shift && [[ $1 != -- ]]; do settings+=("$1"); done
    rm -f memtrace.*
    launch "$ranks" "${settings[@]}" "$(scenes)" "${@:2}"
}

without_mpi() {
    rm -f memtrace.*
    timeout -k 5 120 env WITHOUT_MPI=1 "${@:2}" memtrace run "$(scenes)" "$1"
}

# line TAG [SOURCE]
line() {
    grep -n "tag:$1\b" "$SRCDIR/tests/programs/time/${2:-scenes.c}" | cut -d : -f 1
}

# holds FILTER: report_holds, with a few words of this file's own.
holds() {
    report_holds "def near(\$x; \$by): (. - \$x | fabs) <= \$by;
        def at(\$n): [.lines[] | select(.line == \$n and (.file | test(\"scenes|records\")))];
        def found(\$kind): [.findings[] | select(.kind == \$kind)];
        def cpu(\$name): [.functions[] | select(.name | startswith(\$name)) | .cpu_s] | add // 0; $1"
}

@test "the parts sum to the whole, for the job, ranks, regions and the timeline" {
    scene 2 -- phases
    holds 'all(.ranks[]; .collecting_s as $all | [.time[]] | add | near($all; 1e-6))'
    holds '([.time[]] | add) as $all | [.timeline[].time[]] | add | near($all; 0.02 * $all)'
    holds 'all(.regions[]; .time_s.avg as $all | [.time[]] | add | near($all; 1e-6))'
    holds '.time | (.compute_s + .memtrace_s + .system_s | near(1.2; 0.1)) and (.blocked_s | near(0.6; 0.15))'
    holds '.regions | INDEX(.name) | .nap.time.blocked_s > 0.5 and .before.time.blocked_s < 0.05'
    holds "at($(line nap))[0].blocked_s | near(1.2; 0.3)"
    holds "found(\"blocked\")[0] | .cause.line == $(line nap) and (.evidence | test(\"nanosleep\"))"
    holds '.time_losses[0] | .kind == "blocked" and (.callers | test("main"))'

    # On a busy machine, the first slices can pass before any rank has begun its accounts.
    holds '.timeline | length >= 64 and length <= 512 and all(.rss_bytes > 1e6 or ([.time[]] | add) == 0)
        and (map(.end_s - .start_s) | max - min < 1e-6)'
    holds '[.timeline[].function] | index("before") < index("nap") and index("nap") < rindex("after")'
    holds '[.timeline[].region] | index("before") < index("nap") and index("nap") < rindex("all")'
    memtrace report | grep -q '^  chief part .*bb'

    memtrace report --json --to 400ms >early.json
    jq -e '.time.blocked_s < 0.02 and .functions[0].name == "before"
        and all(.functions[]; .name != "after") and .timeline[-1].end_s < 0.5' early.json
    memtrace report --json --from 0.5 | jq -e '.timeline[0] | .start_s <= 0.5 and .end_s > 0.5'
    memtrace report --from ' 0.1 S' --to 1min | grep -q 'Where the time went from'
    run -1 memtrace report --from 1h
    [[ $output == *'no part of the run lies in that stretch'* ]]
    run -2 memtrace report --from soon
    run -2 memtrace report --from 2 --to 1

    memtrace export --perfetto 2>/dev/null |
        jq -e '[.traceEvents[] | select(.ph == "B").name] | contains(["all", "before", "nap", "after"])'
}

@test "system time reaches the user's line, with the call and the size of its pieces" {
    scene 1 -- small_writes
    holds ".time.system_s > 0.2 and at($(line flush))[0].system_s > 0.8 * .time.system_s"
    holds "found(\"system-calls\")[0] | .cause.line == $(line flush) and (.evidence | test(\"in write here, on about 8 B\"))"
}

@test "a sleep inside a window has its line" {
    needs ZYDIS
    scene 1 MEMTRACE_PERIOD=0 -- nap 0.3
    holds "at($(line nap))[0].blocked_s > 0.25"
}

@test "the helper threads of MPI are no part of a rank's team" {
    launch 2 memtrace run "$(scenes)" phases 0.2
    holds 'all(.ranks[]; .idle_threads_s == 0) and all(.findings[]; .evidence | test("threads of [0-9]+ ranks") | not)'
}

@test "Fortran statements get their system and blocked time" {
    [[ $MPIFC ]] || skip "built without Fortran"
    profile 1 "$(build time/records.f90)"
    holds "found(\"system-calls\")[0].cause.line == $(line flush records.f90)"
    holds "found(\"blocked\")[0].cause.line == $(line sleep records.f90)"
    holds 'all(.warnings[]; contains("libgfortran") | not)'
}

@test "repeated page faults lead to the allocation, and first touches are no fault" {
    scene 1 -- fresh_pages
    holds "found(\"page-faults\")[0] | .cause.line == $(line allocate) and .line == $(line touch)"
    scene 1 -- growth
    holds 'found("page-faults") == [] and any(.time_losses[]; .kind == "page-fault")'
}

@test "idle threads are charged to the line that ran meanwhile" {
    for setting in OMP_WAIT_POLICY=active OMP_WAIT_POLICY=passive; do
        scene 1 $setting -- serial_section 0.4
        holds ".ranks[0].idle_threads_s > 0.3 and at($(line before))[0].caused_idle_s > 0.25"
    done
    scene 1 -- uneven_threads 0.4
    holds "at($(line before))[0].caused_idle_s > 0.2"
}

@test "a main thread that only joins is neither idle nor the cause of its wait" {
    scene 1 -- joined_worker
    holds '.time.blocked_s > 0.5 and .ranks[0].idle_threads_s < 0.1 and found("blocked") == []'
    scene 1 -- joined_sleeper
    holds "found(\"blocked\")[0].cause.line == $(line nap)"
}

@test "threads on one CPU are preempted, and the finding says why" {
    scene 1 -- one_cpu 0.4
    holds '.time.preempted_s > 0.3 and .time.blocked_s < .time.preempted_s'
    holds 'found("placement")[0] | .gain.value > 0.3 and (.evidence | test("2 threads (are confined to 1|run on 1)"))'
}

@test "threads that live for microseconds are sampled" {
    scene 1 -- short_threads 2
    holds 'cpu("short_task") > 0.2'
}

@test "sampling goes on after the program closes every descriptor" {
    without_mpi closed_descriptors
    holds '(cpu("before") | near(0.6; 0.25)) and (cpu("after") | near(0.6; 0.25))
        and (.time.blocked_s | near(0.6; 0.15))'
}

@test "CPU time that the samples missed is a warning" {
    scene 1 -- deaf_thread 1
    holds 'any(.warnings[]; test("samples missed"))'
}

@test "without the observer, blocked time is known but its lines are not" {
    without_mpi nap
    holds '.time.blocked_s > 0.5 and (found("blocked")[0].remedy | test("MEMTRACE_OBSERVER"))'
    without_mpi nap MEMTRACE_OBSERVER=always
    holds "found(\"blocked\")[0].cause.line == $(line nap)"
    scene 1 MEMTRACE_OBSERVER=never -- phases 0.2
    holds '.lines != [] and all(.lines[]; .blocked_s == null)'
}

@test "a job that is terminated keeps its timeline" {
    run ! scene 1 -- terminated
    holds '(.complete | not) and .time.blocked_s > 0.5 and (.timeline | length) >= 64'
}
