#!/usr/bin/env bats
# The call paths of PC samples: the unwinder beside glibc's, and the paths in a job's profile.
load common

setup_file() {
    [[ $(uname -m) == x86_64 ]] || skip "the unwinder is for x86-64"
    mkdir "$BATS_FILE_TMPDIR/job" && cd "$BATS_FILE_TMPDIR/job" || return
    # With this budget, many ticks find the thread in the tracer's cache.
    profile 2 MEMTRACE_OVERHEAD=30 "$(build paths/callers.c)"
}

# agrees_with_backtrace SOURCE [FLAG...]: no path is wrong, and hardly any ends early.
agrees_with_backtrace() {
    local program
    program=$(build "$@" -fomit-frame-pointer -Wl,--as-needed -lm)
    run -0 timeout 60 env LD_PRELOAD="$BUILD/obj/tests/programs/paths/compare.so" "$program"
    jq -e '.samples > 300 and .wrong == 0 and .same > 0.98 * .samples and .mean_frames > 4' \
        <<<"${lines[-1]}"
}

# samples PATTERN: how many of the job's samples have a folded stack that matches.
samples() {
    [[ -e folded ]] || memtrace export --folded "$BATS_FILE_TMPDIR/job" -o folded >&2
    grep -E "$1" folded | awk '{ total += $NF } END { print total + 0 }'
}

@test "paths in C equal backtrace's" {
    agrees_with_backtrace paths/frames.c
}

@test "paths in C at a fixed address equal backtrace's" {
    agrees_with_backtrace paths/frames.c -O3 -no-pie
}

@test "paths in C++ equal backtrace's" {
    agrees_with_backtrace paths/classes.cpp
}

@test "paths in Fortran equal backtrace's" {
    needs FORTRAN
    agrees_with_backtrace paths/arrays.f90 -O3
}

@test "a function's samples are split between its callers, on every thread" {
    needs BINUTILS
    heavy=$(samples '^main;heavy;kernel')
    light=$(samples '^main;light;kernel')
    ((light > 0 && heavy > light))
    (($(samples '^worker;kernel') > 0))
    (($(samples '^worker;kernel') == $(samples 'worker')))
    (($(samples 'main.*worker') == 0))
}

@test "a path that ends early starts with an unknown frame, and a note says why" {
    needs BINUTILS
    (($(samples '^\[unknown\];coroutine;kernel') > 0))
    (($(samples '^\[unknown\](;deep){100,};kernel') > 0))
    run -0 memtrace report "$BATS_FILE_TMPDIR/job"
    [[ $output == *"in a coroutine"* && $output == *"too deep"* ]]
}

@test "a path ends at the wrapper of an MPI call" {
    needs BINUTILS
    (($(samples '^main;poll_mpi;MPI_Iprobe') > 0))
    (($(samples 'MPI_Iprobe;P?MPI_Iprobe') == 0))
}

@test "MEMTRACE_CALL_PATHS=no leaves samples without callers" {
    needs BINUTILS
    profile 1 MEMTRACE_SOURCE=none MEMTRACE_CALL_PATHS=no "$(build paths/callers.c)"
    memtrace export --folded . -o folded
    (($(samples '^kernel') > 0 && $(samples ';kernel') == 0))
}
