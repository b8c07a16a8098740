#!/usr/bin/env bats
# Data objects, in the exact mode, and the allocator interposers.
load common

JEMALLOC=libjemalloc.so.2

needs_jemalloc() {
    [[ -z $(LD_PRELOAD=$JEMALLOC env true 2>&1) ]] || skip "jemalloc is not installed"
}

# list_objects: writes each object's name, and how many passes over 4096 elements it had.
list_objects() {
    memtrace report --json . | jq -r '.objects[] | "\(.name) \(.memory.accesses / 4096 | floor)"' >objects
    cat objects
}

# swept SOURCE TAG PASSES: that list has the object from the tagged line, with so many passes.
swept() {
    grep -x "$1:$(grep -n "/\* $2 \*/" "$SRCDIR/tests/programs/objects/$1" | cut -d : -f 1) $3" objects
}

check_sources() {
    local passes=1 tag
    list_objects
    for tag in early wrapped_first wrapped_second grown mapped from_mpi aligned; do
        swept sources.c $tag $((passes++ * $1))
    done
    swept sources.c recycled $((10 * $1))
    grep -x "in_data $((8 * $1))" objects
    run -1 grep '^mt_' objects
    (($(sed -n 's/^stack //p' objects) >= 9 * $1))
}

check_containers() {
    local passes=0 tag
    list_objects
    for tag in plain quiet tile vector owned; do
        swept containers.cpp $tag $((passes += 10))
    done
    [[ $(swept containers.cpp field 'from containers.cpp:4[56] 30' | wc -l) == 2 ]]
}

@test "each source of memory gives an object of its own, merged over ranks" {
    needs ZYDIS
    profile 2 MEMTRACE_PERIOD=0 "$(build objects/sources.c)"
    check_sources 2
}

@test "C++ objects are known by the line that made them, and bad_alloc gets through" {
    needs ZYDIS
    run -0 memtrace run -p 0 "$(build objects/containers.cpp -std=c++17)"
    [[ $output == caught ]]
    check_containers
}

@test "Fortran's allocatable and module arrays are objects" {
    needs ZYDIS
    needs FORTRAN
    memtrace run -p 0 "$(build objects/allocatable.f90)"
    list_objects
    swept allocatable.f90 grid 3
    grep -x 'fields::fixed 1' objects
}

@test "objects are the same over jemalloc" {
    needs ZYDIS
    needs_jemalloc
    launch 1 LD_PRELOAD=$JEMALLOC memtrace run -p 0 "$(build objects/sources.c)"
    check_sources 1
    mkdir containers && cd containers
    run -0 env LD_PRELOAD=$JEMALLOC memtrace run -p 0 "$(build objects/containers.cpp -std=c++17)"
    [[ $output == caught ]]
    check_containers
}

@test "a note says when another malloc hides the heap" {
    needs_jemalloc
    launch 1 LD_PRELOAD="$JEMALLOC $BUILD/lib/libmemtrace.so" "$(build objects/sources.c)"
    report_holds '.notes | tostring | contains("another malloc")'
}

@test "blocks below MEMTRACE_OBJECT_SIZE are not followed" {
    needs ZYDIS
    MEMTRACE_OBJECT_SIZE=100000 memtrace run -p 0 "$(build objects/containers.cpp -std=c++17)"
    report_holds '[.objects[].name | select(startswith("containers.cpp"))] == [] and
        (.notes | tostring | contains("another malloc") | not)'
}

@test "allocating before main, in threads, across forks and in the loader is undisturbed" {
    run -0 timeout 60 memtrace run "$(build objects/churn.c)"
    [[ $output == "done" ]]
    run -0 timeout 60 "$(build_linked objects/churn.c)"
    [[ $output == "done" ]]
    needs_jemalloc
    run -0 timeout 60 env LD_PRELOAD=$JEMALLOC memtrace run "$(build objects/churn.c)"
    [[ $output == "done" ]]
}

@test "a network library that patches munmap still finds the C library's" {
    run -0 memtrace run "$(build objects/patched.c)"
    [[ $output == checked ]]
}
