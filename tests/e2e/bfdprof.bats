#!/usr/bin/env bats
# bfdprof, annotate_objdump and the symboliser, on a PIE executable with a shared library.
# shellcheck disable=SC2154 # bats sets $stderr
load common

# compile [FLAG...]: builds the program and its library from sources in the current folder.
compile() {
    $CC -O2 -g -fPIC -shared -Wl,--build-id library.c -o libwork.so "$@"
    # shellcheck disable=SC2016 # for the dynamic loader
    c++ -O2 -g -fPIE -pie -Wl,--build-id program.cpp -o program -L. -lwork -Wl,-rpath,'$ORIGIN' "$@"
}

record() {
    SLURM_JOBID=7 MEMTRACE_SOURCE=none VPROF_PROFILE=yes HPM_PROFILE_EVENT=perf::task-clock \
        timeout 60 env "$@" memtrace run ./program
}

# The run is recorded once, in a folder that each test gets a fresh copy of.
setup_file() {
    [[ -x $BUILD/bin/bfdprof ]] || skip "built without the offline programs"
    mkdir "$BATS_FILE_TMPDIR/job"
    cd "$BATS_FILE_TMPDIR/job" || return
    cp "$SRCDIR"/tests/programs/symbols/* .
    compile
    record
    cp -a . ../saved
    cd .. || return
}

setup() {
    cd "$BATS_FILE_TMPDIR" && rm -rf job && cp -a saved job && cd job || return
}

# hits PATTERN: the sum of the counts in front of the lines of $output that match.
hits() {
    grep -E -- "$1" <<<"$output" | awk '{ sum += $1 } END { print sum + 0 }'
}

total() {
    sed -nE 's/^(Got a total of| *) ?([0-9]+) hits at .*/\2/p' <<<"$output"
}

@test "a data file gives functions and lines of the executable and its libraries" {
    run -0 bfdprof program memtrace.7.data
    (($(hits '   solver::relax<int>$') >= 5))
    (($(hits '   in_library \[libwork.so\]$') >= 5))
    (($(hits '   /.*/libwork.so$') >= 5))
    (($(hits 'tag:caller') >= 5 && $(hits 'tag:library') >= 5))
}

@test "locality stands beside the line and the instruction" {
    needs ZYDIS
    $CC -O1 -g sweep.c -o program
    record SLURM_JOBID=8 MEMTRACE_SOURCE=soft MEMTRACE_PERIOD=0
    columns=' 1\.0e\+06 +12\.5 +[0-9.]+ strided \|'
    bfdprof program memtrace.8.data | grep -qE "$columns.*tag:sweep"
    annotate_objdump program memtrace.8.data | grep -qE "$columns.*(mov|add)sd"
}

@test "-i 0 puts inlined code on its own lines, and -d chooses how names are shown" {
    run -0 bfdprof -i 0 program .
    (($(hits '\|.*(tag:inlined|i < 1000000)') >= 10))
    run -0 bfdprof -r -d 1 program .
    [[ $output == *'solver::relax<int>(int)'* && $output != *'Annotated source'* ]]
    run -0 bfdprof -d -1 -c 1000 program .
    [[ $output == *_ZN6solver5relax* && $output != *'Annotated source'* ]]
}

@test "in each format, the addresses and the instructions add up to the total" {
    for samples in memtrace.7.data hpm_histogram.7.0 vmon.out.7.0; do
        run -0 --separate-stderr bfdprof -v program $samples
        expected=$(total)
        ((expected >= 5 && $(hits 'tag:caller') >= 5))
        (($(awk -F '[=,]' '/^pc =/ { sum += $4 } END { print sum }' <<<"$output") == expected))
        run -0 --separate-stderr annotate_objdump program $samples
        (($(hits '^ *[0-9]+\|') == expected && $(hits '<solver::relax<int>\+') >= 5))
    done
}

@test "annotate_objdump --all has objdump's instructions, and leaves no file" {
    before=$(ls)
    run -0 annotate_objdump --all --source program vmon.out.7.0
    [[ $(ls) == "$before" && $output == *'# kernel.h:9  sink = '* ]]
    [[ $output == *'<in_library@plt>'* ]]
    diff <(grep -oE '\|[0-9a-f]{16}' <<<"$output" | tr -d '|') \
        <(objdump -dz --prefix-addresses -j .text program | grep -oE '^[0-9a-f]{16}')
}

@test "hpm_histogram names the libraries, or their functions, or covers one of them" {
    run -0 bfdprof program hpm_histogram.7.0
    (($(hits '   /.*/libwork.so$') >= 5))
    record SLURM_JOBID=8 HPM_PROFILE_HANDLER=Symbol PROFILE_SHAREDLIB=./libwork.so
    run -0 bfdprof libwork.so hpm_histogram.8.0
    (($(hits 'tag:library') >= 5 && $(hits '   solver::relax<int>$') >= 5))
}

@test "an executable that is not position-independent works too" {
    c++ -O2 -g -fno-pie -no-pie program.cpp -o program -L. -lwork -Wl,-rpath,"$PWD"
    record SLURM_JOBID=8
    for samples in memtrace.8.data hpm_histogram.8.0 vmon.out.8.0; do
        run -0 bfdprof program $samples
        (($(hits 'tag:caller') >= 5))
    done
}

