#!/usr/bin/env bats
# The heap's peak and its lines, and the objects that only a heap of many blocks has.
load common

# line_of TAG [SOURCE]
line_of() {
    grep -n "/\* $1 \*/" "$SRCDIR/tests/programs/objects/${2:-heap.c}" | cut -d : -f 1
}

# at LIST TAG [SOURCE]: a jq expression for the list's rows of the tagged line.
at() {
    echo "[$1[] | select((.file // \"\" | endswith(\"${3:-heap.c}\")) and .line == $(line_of "${@:2}"))]"
}

# holds FILTER: like report_holds, for the report that that has written.
holds() {
    jq -e "def mib: . * 1048576; def near(\$to; \$share): (. / \$to - 1 | fabs) < \$share; $1" \
        report.json >/dev/null || {
        echo "not true of the report: $1"
        jq -c '(.heap | .sites[], .most_frequent[] | del(.file)), (.objects[] | [.name, .bytes, .memory.accesses])' report.json
        return 1
    }
}

@test "the highest peak is divided among the lines that held it" {
    profile 2 "$(build objects/heap.c -lm)" peak
    report_holds '.heap.rank == 1 and (.heap.ranks | length) == 2'
    holds "$(at .heap.sites array) | map([.bytes, .blocks, .estimated]) == [[(16 | mib), 1, false]]"
    holds "$(at .heap.sites mapped)[0].bytes == (8 | mib) and .heap.mapped_bytes >= (8 | mib)"
    # MPI's own small blocks count for this line too, and one that is sampled stands for 128 KiB.
    holds "$(at .heap.sites from_mpi)[0].bytes | . >= (4 | mib) and . < (4.5 | mib)"
    holds "$(at .heap.sites scratch)[0].bytes == (2 | mib)"
    holds "$(at .heap.sites nodes)[0] | .estimated and (.bytes | near(24 | mib; 0.02)) and
        (.blocks | near(262144; 0.02))"
    holds "$(at .heap.sites passing) + $(at .heap.sites reserved) == []"
    holds '.heap | .mpi_bytes > 100000 and (.peak_bytes - .mpi_bytes | near(54 | mib; 0.03)) and
        ([.sites[].bytes] | add) + .mpi_bytes + .other_bytes == .peak_bytes'
    holds ".heap.never_freed[0].line == $(line_of nodes) and $(at .heap.never_freed array) == []"
    holds ".heap.most_frequent[0] | .line == $(line_of churn) and (.allocations | near(6e6; 0.15))"
    memtrace report . >report.txt
    grep -E "16 MiB +1 .* heap.c:$(line_of array) in " report.txt
    grep 'Never freed: still allocated at MPI_Finalize' report.txt
}

@test "C++ containers and Fortran's allocate are in the peak by the user's line" {
    memtrace run "$(build objects/containers.cpp -std=c++17)"
    report_holds "$(at .heap.most_frequent vector containers.cpp)[0].bytes == 32768"
    needs FORTRAN
    mkdir fortran && cd fortran
    memtrace run "$(build objects/allocatable.f90)"
    report_holds "$(at .heap.sites grid allocatable.f90)[0].bytes == 3 * 32768"
}

@test "failed calls keep an object, shared memory is one, and callers tell objects apart" {
    needs ZYDIS
    profile 2 MEMTRACE_PERIOD=0 "$(build objects/heap.c -lm)" failures shared_memory callers
    report_holds .heap
    passes='map(.memory.accesses / 8192 | floor)'
    holds "$(at .objects not_reallocated) | $passes == [2] and .[0].allocations == 2"
    holds "$(at .objects not_remapped) | $passes == [3]"
    holds "$(at .objects segment) | $passes == [2] and .[0].bytes == 32768"
    holds "$(at .heap.never_freed segment) == []"
    holds "$(at .objects window) | $passes == [3] and .[0].bytes < (2.5 | mib)"
    from="heap.c:$(line_of vector) from heap.c"
    holds "$(at .objects vector) | sort_by(.memory.accesses) | map([.name, .bytes]) ==
        [[\"$from:$(line_of x)\", 32768], [\"$from:$(line_of y)\", 32768]]"
    holds "$(at .heap.never_freed vector)[0].callers | map(.line) | sort == [$(line_of x), $(line_of y)]"
    holds "$(at .objects temporary) | $passes == [6] and .[0].bytes == 32768"
}

@test "small blocks are objects, and one that lies among them unused is none" {
    needs ZYDIS
    for size in 4096 64; do
        mkdir "$BATS_TEST_TMPDIR/$size" && cd "$BATS_TEST_TMPDIR/$size"
        profile 1 MEMTRACE_PERIOD=0 MEMTRACE_OBJECT_SIZE=$size "$(build objects/heap.c -lm)" rows
        report_holds "$(at .objects unused) | all(.memory.accesses < 1000)"
        holds "$(at .objects values)[0] | (.memory.accesses | near(2160000; 0.05)) and
            (.bytes | near(4320000; 0.15))"
        holds "$(at .objects columns)[0].memory.accesses | near(2160000; 0.05)"
    done
}

@test "a rank that is killed as it grows leaves a picture of its heap" {
    run ! profile 1 "$(build objects/heap.c -lm)" killed
    report_holds "(.complete | not) and $(at .heap.sites growth)[0].bytes == 200 * 1048576"
}

@test "a plug-in's own operator new serves the calls that it serves without us" {
    plugin=$(MPICXX=c++ build objects/plugin.cpp -shared -fPIC)
    host=$(MPICC=$CC build objects/host.c -ldl)
    native=$("$host" "$plugin")
    [[ $native == '2 made, 2 deleted' ]]
    [[ $(memtrace run "$host" "$plugin") == "$native" ]]
}
