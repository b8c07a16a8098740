#!/usr/bin/env bats
# The memtrace program's habits, `memtrace run`, and what it does with bad input.
load common

PATH=$BUILD/obj/tests/programs/reports:$PATH # for made_up_job

# fails STATUS TEXT ARGUMENT...: memtrace exits with STATUS, and says TEXT on standard error only.
fails() {
    run --separate-stderr "-$1" memtrace "${@:3}"
    # shellcheck disable=SC2154 # run sets it
    [[ -z $output && $stderr == *"$2"* ]]
}

@test "every command has help with examples, and a manual page without warnings" {
    [[ $(memtrace --version) == "memtrace "[0-9]* ]]
    for command in $(memtrace --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
        memtrace "$command" --help | grep '^Example'
        grep '^\.SH EXAMPLE' "$BUILD/share/man/man1/memtrace-$command.1"
    done
    command -v groff || skip "groff is not installed"
    [[ -z $(groff -k -man -ww -z "$BUILD"/share/man/man1/*.1 2>&1) ]]
}

@test "a mistake on the command line gives status 2, and a suggestion" {
    fails 2 "did you mean 'report'" reprot
    fails 2 "did you mean --json" report --jsno
    fails 2 "--top takes a whole number" report --top many
    fails 2 "give two runs" diff .
    fails 2 "give a format" export .
    fails 2 "--overhead takes" run --overhead lots true
    fails 2 "put the launcher first" run mpirun -np 2 true
}

@test "missing, foreign, truncated and damaged input gives status 1 and its cause" {
    fails 1 "holds no memtrace" report
    fails 1 "No such file" report absent
    seq 1000 >numbers
    fails 1 "numbers is not a memtrace" report numbers
    made_up_job
    printf x | dd of=memtrace.4711.data bs=1 seek=2000 conv=notrunc status=none
    fails 1 "is damaged" report --json
    truncate -s 1000 memtrace.4711.data
    fails 1 "is truncated" export --csv
}

@test "output that cannot be written gives status 1, and a run's file is never overwritten" {
    made_up_job
    fails 1 "cannot write absent/page.html" report --html absent/page.html
    fails 1 "cannot write" export --folded -o /dev/full
    fails 2 "a run's own file" report --html memtrace.4711.data
    report_holds .complete
}

@test "of several jobs in a folder the newest is taken, and that is said" {
    memtrace run true first
    memtrace run true second
    run -0 memtrace report
    [[ $output == *"holds 2 jobs"*"true second"* ]]
}

@test "colour appears only on a terminal" {
    made_up_job
    [[ $(memtrace report) != *$'\e'* ]]
    [[ $(TERM=xterm NO_COLOR='' script -qc 'memtrace report' /dev/null) == *$'\e[1m'* ]]
    [[ $(TERM=xterm NO_COLOR=1 script -qc 'memtrace report' /dev/null) != *$'\e'* ]]
}

@test "run keeps the program's arguments and status, and makes the output folder" {
    run -3 memtrace run -o 'a b/c' -- bash -c "echo \$1; exit 3" - --help
    [[ $output == --help ]]
    ls 'a b/c'/memtrace.*.data 'a b/c'/reuse_profile.*
    fails 127 "cannot run absent" run absent
}

@test "run's options become settings, with Mitos' meanings under ldlat" {
    memtrace run -p 5000 -e NONE env | grep -x MEMTRACE_PERIOD=5000
    memtrace run -p 5000 -e ldlat env | grep -x MEMTRACE_LATENCY_PERIOD=5000
}

@test "a misspelt setting or a bad value gives one warning each" {
    run -0 env MEMTRACE_OVERHED=5 MEMTRACE_SHARING=perhaps memtrace run true
    [[ ${#lines[@]} == 2 && $output == *MEMTRACE_OVERHEAD* && $output == *perhaps* ]]
}

@test "the page of settings is current; make docs rewrites it" {
    diff "$SRCDIR/docs/user/settings.md" <(memtrace settings --markdown)
}
