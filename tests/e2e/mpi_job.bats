#!/usr/bin/env bats
# How the library joins a job and leaves it.
load mpi

@test "with MEMTRACE_GATHER=no only some ranks need the library, and their parts are one job" {
    program=$(build mpi/scenes.c -ldl)
    ours=(env LD_PRELOAD="$BUILD/lib/libmemtrace.so" MEMTRACE_GATHER=no TRACE_ALL_EVENTS=yes
        COLLECTIVE_BARRIER=yes "$program" ring)
    run -0 timeout -k 5 120 "$MPIRUN" -np 1 "${ours[@]}" : -np 1 "$program" ring : -np 1 "${ours[@]}"
    [[ $output == *'COLLECTIVE_BARRIER is ignored with MEMTRACE_GATHER=no'* ]]
    report_holds '(.complete | not) and [.ranks[] | [.rank, .mpi.MPI_Send.bytes]] == [[0, 824], [2, 824]]'
    [[ $(row mpi_profile.*.2 MPI_Send) == '3 274.7' ]]
    memtrace export --perfetto | jq -e '[.traceEvents[].args.rank // empty] | unique == [0, 2]'
}

@test "ranks with different settings do not hang each other" {
    ours=(env LD_PRELOAD="$BUILD/lib/libmpitrace.so")
    program=$(build mpi/scenes.c -ldl)
    timeout -k 5 120 "$MPIRUN" -np 1 "${ours[@]}" "$program" ring : -np 1 "${ours[@]}" \
        COLLECTIVE_BARRIER=yes TRACE_SEND_PATTERN=yes TRACE_ALL_EVENTS=yes "$program" ring
    report_holds '.complete'
}

@test "an error handler that jumps out of MPI does not hide later calls" {
    scene 1 jumping_handler
    report_holds '.ranks[0].mpi.MPI_Barrier.calls == 5'
}

@test "rapid polls are all counted, and their time is marked as an estimate unless all are timed" {
    exact='.ranks[0] | .communication_s <= .elapsed_s and .mpi.MPI_Irecv.bytes == 56 and
        ([.mpi | .MPI_Test, .MPI_Iprobe, .MPI_Testany | select(.calls == 200000 and .time_s > 0)] | length == 3)'
    scene 1 polling
    report_holds "($exact) and .ranks[0].communication_error_s > 0"
    [[ $(grep -cE '^MPI_Test +49997 ' mpi_profile.7.0) == 1 ]]
    grep -E '^The time of [0-9]+ polls is estimated from a sample, to within' mpi_profile.7.0
    memtrace report | grep 'The time of rapid polls is estimated'

    enter all
    scene 1 MEMTRACE_TIME_ALL_POLLS=yes polling
    report_holds "($exact) and .ranks[0].communication_error_s == 0 and .notes == []"
}

@test "two steps of a batch job that overlap both keep their files" {
    scene 1 slow_step 3>&- &
    timeout 60 sh -c 'until [ -e began ]; do sleep 0.05; done'
    scene 1 ring
    touch go
    wait $!
    [[ $(row mpi_profile.7.0 MPI_Barrier) == '2 0.0' ]]
    [[ $(row mpi_profile.7.??????????.0 MPI_Barrier) == '9 0.0' ]]
    ls memtrace.7.data memtrace.7.??????????.data
}
