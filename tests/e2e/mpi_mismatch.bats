#!/usr/bin/env bats
# The library in a program of the other of Debian's two MPIs.
load common

# Sets `other` to the name that Debian gives the commands of the MPI that we were not built for.
find_other_mpi() {
    other=openmpi
    if "$MPIRUN" --version | grep -q 'Open MPI\|OpenRTE'; then
        other=mpich
    fi
    command -v mpicc.$other || skip "mpicc.$other is not installed"
}

@test "preloaded into a program of another MPI, the library says so and the job runs on" {
    find_other_mpi
    mpicc.$other -I"$BUILD/include" "$SRCDIR/tests/programs/mpi/scenes.c" -ldl -o foreign
    MPIRUN=mpirun.$other run -0 --separate-stderr profile 2 ./foreign ring
    # shellcheck disable=SC2154
    [[ $output == 'done' && $stderr == *'was built for '*', but the program uses '*'runs without a profile'* ]]
    run -0 mpirun.$other -np 1 memtrace run ./foreign ring
    [[ $output == *'runs without a profile'*'done' ]]
}

@test "linked into a program of another MPI, it ends the program with a message" {
    find_other_mpi
    for libraries in --as-needed --no-as-needed; do
        mpicc.$other -I"$BUILD/include" -Wl,$libraries "$SRCDIR/tests/programs/mpi/scenes.c" -ldl -o foreign \
            -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lmemtrace
        run -1 timeout 60 ./foreign ring
        [[ $output == *'was built for '*', but the program uses '*'MPICC.'* ]]
    done
}
