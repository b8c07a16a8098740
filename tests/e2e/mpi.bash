# Shared by the tests of the MPI layer.
load common

# The calls and bytes in this folder's report are exactly those in expected.RANK (mpi/expect.h).
# MPI_Wtick is left out: in some Fortran bindings it is a C function, and in others it is not.
matches_expectations() {
    awk '{ key = $1 " " $2; calls[key] += $3; bytes[key] += $4 }
         END { for (key in calls) printf "%s %.0f %.0f\n", key, calls[key], bytes[key] }' expected.* |
        sort >wanted
    memtrace report --json . |
        jq -r '.ranks[] | .rank as $rank | .mpi | del(.MPI_Wtick) | to_entries[] |
               "\($rank) \(.key) \(.value.calls) \(.value.bytes)"' | sort >found
    [[ -s wanted ]] && diff wanted found
}

# row FILE ROUTINE: the calls and mean bytes in the file's first row for the routine.
row() {
    awk -v routine="$2" '$1 == routine { print $2, $3; exit }' "$1"
}

# enter NAME: moves to a new, empty folder, for a further run in one test.
enter() {
    mkdir "$BATS_TEST_TMPDIR/$1" && cd "$BATS_TEST_TMPDIR/$1" || return
}

# scene RANKS [VARIABLE=VALUE...] NAME: a scene of mpi/scenes.c under libmpitrace.so, as job 7.
scene() {
    local program
    program=$(build mpi/scenes.c -ldl) || return
    launch "$1" LD_PRELOAD="$BUILD/lib/${LIBRARY:-libmpitrace.so}" SLURM_JOBID=7 "${@:2:$#-2}" \
        "$program" "${!#}"
}

# line_of TAG: the number of the line of mpi/scenes.c that has this comment.
line_of() {
    grep -n "/\* $1 \*/" "$SRCDIR/tests/programs/mpi/scenes.c" | cut -d : -f 1
}

# without_measurements FILE: mpi_profile with all that differs between two runs masked.
without_measurements() {
    sed -E -e '/^MPI task .* had the/d' -e 's/[0-9]+\.[0-9]{3}\b/#.###/g' \
        -e 's/^  Rank [0-9]+ (.*:) [0-9.]+/  Rank R \1 X/' -e 's/for task [0-9]+/for task R/' \
        -e '/^taskid/,$ { s/ +host/ host/; s/^( +[0-9]+) +[^ ]+ /\1 HOST /; T; :a
                          s/(HOST #*)[^#]/\1#/; ta }' "$1"
}