@test "a function from a header stays in it, even as its unit's first code" {
    mkdir include
    printf '%s\n' 'static __attribute__((noinline)) void spin(void) {' \
        '    for (volatile int i = 0; i < 1000000; i = i + 1) {} /* tag:header */' '}' >include/spin.h
    printf '%s\n' '#include "spin.h"' '#include <time.h>' \
        'int main(void) { while (clock() < CLOCKS_PER_SEC / 5) spin(); }' >main.c
    for version in 4 5; do
        $CC -O1 -gdwarf-$version -Iinclude main.c -o program
        record SLURM_JOBID=$version
        run -0 bfdprof program memtrace.$version.data
        (($(hits "   $PWD/include/spin.h$") >= 5 && $(hits 'tag:header') >= 5))
    done
}

@test "without debug information there are functions, and a remedy" {
    strip -g program
    run -0 --separate-stderr bfdprof program .
    (($(hits '   solver::relax<int>$') >= 5 && $(hits 'tag:caller') == 0))
    [[ $stderr == *'program has no debug information'*'-g'* ]]
    strip program
    run -0 --separate-stderr annotate_objdump program hpm_histogram.7.0
    (($(hits '^ *[0-9]+\|[0-9a-f]{16} ') == $(total)))
}

@test "a separate debug file is found by its link, and by build id" {
    objcopy --only-keep-debug --compress-debug-sections program program.debug
    objcopy --strip-all --add-gnu-debuglink=program.debug program
    id=$(readelf -n libwork.so | awk '/Build ID/ { print $3 }')
    mkdir -p "debug/.build-id/${id:0:2}"
    objcopy --only-keep-debug libwork.so "debug/.build-id/${id:0:2}/${id:2}.debug"
    strip libwork.so
    run -0 bfdprof --search-path debug program .
    (($(hits 'tag:caller') >= 5 && $(hits 'tag:library') >= 5))
}

@test "a debug file of another build is not used" {
    c++ -O2 -g -DOTHER program.cpp -o program.debug -L. -lwork
    objcopy --strip-debug --add-gnu-debuglink=program.debug program
    run -0 --separate-stderr bfdprof program .
    [[ $stderr == *'program has no debug information'* ]]
}

@test "sources and binaries that have moved are found through the search path" {
    mkdir 'my sources' binaries
    mv program.cpp 'my sources'
    mv libwork.so binaries
    mv program renamed
    run -0 --separate-stderr bfdprof renamed .
    [[ $stderr == *'libwork.so was not found'*--search-path* ]]
    [[ $stderr == *'program.cpp was not found'* ]]
    (($(hits '\|\(line 11\)') >= 5))
    run -0 bfdprof --search-path 'my sources' --search-path nowhere:binaries renamed .
    (($(hits 'tag:caller') >= 5 && $(hits 'tag:library') >= 5))
}

@test "a source saved with CRLF gives the same listing" {
    run -0 bfdprof program .
    expected=$output
    sed -i 's/$/\r/' program.cpp
    touch -r program program.cpp
    run -0 bfdprof program .
    [[ $output == "$expected" ]]
}

@test "a source that was edited after the build earns a remark" {
    touch -d 'next hour' program.cpp
    run -0 --separate-stderr bfdprof program .
    [[ $stderr == *'program.cpp is newer than the binary'* ]]
}

@test "a rebuilt binary is noticed by its build id, and the old one can be supplied" {
    mkdir old
    mv program libwork.so old
    compile -DOTHER -Wl,--build-id=md5
    for samples in memtrace.7.data hpm_histogram.7.0 vmon.out.7.0; do
        run -1 bfdprof program $samples
        [[ $output == *'program was rebuilt since the run'* ]]
    done
    run -0 --separate-stderr bfdprof old/program .
    [[ $stderr == *'libwork.so was rebuilt'* ]]
    (($(hits 'tag:library') == 0 && $(hits '   \(libwork.so\)$') >= 5))
    run -0 bfdprof --search-path old program .
    (($(hits 'tag:caller') >= 5 && $(hits 'tag:library') >= 5))
}

@test "samples of another executable are refused, even with no data file beside them" {
    run -1 bfdprof "$BUILD/bin/memtrace" memtrace.7.data
    [[ $output == *'is from another executable'*/job/program* ]]
    rm memtrace.7.data
    for samples in hpm_histogram.7.0 vmon.out.7.0; do
        run -1 annotate_objdump "$BUILD/bin/memtrace" $samples
        [[ $output == *'is from another executable'* ]]
        run -0 bfdprof program $samples
    done
}

@test "bad files and bad arguments give a message that names the cause" {
    for samples in memtrace.7.data hpm_histogram.7.0 vmon.out.7.0; do
        head -c -1 $samples >short
        run -1 bfdprof program short
        [[ $output == 'bfdprof: short is truncated' ]]
    done
    run -1 bfdprof vmon.out.7.0 program
    [[ $output == *'give the executable first'* ]]
    run -1 bfdprof program missing
    [[ $output == *'missing: No such file'* ]]
    run -1 bfdprof missing vmon.out.7.0
    [[ $output == *'missing was not found'* ]]
    run -2 bfdprof program
    run -2 bfdprof -d 2 program .
    run -0 annotate_objdump -h
    [[ $output == Usage:* ]]
}
