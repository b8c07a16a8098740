#!/usr/bin/env bats
# Calls and bytes, through C and each Fortran binding.
load mpi

# check-conda names fewer for an MPI that lacks some.
BINDINGS=${FORTRAN_BINDINGS-MPIF_H USE_MPI USE_MPI_F08}

@test "every function that MPI exports has a wrapper" {
    local compiler=$MPICC source=mpi/threads.c
    if [[ $BINDINGS ]] && grep -q 'define HAVE_FORTRAN 1' "$BUILD/config.h"; then
        compiler=$MPIFC source=mpi/bindings.F90
    fi
    $compiler -w -DMPIF_H -Wl,--no-as-needed "$SRCDIR/tests/programs/$source" -o probe
    functions() {
        xargs nm -D --defined-only | awk '$2 ~ /[TW]/ && tolower($3) ~ /^mpix?_/ { print $3 }' |
            sed 's/@.*//' | sort -u
    }
    # MPI knows its predefined callbacks by their addresses, so those must stay its own.
    # MPICH 4.0 has misnamed its Fortran forms of MPIX_Delete_error_class and the like. Intel's
    # library has the internals of its modules, and MPIX_ routines for which we have no header.
    ldd probe | awk '/=> \// { print $3 }' | functions |
        grep -viE '_fn(_null)?(_c)?(_f|_f08)?_*$|^mpi_delete_error_.*_f08_$' |
        grep -viE '_mp_|[.]_$|^mpix_.*_notify' >theirs
    functions <<<"$BUILD/lib/libmemtrace.so" >ours
    (($(wc -l <theirs) > 400))
    comm -23 theirs ours >unwrapped
    cat unwrapped
    [[ ! -s unwrapped ]]
}

@test "sends and receives count what moved, however they complete" {
    profile 2 "$(build mpi/point_to_point.c)"
    matches_expectations
    # The size distribution goes by what arrived, not by what was posted.
    sed -n '/^MPI_Irecv  *#calls/,/^$/p' mpi_profile.*.0 | awk 'NF == 3 { print $2 }' | xargs >bins
    [[ $(<bins) == '0.0 8.0 16.0 24.0 48.0'* ]]
}

@test "collectives count one rank's block, and read no ignored argument" {
    profile 3 "$(build mpi/collectives.c)"
    matches_expectations
    report_holds '.mpi_peers == [{rank: 2, peer: 1, messages: 1, bytes: 8}]'
}

@test "one-sided calls and files" {
    profile 2 "$(build mpi/windows_and_files.c)"
    matches_expectations
    report_holds '.mpi_peers | sort_by(.rank) == [{rank: 0, peer: 1, messages: 3, bytes: 72},
                                               {rank: 1, peer: 0, messages: 3, bytes: 72}]'
    grep '^total MPI-IO time = ' mpi_profile.*.0
    grep '^  average MPI-IO time = ' mpi_profile.*.0
}

@test "counts are exact under MPI_THREAD_MULTIPLE" {
    profile 1 "$(build mpi/threads.c)"
    matches_expectations
}

@test "each Fortran binding counts every call once" {
    needs FORTRAN
    [[ $BINDINGS ]] || skip 'this MPI has no Fortran bindings'
    for binding in $BINDINGS; do
        enter "$binding"
        profile 2 "$(build mpi/bindings.F90 -w -D"$binding")"
        matches_expectations
        report_holds 'all(.mpi_sites[]; .file | endswith("bindings.F90"))'
    done
}

@test "a linked Fortran program uses our module, even if the linker drops MPI's library" {
    needs FORTRAN
    [[ $BINDINGS == *USE_MPI* ]] || skip "this MPI has no modules for gfortran"
    for binding in USE_MPI USE_MPI_F08; do
        enter "$binding"
        launch 2 "$(build_linked mpi/bindings.F90 -w -D$binding -DANNOTATED -Wl,--as-needed)"
        matches_expectations
        grep -x 'Data for context = padded, call count = 1' mpi_profile.*.0
        grep -x 'Data for context = collectives, call count = 1' mpi_profile.*.0
    done
}

@test "the Fortran module has every function of memtrace.h, and the library defines them" {
    nm -D --defined-only "$BUILD/lib/libmemtrace.so" >symbols
    grep -oP '^void \K(HPM|mpitrace)_\w+' "$BUILD/include/memtrace.h" >functions
    [[ -s functions ]]
    while read -r name; do
        grep -qw "$name" "$BUILD/include/memtrace.f90"
        grep -q " ${name,,}_$" symbols
    done <functions
}
