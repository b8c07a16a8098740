#!/usr/bin/env bats
# How calls reach the library, and what they reach after it: other tools, stubs, unknown MPIs,
# plugins and each way of linking. other_mpi.c stands in for an MPI that we do not know.
load mpi

ENTRIES=$SRCDIR/tests/programs/mpi/entries
PRELOAD=$BUILD/lib/libmemtrace.so
LINKING=(-L"$BUILD/lib" "-Wl,-rpath,$BUILD/lib")

# counted RANKS: this folder's report, which is then removed, has exactly the calls of work.c.
counted() {
    report_holds ".complete and (.ranks | length == $1) and all(.ranks[].mpi;
        map_values([.calls, .bytes]) == {MPI_Barrier: [5, 0], MPI_Bcast: [1, 12], MPI_Comm_rank: [1, 0]})" &&
        rm memtrace.*
}

# other_library [FLAG...]: builds other_mpi.c as ./libother.so.
other_library() {
    $CC -shared -fPIC "$@" "$ENTRIES/other_mpi.c" -o libother.so
}

@test "the library needs no MPI, and its constants are those of this MPI's header" {
    run -0 ldd "$PRELOAD"
    [[ $output != *libmpi* ]]
    run -0 "$(build mpi/entries/constants.c -ldl)"
    [[ $output == *'same MPI_COMM_WORLD'* && $output != *WRONG* ]]
}

@test "another tool and memtrace both see each call, wherever the tool is" {
    program=$(build mpi/entries/work.c)
    tool=$(build mpi/entries/tool.c -shared -fPIC -Wl,-z,now,-z,relro)
    looking_up=$(build mpi/entries/tool.c -shared -fPIC -DBY_LOOKUP -ldl)
    for order in "$tool:$PRELOAD" "$PRELOAD:$tool" "$looking_up:$PRELOAD" "$PRELOAD:$looking_up"; do
        [[ $(launch 1 LD_PRELOAD="$order" "$program") == 'the tool saw 5' ]]
        counted 1
    done
    [[ $(profile 1 "$(build mpi/entries/work.c "$ENTRIES/tool.c")") == 'the tool saw 5' ]]
    counted 1
}

@test "linked in any order or statically, with a linker that drops libraries, it counts once" {
    launch 1 "$(build_linked mpi/entries/work.c -Wl,--as-needed)"
    counted 1
    launch 1 LD_PRELOAD="$BUILD/lib/libmpitrace.so" "$(build_linked mpi/entries/work.c -Wl,--as-needed)"
    counted 1
    mpi=$(ldd "$(build mpi/entries/work.c)" | awk '/libmpi/ { print $3; exit }')
    launch 1 "$(build_linked mpi/entries/work.c -Wl,--no-as-needed "$mpi")"
    counted 1
    read -ra needed < <(sed -n 's/^Libs.private: //p' "$BUILD/lib/pkgconfig/memtrace.pc")
    program=$(build mpi/entries/work.c -Wl,--as-needed "$ENTRIES/tool.c" "$BUILD/lib/libmemtrace.a" \
        -Wl,-u,HPM_Start "$BUILD/lib/libmemtrace.a" "${needed[@]}")
    [[ $(launch 1 "$program") == 'the tool saw 5' ]]
    counted 1
}

@test "a linked C program keeps its Fortran part's MPI_IN_PLACE when the bindings are dropped" {
    needs FORTRAN
    [[ ${FORTRAN_BINDINGS-all} ]] || skip 'this MPI has no Fortran bindings'
    $MPICC -c -DSTART=start "$ENTRIES/work.c"
    ${MPIFC:?} -w -Wl,--as-needed work.o "$ENTRIES/mixed.f90" "${LINKING[@]}" -lmemtrace -o mixed
    [[ $(launch 2 ./mixed | xargs) == 'total 2 total 2' ]]
    report_holds 'all(.ranks[].mpi; .MPI_Allreduce.bytes == 4 and .MPI_Barrier.calls == 5)'
}

