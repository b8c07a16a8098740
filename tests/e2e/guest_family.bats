#!/usr/bin/env bats
# Work in child processes, jobs that share a folder or an id, and programs with a runtime of their own.
# shellcheck disable=SC2016,SC2154 # the scripts expand their own variables; bats sets $stderr
load guest

setup_file() {
    FAMILY=$(build_guest family.c)
    export FAMILY
}

# The CPU seconds that the report gives to the workers' loop.
COMPUTED='([.functions[] | select(.name == "compute").cpu_s] | add)'

only_file_is() {
    local files=(memtrace.*)
    # shellcheck disable=SC2053 # the argument is a pattern
    [[ ${#files[@]} == 1 && ${files[0]} == $1 ]]
}

@test "a script's programs are the job, and the shell and its small commands are not" {
    run -0 alone memtrace run bash -c 'cd /; "$FAMILY" work 150; cat </dev/null; "$FAMILY" work 151; :'
    [[ -z $output ]]
    only_file_is 'memtrace.*.data'
    report_holds ".complete and .job.size == 2 and $COMPUTED > 0.2"
    grep -E 'family work 150 \(1 rank\) : .*family work 151 \(1 rank\)' reuse_profile.*
}

@test "forked workers are ranks of one job" {
    alone memtrace run "$FAMILY" pool 3 100
    only_file_is 'memtrace.*.data'
    report_holds ".complete and .job.size == 3 and $COMPUTED > 0.2"
}

@test "a thread of C11 is sampled" {
    alone memtrace run "$FAMILY" c11 200
    report_holds "$COMPUTED > 0.1"
}

@test "a script keeps its programs' work when it execs its last one, or is killed" {
    in_folder exec
    alone memtrace run bash -c '"$FAMILY" work 100; exec "$FAMILY" work 100'
    only_file_is 'memtrace.*.data'
    report_holds '.job.size == 2'
    in_folder killed
    run -143 alone memtrace run bash -c '"$FAMILY" work 100; kill $$'
    report_holds '.job.size == 1 and (.job.executable | endswith("/family"))'
}

@test "children that are not followed are owned up to" {
    in_folder off
    alone MEMTRACE_CHILDREN=no memtrace run "$FAMILY" pool 1 200
    noted 'child processes used CPU time'
    in_folder mpi
    singleton memtrace run "$FAMILY" mpi pool 1 200
    only_file_is 'memtrace.*.data'
    noted 'child processes used CPU time'
}

@test "a wrapper of an MPI program leaves the job and its id to that program" {
    launch 2 COBALT_JOBID=4711 memtrace run bash -c '"$FAMILY" work 40; "$FAMILY" mpi work 1; :'
    only_file_is memtrace.4711.data
    report_holds '.job.size == 2 and (.job.executable | endswith("/family"))'
}

@test "overlapping steps of one batch job each keep their profile" {
    local kind first
    for kind in '' abort; do
        in_folder "steps-$kind"
        singleton COBALT_JOBID=7 memtrace run "$FAMILY" ${kind:+"$kind"} meet a b &
        first=$!
        singleton COBALT_JOBID=7 memtrace run "$FAMILY" ${kind:+"$kind"} meet b a || true
        wait "$first" || true
        [[ $(find . -name 'memtrace.*.data' -o -name 'memtrace.*.part' | wc -l) == 2 ]]
        memtrace report 2>&1 | grep 'holds 2 jobs'
    done
}

@test "Flux's job id names the files" {
    # The example of Flux's RFC 19.
    alone FLUX_JOB_ID=ƒuZZybuNNy memtrace run true
    only_file_is memtrace.6731191091817518.data
}

@test "an output folder is created, with a quoted ~ too, and one that cannot be is replaced" {
    alone HOME="$PWD/home" memtrace run -o '~'/by/option true
    singleton HOME="$PWD/home" "$PRELOAD" TRACE_DIR='~'/by/variable "$FAMILY" mpi work 1
    ls home/by/option/memtrace.*.data home/by/variable/memtrace.*.data
    touch file
    run -0 singleton "$PRELOAD" TRACE_DIR=file/below "$FAMILY" mpi work 1
    [[ $output == "memtrace: cannot write in $PWD/file/below (Not a directory), so the files go to $PWD" ]]
    only_file_is 'memtrace.*.data'
}

@test "AddressSanitizer starts, and still finds the program's faults" {
    local program
    program=$(build_guest sanitized.c -fsanitize=address)
    run -0 alone "$TURNED_UP" memtrace run "$program"
    [[ $output == "done" ]]
    report_holds '.job.samples > 0'
    run -1 alone memtrace run "$program" overflow
    [[ $output == *heap-buffer-overflow* ]]
}

@test "under ThreadSanitizer the program runs unsampled, and we say so" {
    # Older ThreadSanitizers cannot start in a widely randomised address space.
    run -0 --separate-stderr alone "$TURNED_UP" setarch -R memtrace run \
        "$(build_guest sanitized.c -fsanitize=thread)"
    [[ $output == "done" && $stderr == memtrace:*ThreadSanitizer* && $stderr != *WARNING* ]]
    noted ThreadSanitizer
}

@test "a Go program runs as it does alone" {
    GOCACHE=$BUILD/obj/go-cache CGO_ENABLED=1 CC=gcc go build -o goroutines \
        "$SRCDIR/tests/programs/guest/goroutines.go"
    alone ./goroutines >native
    alone "$TURNED_UP" memtrace run ./goroutines | diff native -
}
