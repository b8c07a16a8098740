#!/usr/bin/env bats
# The event trace, its timeline, and NVTX ranges.
load mpi

# events FILE [od option]: "RANK ID SOURCE DESTINATION BYTES" for each record.
events() {
    od -An -v -w48 -td4 "${@:2}" "$1" | awk '{ print $5, $6, $7, $8, $9 }'
}

timeline_holds() {
    memtrace export --perfetto -o timeline.json "${2:-.}"
    jq -e "[.traceEvents[] | select(.ph == \"X\")] | $1" timeline.json
}

@test "J.trc has mpitrace's records, with what really arrived" {
    scene 2 TRACE_ALL_EVENTS=yes TRACE_DISABLE_LIST='mpi_wait, MPI_Comm_s' TRACE_MIN_RANK=1 ring
    diff <(events 7.trc) - <<END
1 0 -1 -1 -1
1 16 1 -1 8
1 2 -1 1 8
1 16 1 -1 16
1 2 -1 1 16
1 16 1 -1 800
1 2 -1 1 800
1 33 0 -1 32
1 37 -1 0 24
1 35 -1 -1 -1
1 35 -1 -1 -1
END
}

@test "MPI_Pcontrol, the functions and the time window switch recording" {
    scene 1 TRACE_ALL_EVENTS=yes traced
    [[ $(events 7.trc | uniq -c | xargs) == '10 0 35 -1 -1 -1' ]]
    enter enabled
    scene 1 ENABLE_TRACING=true controlled
    [[ $(events 7.trc | wc -l) == 2 ]]
    enter timed
    scene 1 TRACE_BEGIN_TIME=0.5 TRACE_END_TIME=1.5 timed
    [[ $(events 7.trc | wc -l) == 2 ]]
}

@test "a full buffer drops later events, and says so" {
    run -0 scene 2 TRACE_ALL_EVENTS=yes TRACE_BUFFER_SIZE=250 TRACE_MAX_RANK=0 ring
    [[ $output == *'left out of the trace: 10 on 1 of the ranks'* ]]
    [[ $(events 7.trc | wc -l) == 5 ]]
}

@test "the timeline has every call, with its line" {
    LIBRARY=libmemtrace.so scene 2 TRACE_ALL_EVENTS=yes ring
    timeline_holds 'length == 32 and (map(.ts) | min) == 0 and any(.name == "MPI_Wtime")'
    timeline_holds "any(.name == \"MPI_Send\" and .args.rank == 1 and .args.bytes == 800 and
                        (.args.site | startswith(\"scenes.c:$(line_of send) \")))" 7.trc
}

@test "a trace with swapped bytes, and without its data file, gives the same timeline" {
    scene 2 TRACE_ALL_EVENTS=yes SWAP_BYTES=yes ring
    [[ $(events 7.trc --endian=big | sed -n 4p) == '0 2 -1 0 8' ]]
    rm memtrace.7.data
    timeline_holds 'length == 30 and all(.ts < 1e8) and .[3].name == "MPI_Send"' 7.trc
    head -c 100 7.trc >cut.trc
    yes | head -c 480 >text.trc
    for file in cut text; do
        run -1 memtrace export --perfetto $file.trc
        [[ $output == *"$file.trc is cut short, or is not an event trace" ]]
    done
}

@test "a job without a trace is told how to get one" {
    scene 1 ring
    run -1 memtrace export --perfetto
    [[ $output == *'job 7 has no event trace; run it with TRACE_ALL_EVENTS=yes' ]]
}

@test "the events of an aborted job are kept" {
    run -3 scene 1 TRACE_ALL_EVENTS=yes aborted
    timeline_holds 'map(select(.name == "MPI_Barrier")) | length == 3'
}

@test "calls of threads that overlap get tracks of their own" {
    profile 1 TRACE_ALL_EVENTS=yes TRACE_BUFFER_SIZE=500000 "$(build mpi/threads.c)"
    # shellcheck disable=SC2016
    timeline_holds 'length > 10000 and (group_by(.tid) | all(sort_by(.ts) as $track |
        all(range(1; $track | length); $track[.].ts + 0.002 >= $track[. - 1].ts + $track[. - 1].dur)))'
}

@test "a rank whose clock is an hour ahead has its events at the same times" {
    unshare --time --fork true || skip "time namespaces are not allowed here"
    program=$(build mpi/scenes.c -ldl)
    job=(env LD_PRELOAD="$BUILD/lib/libmpitrace.so" TRACE_ALL_EVENTS=yes "$program" ring)
    timeout -k 5 120 "$MPIRUN" -np 1 "${job[@]}" : -np 1 unshare --time --fork --monotonic 3600 "${job[@]}"
    # No rank leaves a barrier before the other has entered it; 50 ms are allowed for the error.
    timeline_holds 'map(select(.name == "MPI_Barrier")) |
                    (.[1].ts < .[3].ts + .[3].dur + 5e4) and (.[3].ts < .[1].ts + .[1].dur + 5e4)'
}

@test "NVTX gets a range for each call and region, properly nested" {
    needs NVTX
    export NVTX_INJECTION64_PATH=$BUILD/obj/tests/programs/mpi/nvtx_recorder.so
    scene 1 named
    [[ ! -e ranges.txt ]]
    enter on
    scene 1 MEMTRACE_NVTX=yes named
    # Each call, with the regions around it.
    awk '/^push/ { open[++depth] = $2 }
         /^pop/ { if (open[depth] ~ /^MPI_/) { for (i = 1; i <= depth; i++) printf "%s ", open[i]; print "" }
                  depth-- }
         END { print "depth", depth }' ranges.txt | uniq -c | awk '{ $1 = $1; print }' >nested
    diff nested - <<END
1 MPI_Comm_rank
1 MPI_Comm_size
1 MPI_Barrier
2 outer MPI_Barrier
4 outer inner MPI_Barrier
8 inner MPI_Barrier
40 MPI_Bcast
1 MPI_Finalize
1 depth 0
END
}

@test "the trace controls start and stop a GPU profiler, for which a recorder stands in" {
    needs NVTX
    launch 1 LD_PRELOAD="$BUILD/lib/libmpitrace.so:$BUILD/obj/tests/programs/mpi/nvtx_recorder.so" \
        MEMTRACE_NVTX=yes "$(build mpi/scenes.c -ldl)" traced
    [[ $(xargs <ranges.txt) == 'start stop start stop' ]]
}
