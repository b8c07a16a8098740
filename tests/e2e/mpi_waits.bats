#!/usr/bin/env bats
# Waiting is told from transfer at every kind of call, and charged to the late rank's line.
load mpi

SOURCE=$SRCDIR/tests/programs/mpi/waits.c

# tagged TAG: a jq test for the rows on the lines of $SOURCE that have this comment.
tagged() {
    echo "select((.file // \"\" | endswith(\"${SOURCE##*/}\")) and
                 (.line | IN($(grep -nw "$1" "$SOURCE" | cut -d : -f 1 | paste -sd ,))))"
}

# holds FILTER: the jq FILTER is true of report.json.
holds() {
    jq -e "$1" report.json >/dev/null || { echo "not true: $1" && memtrace report --section stops,mpi,waits . && return 1; }
}

# explained SCENE...: in each, the late rank sleeps for 0.21 s or more. A busy machine adds to the
# waits and to the transfers, so the test asks only for a good part of that much waiting.
explained() {
    local scene
    memtrace report --json . >report.json
    for scene; do
        holds "[.mpi_sites[] | $(tagged "wait:$scene") | .wait_s] | add > 0.08"
        holds "[.lines[] | $(tagged "late:$scene") | .caused_wait_s] | add > 0.05"
    done
}

# Every table of the MPI profile adds up to the same wholes.
parts_add_up() {
    # shellcheck disable=SC2016
    holds 'def near($a; $b): ($a - $b | fabs) <= 1e-3 * $b + 1e-4;
        ([.ranks[] | .communication_s + .io_s] | add) as $time | .waits.wait_s as $wait |
        all(.mpi_routines, .mpi_sites;
            near([.[] | .time_s.avg * .ranks] | add; $time) and near([.[].wait_s] | add; $wait) and
            ([.[].share] | add) <= 1.001) and
        near([.ranks[].wait_s] | add; $wait) and near([.ranks[].caused_wait_s] | add; $wait) and
        near([.waits.causes[].caused_wait_s] | add; $wait) and
        (.balance | near(.load_balance * .serialisation_efficiency * .transfer_efficiency;
                         .parallel_efficiency))'
}

@test "collectives, on any communicator" {
    profile 3 "$(build mpi/waits.c)" barrier subgroup nonblocking between
    explained barrier subgroup nonblocking between
    parts_add_up
}

@test "messages: chains, late receivers, requests and polling loops" {
    profile 3 "$(build mpi/waits.c)" chain receiver halo progress persistent polling probing
    explained chain receiver halo progress persistent
    # A polling loop is not in MPI while other processes have its CPU, which can be most of the time.
    for scene in polling probing; do
        holds ".mpi_sites[] | $(tagged wait:$scene) | .wait_s > 0.02 and .wait_s > 0.5 * .time_s.avg"
        holds "[.lines[] | $(tagged late:$scene) | .caused_wait_s] | add > 0.02"
    done
    parts_add_up
    # Both of the ranks down the chain waited for the first.
    holds "[.lines[] | $(tagged late:chain) | .caused_wait_s] | add > 0.25"
}

@test "one-sided synchronisation and MPI-IO" {
    profile 3 "$(build mpi/waits.c)" fence exposure lock file
    explained fence exposure lock file
    parts_add_up
}

@test "an exchange that both ranks have begun is transfer" {
    profile 2 "$(build mpi/waits.c)" copy
    memtrace report --json . >report.json
    holds ".mpi_sites[] | $(tagged wait:copy) | .wait_s < 0.5 * .time_s.avg * .ranks"
}

@test "Fortran, in both kinds of binding" {
    needs FORTRAN
    [[ ${FORTRAN_BINDINGS-USE_MPI} == *USE_MPI* ]] || skip 'this MPI has no modules for gfortran'
    SOURCE=$SRCDIR/tests/programs/mpi/waits.F90
    for flag in -DOLD -DNEW; do
        enter "with$flag"
        profile 2 "$(build mpi/waits.F90 "$flag")"
        explained ring
    done
}

@test "threads that wait at once take no more than the whole run" {
    profile 2 "$(build mpi/waits.c)" thread
    explained thread
    parts_add_up
    holds '.ranks[0].communication_s > 0.4'
}

@test "COLLECTIVE_BARRIER's time has a row, and is waiting" {
    profile 2 COLLECTIVE_BARRIER=yes "$(build mpi/waits.c)" chain
    explained chain
    parts_add_up
    holds '.mpi_routines[] | select(.routine == "synchronization") | .wait_s > 0.08'
}

@test "waits that were not studied are unknown" {
    for setting in MEMTRACE_GATHER=no MEMTRACE_WAITS=no; do
        enter "$setting"
        profile 2 "$setting" "$(build mpi/waits.c)" receiver
        report_holds '.waits == null and .balance.transfer_efficiency == null and
                      all(.mpi_sites[]; .wait_s == null) and .stops == []'
    done
}

@test "a hung job that gets SIGTERM shows for whom each rank waited" {
    # MPICH kills the other ranks as soon as one has ended, so their periodic parts must serve.
    export MEMTRACE_SAVE_INTERVAL=0.5
    profile 5 "$(build mpi/waits.c)" hang 3>&- &
    for _ in {1..600}; do
        [[ $(cat pid.* 2>/dev/null | wc -l) == 5 ]] && break
        sleep 0.1
    done
    sleep 2
    # shellcheck disable=SC2046
    kill -TERM $(cat pid.*)
    wait $! || true
    memtrace report --json . >report.json
    holds '[.stops | sort_by(.rank)[] | [.routine, .waits_for]] ==
           [["MPI_Recv", [1]], ["MPI_Recv", [0]], ["MPI_Barrier", [0, 1]], ["MPI_Iprobe", [4]], [null, []]]'
    holds "[.stops[] | $(tagged hang:receive) | .rank] == [0, 1]"
    holds "[.stops[] | $(tagged hang:sleep) | .rank] == [4]"
    holds '.mpi_routines[] | select(.routine == "MPI_Recv") | .time_s.min > 0.5'
    holds '.verdict.sentence | test("^The job may have hung: .* rank 0 had stood .* in MPI_Recv at waits.c")'
    memtrace report . | grep -E '^ +2 +MPI_Barrier .* ranks 0, 1 +waits.c'
}

@test "a datatype that another thread frees during a send is counted as it was" {
    profile 2 MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0 \
        "$(build mpi/freed_type.c)"
    report_holds '.ranks[0].mpi.MPI_Ssend | .calls == 6 and .bytes == 4000000'
    report_holds '.mpi_peers[] | select(.rank == 0) | .peer == 1 and .bytes == 4000000'
}
