#!/usr/bin/env bats
# mpi_profile and the send pattern: mpitrace's layout, variables and functions.
load mpi

@test "every section has mpitrace's layout" {
    scene 2 PROFILE_BY_COMMUNICATOR=on COLLECTIVE_BARRIER=' All' ring
    without_measurements mpi_profile.7.0 | diff "$SRCDIR/tests/programs/mpi/ring.profile" -
}

# MPITRACE=/path/to/IBM/libmpitrace.so make check TESTS=mpi_profile
@test "LAMMPS and a Fortran program give the same text as under IBM's mpitrace" {
    [[ -e ${MPITRACE-} ]] || skip "MPITRACE does not name IBM's libmpitrace.so"
    same_text() {
        for library in "$MPITRACE" "$BUILD/lib/libmpitrace.so"; do
            enter "$1-$((++runs))"
            launch 2 LD_PRELOAD="$library" SLURM_JOBID=7 PROFILE_BY_COMMUNICATOR=yes \
                TRACE_SEND_PATTERN=yes "${@:2}"
            for rank in 0 1; do
                without_measurements mpi_profile.7.$rank
                cat pattern.7.$rank
            done >text
        done
        # The listed differences: rows of routines that mpitrace does not know.
        grep -oE '^ *MPI_\w+ ' "../$1-$((runs - 1))/text" | sort -u >known
        awk 'NR == FNR { known[$1]; next } $1 !~ /^MPI_/ || $1 in known' known text |
            diff "../$1-$((runs - 1))/text" -
    }
    same_text lammps lmp -in "$SRCDIR/tests/programs/mpi/melt.in" -log none -screen none
    same_text fortran "$(build mpi/halo.f90)"
}

@test "rank 0 and those with the least, median and most communication write" {
    scene 5 uneven
    [[ $(echo mpi_profile.*) == 'mpi_profile.7.0 mpi_profile.7.1 mpi_profile.7.2 mpi_profile.7.4' ]]
    grep -x 'MPI task 1 of 5 had the minimum communication time.' mpi_profile.7.1
    grep -x 'MPI task 2 of 5 had the median communication time.' mpi_profile.7.2
    grep -x 'MPI task 4 of 5 had the maximum communication time.' mpi_profile.7.4
    report_holds '.balance.awaited[0] == 1 and .balance.load_balance < 0.75'
}

@test "SAVE_LIST chooses the ranks, and PG_PROFILE gives each a folder" {
    run -0 --separate-stderr scene 3 SAVE_LIST=$' 2 , x,7-9\r' PG_PROFILE=1 ring
    [[ $(echo mpi_profile.* pgdir.*) == 'mpi_profile.7.0 mpi_profile.7.2 pgdir.0 pgdir.2' ]]
    # shellcheck disable=SC2154
    [[ $stderr == 'memtrace: SAVE_LIST: "x" is not a rank or a range of ranks, and is ignored' ]]
    [[ $output == 'done' ]]
}

@test "the first MPI_Pcontrol(1) discards, and times end at the last MPI_Pcontrol(0)" {
    scene 1 controlled
    [[ $(row mpi_profile.7.0 MPI_Barrier) == '10 0.0' && -z $(row mpi_profile.7.0 MPI_Comm_rank) ]]
    grep -x 'Times from MPI_Pcontrol(1) to MPI_Pcontrol(0).' mpi_profile.7.0
    elapsed=$(awk '/^total elapsed/ { print $5 }' mpi_profile.7.0)
    exclusive=$(awk '/^exclusive elapsed/ { print $5 }' mpi_profile.7.0)
    report_holds "$elapsed - $exclusive >= 0.19 and .ranks[0].elapsed_s - $elapsed >= 0.99"
}

@test "a time window is written when it closes, so the job may be killed" {
    run ! scene 1 PROFILE_BEGIN_TIME=0.5 PROFILE_END_TIME=1.5 KILL=1 timed
    [[ $(row mpi_profile.7.0 MPI_Barrier) == '2 0.0' ]]
    report_holds '.ranks[0].mpi.MPI_Barrier.calls == 2'
    enter finished
    run -0 scene 1 PROFILE_BEGIN_TIME=0.5 PROFILE_END_TIME=1.5 timed
    [[ $output == 'done' ]]
    report_holds '.complete and .ranks[0].mpi.MPI_Barrier.calls == 2'
}

@test "COLLECTIVE_BARRIER moves the wait out of the routines that it names" {
    run -0 scene 2 COLLECTIVE_BARRIER='allreduce,MPI_Nonsense' uneven
    [[ $output == *'COLLECTIVE_BARRIER: "MPI_Nonsense" is not an MPI routine'* ]]
    waited=$(awk '/^synchronization time/ { print $4 }' mpi_profile.7.0)
    report_holds "$waited > 0.02 and (.ranks[0].mpi | .MPI_Allreduce.time_s < $waited and .MPI_Barrier == null)"
}