@test "MPI is found in a private plugin, and another plugin keeps its stubs" {
    other_library -DSTUBS
    $CC -shared -fPIC -DUSER -DPLUGIN "$ENTRIES/other_mpi.c" "$PWD/libother.so" -o serial.so
    $CC "$ENTRIES/host.c" -ldl -o host
    parallel=$(build mpi/entries/work.c -shared -fPIC -DPLUGIN)
    [[ $(profile 1 ./host "$parallel" ./serial.so) == 'got 105 and 2.5' ]]
    counted 1
    # Here the stubs are part of the plugin, as in a serial build of LAMMPS.
    $CC -c -fPIC -DSTUBS "$ENTRIES/other_mpi.c" -o stubs.o
    $CC -shared -fPIC -DUSER -DPLUGIN "$ENTRIES/other_mpi.c" stubs.o -o whole.so
    [[ $(profile 1 ./host ./serial.so "$parallel" ./whole.so | xargs) == 'got 105 and 2.5 got 105 and 2.5' ]]
    counted 1
}

@test "calls through a handle from dlopen are counted" {
    $CC "$ENTRIES/by_handle.c" -ldl -o by_handle
    profile 2 ./by_handle "$(build mpi/entries/work.c -shared -fPIC -DPLUGIN)"
    report_holds '.complete and [.ranks[].mpi.MPI_Initialized.calls] == [7, 7]'
}

@test "weak references and dlsym find only the routines that the program's MPI has" {
    $CC "$ENTRIES/probing.c" -ldl -o without_mpi
    $CC "$ENTRIES/host.c" -ldl -o host
    with_mpi=$(build mpi/entries/probing.c -ldl -Wl,--no-as-needed)
    plugin=$(build mpi/entries/probing.c -ldl -shared -fPIC -DPLUGIN -Wl,--no-as-needed)
    for command in ./without_mpi "$with_mpi" "./host $plugin"; do
        diff <($command) <(LD_PRELOAD=$PRELOAD $command)
    done
    [[ $(./host "$plugin") == *'MPI_Init: 1, error 0'*'work: 1, error 0'*'next: 0' ]]
}

@test "an unknown MPI runs unchanged, one line says so, and the ranks' profiles are one job" {
    other_library
    $CC -g -DUSER "$ENTRIES/other_mpi.c" "$PWD/libother.so" -o program
    run -0 --separate-stderr profile 2 ./program
    [[ $(xargs <<<"$output") == 'got 105 and 2.5 got 105 and 2.5' ]]
    # shellcheck disable=SC2154
    [[ ${#stderr_lines[@]} == 1 && $stderr == *'libother.so is not an MPI that memtrace knows'* ]]
    report_holds '.complete and (.ranks | length == 2) and .mpi_routines == [] and
        any(.functions[]; .name == "compute") and any(.notes[]; .text | contains("libother.so"))'
}

@test "stubs in front of a real MPI get their own calls" {
    other_library -DSTUBS
    program=$(build mpi/entries/other_mpi.c -DUSER -Wl,--no-as-needed "$PWD/libother.so")
    [[ $(memtrace run "$program") == 'got 105 and 2.5' ]]
    report_holds '.complete and any(.functions[]; .name == "compute")'
}

@test "a program that starts MPI behind our back is told so" {
    run -0 launch 1 memtrace run "$(build mpi/entries/work.c -DSTART=PMPI_Init)"
    [[ $output == *'started MPI without passing through memtrace'* ]]
    report_holds 'any(.notes[]; .text | contains("MPI calls are missing")) and
        (.warnings[0] | contains("MPI calls are missing"))'
}

@test "a program that uses only MPI sessions is one job" {
    if ! program=$(build mpi/entries/sessions.c 2>/dev/null); then
        export MPICC=mpicc.mpich MPIRUN=mpirun.mpich # Open MPI 4 has no sessions
        program=$(build mpi/entries/sessions.c)
    fi
    profile 2 "$program"
    [[ $(echo memtrace.*) == memtrace.+([0-9]).data ]]
    report_holds '.complete and [.ranks[].mpi.MPI_Barrier.calls] == [2, 2] and
        .mpi_peers == [{rank: 0, peer: 1, messages: 2, bytes: 16}]'
    enter apart
    profile 2 "$program" apart
    report_holds '.complete and [.ranks[].mpi.MPI_Barrier.calls] == [1, 1]'
}
