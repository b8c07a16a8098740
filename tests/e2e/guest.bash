# For the tests that compare a program under memtrace with its native run.
load "$SRCDIR/tests/e2e/common"

# shellcheck disable=SC2034
TURNED_UP=MEMTRACE_OVERHEAD=1000 EXACT=MEMTRACE_PERIOD=0

# build_guest SOURCE [FLAG...]: a program of tests/programs/guest.
build_guest() {
    build "guest/$1" -D_GNU_SOURCE -Wl,--as-needed "${@:2}"
}

# alone [VARIABLE=VALUE...] PROGRAM [ARGUMENT...]: runs it without a launcher or bats' descriptors.
alone() {
    timeout -k 5 120 env "$@" </dev/null 3>&- 4>&-
}

# in_folder NAME: goes to a new, empty folder of this test.
in_folder() {
    echo "-- $1"
    mkdir "$BATS_TEST_TMPDIR/$1" && cd "$BATS_TEST_TMPDIR/$1" || return
}

# windows_ran: every rank of this folder's job recorded accesses.
windows_ran() {
    report_holds '.complete and (.sampling | length) == .job.size and
        all(.sampling[]; .source == "soft" and .traced > 0) and any(.sampling[]; .windows > 0)'
}

# noted TEXT: the report has a note with that text in it.
noted() {
    report_holds "any(.notes[]; .text | contains(\"$1\"))"
}

# singleton [VARIABLE=VALUE...] PROGRAM [ARGUMENT...]: an MPI job of one rank, with its own status.
singleton() {
    alone OMPI_MCA_ess_singleton_isolated=1 "$@"
}

# shellcheck disable=SC2034
PRELOAD=LD_PRELOAD=$BUILD/lib/libmemtrace.so