@test "call stacks tell the callers of a routine apart" {
    lines_in() {
        grep -oP "$1" | while read -r address; do printf '%x\n' $((address - 1)); done |
            addr2line -e "$(build mpi/scenes.c -ldl)" | grep -oP ':\K\d+' | xargs
    }
    scene 1 PROFILE_BY_CALL_STACK=yes MAX_STACK_DEPTH=2 stacks 2>traceback
    [[ $(grep -B5 -E '^   MPI_Barrier +3 ' mpi_profile.7.0 | lines_in 'offset  = \K.*') == \
        "$(line_of shared) $(line_of 'second caller')" ]]
    grep -E '^MPI rank 0 :  level 1 => 0x[0-9a-f]+  .*/scenes\+0x' traceback

    enter sites
    scene 1 PROFILE_BY_CALL_SITE=yes TRACEBACK_LEVEL=2 stacks
    [[ $(grep -B3 -E '^   MPI_Barrier +1 ' mpi_profile.7.0 | lines_in 'site address = \K.*') == \
        $(line_of 'first caller') ]]

    enter limited
    scene 1 PROFILE_BY_CALL_STACK=yes MAX_PROFILE_BLOCKS=3 MAX_REPORTED_STACKS=2 stacks
    grep 'number of stacks = 3$' mpi_profile.7.0
    [[ $(grep -c '^call stack:' mpi_profile.7.0) == 2 ]]
    report_holds '.ranks[0].mpi.MPI_Barrier.calls == 4 and any(.notes[]; .text | test("MAX_PROFILE"))'
}

@test "TRACEBACK_ERRORS and TRACEBACK_ABORT print the stack, and the job fails" {
    run ! scene 1 TRACEBACK_ERRORS=yes bad_call
    [[ $output == *'MPI rank 0 : '*'nvalid rank'*'level 1 => '*'/scenes+0x'* ]]
    report_holds '.ranks[0].ending == "abort"'
    enter abort
    run -3 scene 1 TRACEBACK_ABORT=yes aborted
    [[ $output == *'MPI rank 0 : traceback instruction addresses :'* ]]
}

@test "the send pattern names ranks of MPI_COMM_WORLD, unless told not to" {
    scene 3 TRACE_SEND_PATTERN=yes SAVE_ALL_TASKS=yes ring
    host=$(uname -n | cut -d . -f 1)
    diff pattern.7.1 - <<END
MPI rank 1, host $host
   dest     bytes      count     host
      0  2.400e+01         1   $host
      2  8.240e+02         3   $host
END
    # The rank count, then each rank's partner count and 4 words for each partner.
    words=$(od -An -v -td4 send_bytes.sparse.7 | xargs)
    b24=1103101952 b824=1145962496 b848=1146355712 # as floats
    [[ $words == "3 2 $b24 1 0 0 $b824 3 1 0 2 $b24 1 0 0 $b824 3 2 0 1 $b848 4 0 0" ]]
    enter untranslated
    scene 3 TRACE_SEND_PATTERN=yes SAVE_ALL_TASKS=yes TRANSLATE_RANKS=no ring
    grep -E '^ +0  8.480e\+02 +4 ' pattern.7.1
}

@test "the matrix follows a communicator's handle when MPI reuses it" {
    scene 3 reused_handles
    report_holds '.mpi_peers | sort_by(.peer) == [{rank: 1, peer: 0, messages: 1, bytes: 24},
                                                  {rank: 1, peer: 2, messages: 1, bytes: 8}]'
}

@test "each call site has its line, calls and bytes" {
    LIBRARY=libmemtrace.so scene 2 ring
    report_holds "any(.mpi_sites[]; .routine == \"MPI_Irecv\" and .line == $(line_of receive) and
                      .calls == 6 and .bytes == 2 * 824)"
}

@test "each context and each region has its own table" {
    scene 2 named
    table() {
        sed -n "/^Data for context = $1, call count = $2$/,\$p" mpi_profile.7.0
    }
    [[ $(row mpi_profile.7.0 MPI_Barrier) == '15 0.0' ]]
    [[ $(row <(table outer 1) MPI_Barrier) == '6 0.0' ]]
    [[ $(row <(table inner 1) MPI_Barrier) == '12 0.0' ]]
    [[ $(row <(table 'step 19' 2) MPI_Bcast) == '2 152.0' ]]
    report_holds '(.mpi_regions | length) == 22 and
                  any(.mpi_regions[]; .name == "step 19" and .calls == 4 and .bytes == 608)'
}
