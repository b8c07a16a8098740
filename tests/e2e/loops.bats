#!/usr/bin/env bats
# The loop table, `memtrace calibrate`, and the findings about loops. Where a result would depend on
# the machine's speed, a machine file with made-up ceilings stands in for a calibration.
load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    memtrace run true
    L2_BYTES=$(memtrace report --json | jq '.caches[1].bytes // .caches[0].bytes')
    export L2_BYTES
}

setup() {
    needs ZYDIS
    cd "$BATS_TEST_TMPDIR" || return
}

shapes() {
    build loops/shapes.c -fno-tree-vectorize "$@"
}

# line TAG [SOURCE]: the numbers of the tagged lines, joined by commas.
line() {
    grep -n "tag:$1 " "$SRCDIR/tests/programs/${2:-loops/shapes.c}" | cut -d : -f 1 | paste -sd ,
}

# holds FILTER: the jq FILTER is true of the report on machine.json. `at(N)` is the loop of line N.
holds() {
    memtrace report --machine machine.json --section findings,loops
    memtrace report --machine machine.json --json |
        jq -e "def at(\$line): first(.loops[] | select(.line == \$line));
               def near(\$value; \$share): (. / \$value - 1 | fabs) <= \$share; $1"
}

@test "the exact mode counts each loop's trips, operations and bytes" {
    MEMTRACE_PERIOD=0 memtrace run "$(shapes)" all 100
    make_up_machine
    # A tick in the middle of a block counts the rest of it twice.
    holds "at($(line axpy)) | .function == \"axpy\" and .last_line == $(line axpy-body) and
           (.trips | near(1e5; 0.001)) and (.flops_by_precision.single | near(2e5; 0.001)) and
           (.loaded_bytes | near(8e5; 0.001)) and (.stored_bytes | near(4e5; 0.001)) and
           .vector_bits == 32 and .depth == 1 and .bound == null"
    holds "at($(line inner)) as \$inner | (\$inner.flops_by_precision.double | near(1e6; 0.001)) and
           \$inner.vector_bits == 128 and \$inner.depth == 2 and
           (.loops[\$inner.parent] | .line == $(line outer) and .flops == 0 and
                                     .nest_time_share > \$inner.time_share)"
    holds "at($(line iterate)) | (.flops | near(4e7; 0.001)) and .bytes == 0"
    holds "at($(line branch)) | .flops | near(5e6; 0.001)"
}

@test "sampling estimates the counts, also of a loop without accesses" {
    # The estimate rests on the speed of a copy, which a busy machine disturbs.
    MEMTRACE_OVERHEAD=30 memtrace run "$(shapes)" axpy 800000
    make_up_machine
    holds "at($(line axpy)) | (.flops | near(1.6e9; 0.6)) and .time_share > 0.9 and
           (.bytes / .flops | near(6; 0.01)) and .intervals.flops.low < .flops and
           .flops < .intervals.flops.high"
    rm memtrace.*.data
    MEMTRACE_OVERHEAD=30 memtrace run "$(shapes)" iterate 1000
    holds "at($(line iterate)) | (.flops | near(4e8; 0.6)) and .time_share > 0.9"
}

@test "loops are found without symbols or lines" {
    MEMTRACE_PERIOD=0 memtrace run "$(shapes -s)" all 20
    make_up_machine
    holds '[.loops[] | select(.flops > 0 and .file == null) | .vector_bits] | sort == [32, 64, 64, 128]'
    memtrace report --section loops | grep -E ' 0x[0-9a-f]+ in '
}

