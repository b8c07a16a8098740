# Shared by the tests of places, debug information and bundles. Each test works on its own copy of
# tests/programs/places.
unset DEBUGINFOD_URLS
# A compiler cache may hand back an object that names another test's folder.
export CCACHE_DISABLE=1

setup() {
    [[ -x $BUILD/bin/memtrace ]] || skip "built without the offline programs"
    cd "$BATS_TEST_TMPDIR" && cp "$SRCDIR"/tests/programs/places/* .
}

# record PROGRAM: its PC samples, in place of any earlier run's.
record() {
    rm -f memtrace.*.data
    MEMTRACE_SOURCE=none timeout 60 memtrace run "$@"
}

# line_of FILE TAG
line_of() {
    grep -nE "tag:$2( |$)" "$SRCDIR/tests/programs/places/$1" | cut -d : -f 1
}

# has_line FILE TAG FUNCTION: the report gives time to that line, under that name.
has_line() {
    report_holds "any(.lines[]; .line == $(line_of "$1" "$2") and .name == \"$3\" and .samples > 0 and
                               (.file | endswith(\"$1\")))"
}

# has_functions NAME...: the report gives time to each.
has_functions() {
    report_holds "$(jq -nc '$ARGS.positional' --args "$@") - [.functions[] | select(.samples > 0).name] == []"
}

# What the report of inlined.cpp has if all of its debug information was read.
knows_inlined_calls() {
    has_line inlined.cpp relax solver::relax
    has_line inlined.cpp accumulate solver::total
    report_holds 'all(.warnings[]; test("debug information|not found|rebuilt") | not)'
}
