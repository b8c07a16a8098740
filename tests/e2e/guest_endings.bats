#!/usr/bin/env bats
# However a process ends, its status is unchanged and its profile is saved.
load guest

setup_file() {
    ENDINGS=$(build_guest endings.c -Wl,-z,now)
    export ENDINGS
    ulimit -c 0
}

# ends ENDING STATUS MPI_ENDING SERIAL_ENDING [VARIABLE=VALUE...]: the last two as the report has them.
ends() {
    in_folder "$1-mpi"
    run "-$2" singleton "$PRELOAD" "$TURNED_UP" "${@:5}" "$ENDINGS" mpi "$1"
    report_holds ".complete == (\"$3\" == \"normal\") and .ranks[0].ending == \"$3\" and
        .ranks[0].mpi.MPI_Barrier.calls == 1"
    in_folder "$1-serial"
    run "-$2" alone "$TURNED_UP" "${@:5}" memtrace run "$ENDINGS" serial "$1"
    [[ -z $output ]]
    report_holds ".ranks[0].ending == \"$4\" and .job.samples > 0"
    [[ $(find . -name '*memtrace.*' | wc -l) == 1 ]]
}

@test "a fatal signal still kills" {
    ends term 143 signal signal
    ends segv 139 signal signal
    ends abort 134 signal signal
}

@test "a handler for SIGTERM calls _exit on a small stack" {
    ends term-handled 7 exit normal
}

@test "a thread with a full stack calls exit" {
    ends exit 7 exit normal
}

@test "quick_exit" {
    ends quick_exit 7 exit normal
}

@test "the periodic part outlives SIGKILL" {
    in_folder mpi
    run -137 singleton "$PRELOAD" MEMTRACE_SAVE_INTERVAL=0.05 "$ENDINGS" mpi kill
    report_holds '.complete == false and .ranks[0].ending == "running"'
    in_folder serial
    run -137 alone MEMTRACE_SAVE_INTERVAL=0.05 memtrace run "$ENDINGS" serial kill
    report_holds '.complete == false and .ranks[0].ending == "running"'
}

@test "a normal end removes the periodic part" {
    ends return 0 normal normal MEMTRACE_SAVE_INTERVAL=0.01
}

@test "the process ends with its last thread, after main has left" {
    ends pthread_exit 0 normal normal
}

@test "setuid does not wait for our own thread" {
    ends setuid 0 normal normal
}

@test "a forked child writes nothing, however it ends" {
    run -137 singleton "$PRELOAD" "$ENDINGS" mpi children
    run -137 alone memtrace run "$ENDINGS" serial children
    [[ -z $(find . -name '*memtrace.*') ]]
}

@test "a program that is traced can exec another" {
    run -7 alone "$EXACT" memtrace run "$ENDINGS" serial exec
}
