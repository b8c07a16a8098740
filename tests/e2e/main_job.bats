#!/usr/bin/env bats
# The main job: an unmodified MPI program goes in, and its reports come out.
load common

@test "a preloaded job gives the same result, both text reports and a data file" {
    needs ZYDIS
    solver=$(build reports/solver.cpp)
    [[ $(profile 2 MEMTRACE_OVERHEAD=100 "$solver") == "$(launch 2 "$solver")" ]]
    cat reuse_profile.*
    grep -E '^MPI_Allreduce +200 ' mpi_profile.*.0
    grep -E '% +physics::Grid::smooth$' reuse_profile.*
    grep -E '^ +L1 .*%' reuse_profile.*
    tail -n 1 reuse_profile.* | sh | grep 'solver.cpp:[0-9]* in '
    report_holds '.complete and (.functions[0] | .name == "physics::Grid::smooth" and
                  (.memory | .accesses > 0 and ((.reuse | add) + .beyond - 1 | fabs) < 1e-6))'
}

@test "regions nest and merge by name, and one left open only gives a warning" {
    run -0 launch 2 "$(build_linked reports/regions.c)"
    [[ $output == *"left open"* ]]
    report_holds '.regions | INDEX(.name) | .sweep.calls == 8 and .outer.ranks == 2 and
                  .outer.time_s.min >= 0.1 and .outer.time_s.max >= 0.3'
    memtrace report | grep -E ' 8 +2 .* sweep$'
}

@test "a region has its own locality, which counts in the one around it too" {
    needs ZYDIS
    launch 1 MEMTRACE_PERIOD=0 "$(build_linked reports/regions.c)"
    # Four passes over 4 MiB: the last three come back to each line at a distance just under 2^16.
    report_holds '.regions | INDEX(.name) | .outer.memory.accesses >= .sweep.memory.accesses and
                  (.sweep.memory | (.accesses / 2097152 - 1 | fabs) < 0.01 and
                                   ((.reuse[16:] | add) - 3 / 32 | fabs) < 0.005)'
    memtrace report --focus sweep | grep -E '^ +0 +64 B +87\.[45]%'
}

@test "the parts of a job are merged, and missing ranks are named" {
    launch 3 MEMTRACE_GATHER=no "$(build_linked reports/regions.c)"
    report_holds '.complete and [.ranks[].rank] == [0, 1, 2]'
    rm memtrace.*.1.part
    report_holds '.complete == false and .missing_ranks == [{first: 1, last: 1}]'
    run -0 memtrace report .
    [[ $output == *"incomplete"*"Missing: rank 1,"* ]]
    truncate -s 100 memtrace.*.2.part
    run -0 memtrace report .
    [[ $output == *".2.part is truncated"*"Missing: ranks 1-2,"* ]]
}