@test "a scalar loop is a finding, and one whose trips depend on each other is not" {
    MEMTRACE_OVERHEAD=30 memtrace run "$(shapes)" axpy 800000
    make_up_machine
    holds "first(.findings[] | select(.kind == \"scalar\")) | .line == $(line axpy-body) and .gain.value > 0.02 and
           (.evidence | test(\"32 of the 256 bits\"))"
    rm memtrace.*.data
    MEMTRACE_OVERHEAD=30 memtrace run "$(shapes)" recur 50000
    holds 'all(.findings[]; .kind != "scalar") and .loops[0].function == "recur" and
           (.inlined_functions[0] | .function == "blend" and .time_share > 0.3)'
}

@test "a scalar loop in a library without sources calls for a tuned build of that library" {
    $CC -O2 -fno-tree-vectorize -shared -fPIC -Dmain=run "$SRCDIR/tests/programs/loops/shapes.c" -o libshapes.so
    $CC -x c - -x none "$PWD/libshapes.so" -o program <<<'int run(int, char **); int main(int c, char **v) { return run(c, v); }'
    MEMTRACE_OVERHEAD=30 memtrace run ./program axpy 800000
    make_up_machine
    holds 'any(.findings[]; .kind == "scalar" and (.remedy | startswith("The loop is in libshapes.so.")))'
}

@test "a stream is at the limit of a memory that is as slow as it, and not of a faster one" {
    MEMTRACE_OVERHEAD=30 memtrace run "$(shapes)" large 100
    make_up_machine
    # With no cache beyond the second, the arrays are too large on any machine.
    local small='.levels |= [.[0], .[1], .[-1]]' rate
    jq "$small" machine.json >small.json && mv small.json machine.json
    rate=$(holds "at($(line stream)) | .traffic[-1].bytes / .cpu_s" | tail -n 1)
    holds "at($(line stream)) | .traffic[-1].bytes / .bytes | near(1; 0.2)"
    make_up_machine "$rate"
    jq "$small" machine.json >small.json && mv small.json machine.json
    holds "(at($(line stream)) | .bound == \"bandwidth\" and .limit == \"memory\" and .ceiling_share > 0.99) and
           any(.findings[]; .kind == \"bandwidth\" and .function == \"stream\")"
    memtrace report --machine machine.json | tr -s '\n ' ' ' | grep 'nothing to gain in them but by moving fewer'
    make_up_machine 1e13
    holds 'all(.findings[]; .kind != "bandwidth")'
}

# try KIND: the faulty program raises that finding once, at a tagged line, and its repair does not.
try() {
    local program
    program=$(build reports/faults.c)
    profile 1 MEMTRACE_PERIOD=0 "$program" "$1" faulty "$L2_BYTES"
    make_up_machine
    holds "[.findings[] | select(.kind == \"$1\")] | length == 1 and
           (.[0] | (.line | IN($(line "$1" reports/faults.c))) and .share > 0.1 and .gain.value > 0.1)"
    rm memtrace.*.data
    profile 1 MEMTRACE_PERIOD=0 "$program" "$1" repaired "$L2_BYTES"
    holds "all(.findings[]; .kind != \"$1\")"
}

@test "a wasteful stride" {
    try stride
}

@test "a working set just past a cache" {
    try tile
}

@test "two loops that stream one array" {
    try fuse
}

@test "a gather" {
    try gather
}

@test "a fault in a library without source is found by sampling, and traced to its caller" {
    $MPICC -O2 -shared -fPIC -DLIBRARY "$SRCDIR/tests/programs/reports/column_sum.c" -o libsum.so
    MEMTRACE_OVERHEAD=30 memtrace run "$(build reports/column_sum.c -L"$PWD" -Wl,-rpath,"$PWD" -lsum)"
    make_up_machine
    holds 'first(.findings[] | select(.kind == "stride")) | .function == "sum_columns" and
           (.evidence | test("called from column_sum.c:[0-9]+ in main"))'
}

@test "a stride's gain includes the conflict misses that its remedy ends" {
    local side gains=()
    for side in 1000L 1024L; do
        $MPICC -O2 -shared -fPIC -DLIBRARY -DSIDE=$side "$SRCDIR/tests/programs/reports/column_sum.c" -o libsum.so
        rm -f memtrace.*.data
        MEMTRACE_PERIOD=0 memtrace run "$(build reports/column_sum.c -DSIDE=$side -L"$PWD" -Wl,-rpath,"$PWD" -lsum)"
        make_up_machine
        gains+=("$(holds 'first(.findings[] | select(.kind == "stride")).gain.value' | tail -n 1)")
    done
    jq -ne "${gains[1]} > ${gains[0]} + 0.05"
}

@test "calibrate keeps its ceilings, and --machine carries them and refuses a wrong file" {
    MEMTRACE_OVERHEAD=30 memtrace run "$(shapes)" axpy 100000
    export XDG_CACHE_HOME=$PWD/cache
    run -0 memtrace calibrate -o node.json
    [[ $output == *"Gflop/s"*"L1 "*"memory "*"Kept in $PWD/cache/memtrace/"* ]]
    cmp node.json cache/memtrace/*.json
    jq -e '.levels[0].latency_s < .levels[-1].latency_s and .cycle_s < .add_s and .add_s < .divide_s and
           .levels[0].read_bytes_per_s > .levels[-1].read_bytes_per_s' node.json
    report_holds ".ceilings.levels[0].latency_s == $(jq '.levels[0].latency_s' node.json)"

    jq '.processor = "Other CPU"' node.json >other.json
    run -1 memtrace report --machine other.json
    [[ $output == *"other.json is of Other CPU, but the job ran on "* ]]
    head -c 300 node.json >cut.json
    run -1 memtrace report --machine cut.json
    [[ $output == *"cut.json is damaged at line "* ]]
    run -1 memtrace report --machine memtrace.*.data
    [[ $output == *"is not a machine file"* ]]
}
