#!/usr/bin/env bats
# memtrace report --bundle: one file that every command reads when the build tree is gone.
# shellcheck disable=SC2154 # bats sets $stderr
load common
load places

# Builds and runs in a folder `tree`, and bundles the run as ./run.bundle.
make_bundle() {
    mkdir tree tmp && mv inlined.cpp spin.h tree
    export TMPDIR=$PWD/tmp
    (cd tree && c++ -O2 -g "$@" -c inlined.cpp && c++ inlined.o -o app &&
        MEMTRACE_OVERHEAD=20 memtrace run --save-trace ./app)
    memtrace report --bundle run.bundle tree
}

outputs() {
    memtrace report --all "$1"
    memtrace report --json "$1"
    memtrace export --folded "$1"
    memtrace export --callgrind "$1"
    bfdprof -i 0 "$PWD/tree/app" "$1" | tail -n +2
    annotate_objdump "$PWD/tree/app" "$1" | tail -n +2
}

@test "every command gives the same from a bundle after a rebuild, and leaves nothing behind" {
    needs ZYDIS
    make_bundle -gsplit-dwarf
    outputs tree >before
    memtrace analyze --json tree | jq 'del(.trace)' >analysis
    grep -q 'in solver::relax' before && grep -q tag:relax before
    rm -r tree && mkdir tree
    echo 'int main() {}' >tree/inlined.cpp && c++ -g tree/inlined.cpp -o tree/app
    outputs run.bundle 2>errors | diff before -
    run ! grep -E 'rebuilt|not found' errors
    memtrace analyze --json run.bundle | jq 'del(.trace)' | diff analysis -
    memtrace diff run.bundle run.bundle
    memtrace report --bundle again.bundle run.bundle
    outputs again.bundle | diff before -
    memtrace export --callgrind run.bundle | head -c 1
    [[ -z $(ls tmp) ]]
}

@test "a damaged bundle, or one that cannot be written, gets a message" {
    make_bundle
    size=$(stat -c %s run.bundle)
    for length in 25 $((size / 2)) $((size - 1)); do
        head -c $length run.bundle >short
        run -1 --separate-stderr memtrace report short
        [[ -z $output && $stderr == *'short is a bundle, but it is cut short'* ]]
    done
    for at in 20 60 $((size / 2)) $((size - 6)); do
        cp run.bundle flipped
        printf 'oops' | dd of=flipped bs=1 seek=$at conv=notrunc status=none
        run -1 --separate-stderr memtrace report flipped
        [[ -z $output && $stderr == *'flipped is a bundle, but it is '* ]]
    done
    [[ -z $(ls tmp) ]]
    run -1 memtrace report --bundle missing/run.bundle tree
    [[ $output == *'cannot write missing/run.bundle: No such file'* ]]
    run -2 memtrace report --bundle tree/memtrace.*.data tree
    [[ $output == *"is that of a run's data"* ]]
}
