#!/usr/bin/env bats
# memtrace inst, on loops whose classes are known.
load common

setup() {
    needs ZYDIS
    cd "$BATS_TEST_TMPDIR" || return
}

@test "inst gives every tagged line its class and stride, at any optimisation" {
    grep -nE '/\* (constant|strided|indirect) ' "$SRCDIR/tests/programs/objects/patterns.c" |
        sed -E 's|^([0-9]+):.*/\* (.*) \*/|\2 patterns.c:\1|' >expected
    [[ $(wc -l <expected) -gt 10 ]]
    for level in -O0 -O1 -O2 -O3; do
        memtrace inst --list "$(build objects/patterns.c $level)" | awk '{print $3, $4, $6}' >seen
        run -1 grep -vxFf seen expected
    done
}

@test "inst writes MemGaze's seven columns, and leaves the program as it was" {
    cp "$(build objects/patterns.c)" app
    before=$(cksum app)
    run -0 memtrace inst -o classes/new -b named ./app
    [[ $output == *"wrote classes/new/named.binanlys"* && $(cksum app) == "$before" ]]
    run -1 grep -vE '^(0x[0-9a-f]+) (0|1|2|90) 0x[0-9a-f]+ 0x[1248] 0x0 \1 [^ ]+$' classes/new/named.binanlys
    [[ $(awk '$7 == "scatter" && $2 == 2' classes/new/named.binanlys | wc -l) == 1 ]]
    grep -q ' 90 .* fixed_places$' classes/new/named.binanlys
}

@test "inst takes MemGaze's switches" {
    memtrace inst -s 0 -f 0 -t 0 --list -i "$(build objects/patterns.c)" >listed
    [[ $(cut -d ' ' -f 2 patterns.binanlys | sort -u) == 2 ]]
    grep -q chase listed
    run -1 grep ' store ' listed
    run -2 memtrace inst -s yes app
}

@test "inst finds the same accesses in a stripped program" {
    cp "$(build objects/patterns.c)" whole
    strip -o bare whole
    memtrace inst -f 0 whole
    memtrace inst -f 0 bare
    diff <(cut -d ' ' -f 1,2 whole.binanlys) <(cut -d ' ' -f 1,2 bare.binanlys)
}

@test "inst refuses what is not a program" {
    echo text >notes
    run -1 memtrace inst notes
    [[ $output == *"notes was not found, or is not an executable or library" ]]
    run -2 memtrace inst
}
