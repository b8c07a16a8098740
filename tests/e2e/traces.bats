#!/usr/bin/env bats
# Saved traces, and their export to MemGaze's files.
load common

setup() {
    needs ZYDIS
    cd "$BATS_TEST_TMPDIR" || return
}

# analyse [ARGUMENT...]: saves the analysis, of which `found FILTER` then prints a part.
analyse() {
    memtrace analyze --json "$@" >analysis.json
}

found() {
    jq -c "$1" analysis.json
}

classes_in() {
    found "[.instructions[] | select(.function == \"$1\") | [.pattern, .stride]]"
}

@test "a full trace holds every access, and corrects what the code cannot show" {
    memtrace run -p 0 "$(build objects/patterns.c)"
    analyse
    [[ $(found '.functions[] | select(.name == "forward") | [.footprint, .strided]') == '[4096,4096]' ]]
    [[ $(found '.functions[] | select(.name == "chase") | [.footprint, .indirect]') == '[4096,4096]' ]]
    [[ $(found '[.objects[] | select(.name | startswith("patterns.c:")) | .footprint][0]') == 4096 ]]
    [[ $(found '[.sample_ratio, .samples]') == '[1,1]' ]]
    report_holds ".memory.accesses == $(found .recorded)"
    [[ $(classes_in sorted_picks) == '[["strided",4],["strided",8]]' ]]
    [[ $(classes_in scatter) == '[["strided",4],["indirect",null]]' ]]
    [[ $(classes_in leading_dimension) == '[["strided",512]]' ]]
}

@test "-b sets the length of samples, and each thread has its own" {
    memtrace run --overhead 200 -b 1600 "$(build objects/spin.c)" 0.5
    analyse
    [[ $(found '.threads >= 2 and .samples > 2 and .recorded <= 100 * .samples and
        .recorded > 50 * .samples') == true ]]
    report_holds "(.memory.accesses / $(found '.recorded * .sample_ratio') - 1 | fabs) < 0.05"
}

@test "nothing is saved unless it is asked for" {
    memtrace run "$(build objects/spin.c)" 0.05
    run -1 memtrace export --memgaze
    [[ $output == *"has no saved trace"* ]]
}

@test "a trace stops at its limit with one warning, and still opens" {
    MEMTRACE_TRACE_LIMIT=1 run -0 memtrace run -p 0 "$(build objects/spin.c)" 0.05
    [[ $(grep -c 'stops at its limit of 1 MiB' <<<"$output") == 1 ]]
    [[ $(stat -c %s ./*.trace) -le 1048576 ]]
    run -0 memtrace analyze
    [[ $output == *"stopped at its size limit"* ]]
}

@test "a trace that cannot be written costs one line, and the profile goes on" {
    program=$(build objects/spin.c)
    run -0 prlimit --fsize=200000 memtrace run -p 0 "$program" 0.05
    [[ $output == "memtrace: The saved trace stops early"*"File too large." ]]
    report_holds .complete
}

@test "each rank saves its own, and the export gives the same analysis" {
    launch 2 SLURM_JOBID=77 memtrace run -p 0 -o run "$(build objects/sources.c)"
    [[ $(echo run/*.trace) == "run/memtrace.77.0.trace run/memtrace.77.1.trace" ]]
    memtrace export --memgaze -o exported run
    [[ $(head -n 1 exported/sources.1.trace) == "DSO: <name> <id>" ]]
    tail -n 1 exported/sources.1.trace | grep -E '^0x[0-9a-f]+ 0x[0-9a-f]+ [0-9]+ [0-9]+\.[0-9]{9} 1 [0-9]+$'
    grep -E '^CG-LBR :\*: [^ ]+ :\*: 1$' exported/sources.1.callpath
    filter='.functions[] | select(.name == "sweep") | [.accesses, .constant, .strided]'
    analyse --rank 1 run
    ours=$(found "$filter")
    analyse -p 0 exported/sources.1.trace
    [[ $ours == '[225290,10,'* && $(found "$filter") == "$ours" ]]
}

@test "MPI_Pcontrol(1) starts the trace afresh, and SIGTERM completes it" {
    run ! profile 1 MEMTRACE_PERIOD=0 MEMTRACE_SAVE_TRACE=yes "$(build objects/interrupted.c)"
    [[ $(echo ./*.trace) == ./memtrace.*.0.trace ]]
    analyse
    [[ $(found '[.objects[] | select(.accesses > 1000) | [.name, .accesses]]') == '[["kept",50000]]' ]]
}
