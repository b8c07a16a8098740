#!/usr/bin/env bats
# In hostile surroundings the job runs on, and the report says what was lost. Seccomp filters and
# resource limits that the program sets for itself stand in for a container, a debugger and a full
# disk.
load guest

setup_file() {
    HOSTILE=$(build_guest hostile.c -ldl)
    export HOSTILE
}

survives() {
    needs ZYDIS
    run -0 --separate-stderr singleton "$PRELOAD" "$TURNED_UP" "$HOSTILE" "$1"
    [[ $output == ok ]]
}

@test "without perf_event_open, a POSIX timer starts the windows" {
    survives no-perf
    windows_ran
    noted "perf_event_open failed"
}

@test "without any timer, MPI is still profiled" {
    survives no-timers
    noted "could not have a timer"
    report_holds '.ranks[0].mpi.MPI_Barrier.calls == 1'
}

@test "with the watchpoints taken, windows still run" {
    survives no-watchpoints
    windows_ran
    report_holds '.sampling[0].watchpoints == 0'
    noted "a watchpoint could not be set"
}

@test "without executable memory, there are still PC samples" {
    survives no-executable-memory
    report_holds '.job.samples > 0 and .sampling[0].source == "none"'
    noted "could not have executable memory"
}

@test "with few descriptors, the library keeps none" {
    survives few-descriptors
    windows_ran
    noted "Too many open files"
}

@test "with no descriptors left, the report says that code has no place" {
    survives no-descriptors
    noted "map could not be read"
}

@test "the application closes the library's descriptors" {
    survives descriptors-closed
    noted "closed the descriptor"
}

@test "memory runs out during the run" {
    survives no-more-memory
    report_holds '.complete and (.notes | length) > 0'
}

@test "the library can have no memory at all" {
    survives no-memory-at-all
    # shellcheck disable=SC2154
    [[ $stderr == *memtrace:*memory* ]]
}

@test "any of the library's requests for memory may fail" {
    local failing program first
    failing=$(build_guest failing_memory.c -shared -fPIC -ldl)
    program=$(build_guest short_program.c)
    for ((first = 0; first < ${FAILING_REQUESTS:-90}; first++)); do
        echo "from request $first"
        alone LD_PRELOAD="$failing" "$EXACT" FAIL_FROM=$first FAIL_COUNT=$((first % 3 ? 1 : 9999)) \
            memtrace run "$program"
    done
}

@test "on a full disk no file is left half written, and the profile goes to standard error" {
    needs ZYDIS
    singleton "$PRELOAD" "$HOSTILE" full-disk 2>&1 | cat >"$BATS_FILE_TMPDIR/log"
    [[ ${PIPESTATUS[0]} == 0 && -z $(ls -A) ]]
    grep -q 'cannot write .*memtrace.*data' "$BATS_FILE_TMPDIR/log"
    grep -q MPI_Barrier "$BATS_FILE_TMPDIR/log"
    grep -q 'Memory locality of job' "$BATS_FILE_TMPDIR/log"
}

@test "a second run with the same job id keeps the first one's files" {
    singleton "$PRELOAD" SLURM_JOBID=4711 "$HOSTILE" none
    cksum ./* >"$BATS_FILE_TMPDIR/first"
    singleton "$PRELOAD" SLURM_JOBID=4711 "$HOSTILE" none
    cksum ./*4711.data ./*4711.0 ./*4711 | sort | diff - <(sort "$BATS_FILE_TMPDIR/first")
    [[ $(find . -type f | wc -l) == $((2 * $(wc -l <"$BATS_FILE_TMPDIR/first"))) ]]
}

@test "preloaded into a shell or the launcher, the library does nothing" {
    # The shell reads its own status, since it blocks signals while it starts a child.
    # shellcheck disable=SC2016
    local look='while read -r line; do case $line in Threads* | SigBlk* | SigIgn* | SigCgt*)
        echo "$line" ;; esac; done </proc/$$/status; ls /proc/$$/fd; exit'
    run -0 alone sh -c "$look"
    local native=$output
    run -0 alone "$PRELOAD" sh -c "$look"
    [[ $output == "$native" ]]
    run -0 alone "$PRELOAD" "$MPIRUN" -np 2 true
    [[ -z $output && -z $(ls -A) ]]
}

# peak_kib COMMAND...: the most resident memory that it had.
peak_kib() {
    python3 -c 'import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)' "$@"
}

@test "memory stays under 80 MiB and 12 MiB a thread, and what is dropped is counted" {
    needs ZYDIS
    local program threads native profiled
    program=$(build_guest sprawl.c)
    for threads in 1 8; do
        in_folder "$threads"
        native=$(peak_kib "$program" "$threads" 200)
        profiled=$(peak_kib env "$TURNED_UP" memtrace run "$program" "$threads" $((1000 + 250 * threads)))
        echo "$threads threads: $(((profiled - native) / 1024)) MiB more"
        ((profiled - native <= (80 + 12 * threads) * 1024))
        noted "table of instructions and objects was full"
    done
}
