#!/usr/bin/env bats
# memtrace diff, on made-up runs (tests/programs/reports/made_up_run.c) whose figures are known.
load common

# make_up FOLDER ARGUMENT...
make_up() {
    mkdir "$1" && env -C "$1" "$BUILD/obj/tests/programs/reports/made_up_run" "${@:2}"
}

# diff_holds FILTER ARGUMENT...
diff_holds() {
    memtrace diff --json "${@:2}" >diff.json
    jq -e "$1" diff.json || { cat diff.json && return 1; }
}

@test "one binary that does the same work 27% slower is noise, and another binary is not" {
    make_up before 4 64 aa
    make_up again 4 82 aa
    make_up rebuilt 4 82 bb
    diff_holds '[.changes[].verdict] | unique == ["noise", "same"]' before again
    memtrace diff --fail-above 5 before again | grep 'same counted work'
    diff_holds '.changes[0].verdict == "higher" and .machine_noise == 0' before rebuilt
}

@test "no machine is blamed for twice the time" {
    make_up before 4 64
    make_up after 4 128
    diff_holds '.changes[0].verdict == "higher"' before after
}

@test "--fail-above fails only on a slowdown that is above it and beyond the noise" {
    make_up before 4 64 aa
    make_up slower 4 82 bb
    make_up near 4 68 bb
    for percent in 20 20% ' 2.5 %'; do
        run -3 memtrace diff --fail-above "$percent" before slower
        [[ $output == *'26.4% slower, which is above'* ]]
    done
    memtrace diff --fail-above 30 before slower
    memtrace diff --fail-above 0 slower before
    memtrace diff --fail-above 1 before near
    run -3 memtrace diff --fail-above 1 --threshold 2% before near
    run -2 memtrace diff --fail-above fast before near
    [[ $output == *"takes a percentage"*"not 'fast'"* ]]
}

@test "a repair's predicted gain stands beside the one obtained" {
    make_up before 1 9 aa 4096
    make_up after 1 4 bb 8
    diff_holds '.repairs | .findings[0].kind == "stride" and .findings[0].mended and
                (.obtained * 100 | round) == 50' before after
    memtrace diff before after | grep -E ' 50% +gone +stride +\(solve\)$'
    diff_holds '.repairs.findings[0].mended == false' before before
}

@test "of runs on more and more ranks, it names what stops scaling, and from where" {
    for ranks in 1 8 64; do make_up "on-$ranks" "$ranks"; done
    diff_holds '.scaling == "strong" and [.runs[].ranks] == [1, 8, 64] and
                [.rows[] | [.routine // .name, .stops_at]] ==
                [["(read_mesh)", 8], ["MPI_Allreduce", 64], ["(solve)", null]]' on-64 on-1 on-8
    memtrace diff on-1 on-8 on-64 | tee text
    grep -E '^ +37\.3% +8 ranks +1\.00 s +1\.00 s +1\.00 s +\(read_mesh\)$' text
    run ! grep solve text
    diff_holds '[.rows[] | select(.stops_at) | .routine] == ["MPI_Allreduce"]' \
        --scaling Weak on-1 on-64
    run -1 memtrace diff on-1 on-8 on-8
    [[ $output == *'two of the runs have 8 ranks'* ]]
}
