#!/usr/bin/env bats
# From samples to source lines, in the report and in the exports.
load common

SOURCE=$SRCDIR/tests/programs/reports/hot_lines.c

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    $MPICC -O2 -g -shared -fPIC -DLIBRARY "$SOURCE" -o libhot.so
    $MPICC -O2 -g -pie -fPIE "$SOURCE" -o hot -L. -lhot -Wl,-rpath,"$PWD"
    cp hot original
    MEMTRACE_SOURCE=none memtrace run ./hot
}

setup() {
    cd "$BATS_FILE_TMPDIR" && rm -rf hot hot.debug moved && cp original hot
}

line_of() {
    grep -n "tag:$1 " "$SOURCE" | cut -d : -f 1
}

# has_a_third TAG FUNCTION
has_a_third() {
    report_holds "any(.lines[]; .line == $(line_of "$1") and .name == \"$2\" and
                      (.file | endswith(\"hot_lines.c\")) and (.time_share - 1 / 3 | fabs) < 0.12)"
}

@test "time goes to the lines of a PIE executable, inlined code and a shared library" {
    has_a_third plain plain
    has_a_third inlined inlined
    has_a_third library in_library
    report_holds '[.functions[:3][].name] | sort == ["host", "in_library", "plain"]'
    memtrace report | grep -E "% +hot_lines.c:$(line_of library) in in_library"
}

@test "a separate debug file gives the lines" {
    objcopy --only-keep-debug hot hot.debug
    objcopy --strip-all --add-gnu-debuglink=hot.debug hot
    has_a_third plain plain
}

@test "without debug information there are functions, and a note" {
    strip --strip-debug hot
    report_holds 'any(.functions[]; .name == "plain") and all(.lines[]; .name != "plain")'
    memtrace report | grep 'Note: .*hot'
}

@test "a rebuilt binary gives a warning, its old functions and no lines; --search-path finds the old one" {
    mkdir moved && mv hot moved
    $MPICC -O0 -g "$SOURCE" -o hot -L. -lhot
    run --separate-stderr -0 memtrace report
    # shellcheck disable=SC2154 # run sets it
    [[ $stderr == *"hot was rebuilt"* && $output == *"%  plain"* && $output != *" in plain"* ]]
    memtrace report -I moved | grep "hot_lines.c:$(line_of plain) in plain"
}

@test "folded stacks hold every sample, under inlined frames" {
    memtrace export --folded -o stacks
    grep -E "(^|;)host;inlined;hot_lines.c:$(line_of inlined) [0-9]+$" stacks
    report_holds ".job.samples == $(awk '{ total += $NF } END { print total }' stacks)"
}

@test "callgrind_annotate reads the Callgrind export" {
    command -v callgrind_annotate || skip "valgrind is not installed"
    memtrace export --callgrind -o callgrind.out
    run --separate-stderr -0 callgrind_annotate callgrind.out
    [[ -z $stderr ]]
    grep -E '\([2-4][0-9]\.[0-9]+%\).*tag:library' <<<"$output"
    grep -E '\([2-4][0-9]\.[0-9]+%\).*hot_lines.c:plain' <<<"$output"
}
