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

@test "without debug information there are functions, and a warning" {
    strip --strip-debug hot
    report_holds 'any(.functions[]; .name == "plain") and all(.lines[]; .name != "plain")'
    report_holds 'any(.warnings[]; test("hot has no debug information"))'
}

@test "several binaries without debug information share one warning" {
    cp libhot.so whole.so
    strip --strip-debug hot libhot.so
    memtrace report --json >report.json
    mv whole.so libhot.so
    jq -e '[.warnings[] | select(test("debug"))] | length == 1 and
           (.[0] | test("^(hot and libhot.so|libhot.so and hot) have no debug"))' report.json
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

@test "the Callgrind export defines each number once, and keeps functions of one name apart" {
    mkdir twins && cd twins
    # Two libraries, each with a function `work` that calls into the C library.
    echo '#include <time.h>
          __attribute__((noinline)) static void work(clock_t until) {
              while (clock() < until) for (volatile int i = 0; i < 99999; i = i + 1) {} }
          int ENTRY(int tenths) { work(tenths * CLOCKS_PER_SEC / 10); return 0; }' >twin.c
    $CC -O1 -g -shared -fPIC -DENTRY=one twin.c -o libone.so
    $CC -O1 -g -shared -fPIC -DENTRY=two twin.c -o libtwo.so
    echo 'int one(int), two(int); int main(void) { one(1); return two(2); }' >main.c
    $CC main.c -L. -lone -ltwo -Wl,-rpath,"$PWD" -o app
    MEMTRACE_SOURCE=none memtrace run ./app
    memtrace export --callgrind -o out
    [[ $(grep -E '^c?fn=\([0-9]+\) work$' out | cut -d = -f 2 | sort -u | wc -l) == 2 ]]
    awk -F '[=)]' '/^(c?ob|c?fn|c?f[il])=/ {
        id = ($1 ~ /ob/ ? "ob" : $1 ~ /fn/ ? "fn" : "fl") $2
        if ((id in known) == ($3 != "")) exit 1
        known[id] = 1
        if ($1 ~ /ob/) binary = $2
        if ($1 ~ /fn/ && id in home && home[id] != binary) exit 1
        if ($1 ~ /fn/) home[id] = binary
    }' out
}
