#!/usr/bin/env bats
# Awkward but valid MPI jobs print the same under memtrace, with sampling turned up and in the exact
# mode.
load guest

unchanged() {
    needs ZYDIS
    local program native setting
    program=$(build_guest "jobs/$1" "${@:2}")
    native=$(launch 2 "$program")
    [[ $native == ok\ * ]]
    for setting in "$TURNED_UP" "$EXACT"; do
        in_folder "$setting"
        profile 2 "$setting" "$program" >output
        [[ $(<output) == "$native" ]]
        windows_ran
    done
}

@test "threads that churn the allocator" {
    unchanged allocator_churn.c -fno-builtin
}

@test "blocking calls are never interrupted" {
    unchanged blocking_calls.c
}

@test "coroutines on full stacks, and longjmp" {
    unchanged coroutines_and_longjmp.c -Wl,-z,now
}

@test "C++ exceptions" {
    unchanged cxx_exceptions.cpp -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX
}

@test "Fortran with mpi_f08" {
    needs FORTRAN
    unchanged fortran_mpi_f08.f90
}

@test "Fortran with the mpi module" {
    needs FORTRAN
    unchanged fortran_use_mpi.f90
}

@test "gathers, masked accesses and string instructions" {
    grep -qw avx2 /proc/cpuinfo || skip "this CPU has no AVX2"
    unchanged gathers_and_string_ops.c -mavx2
}

@test "code that is rewritten in place" {
    unchanged generated_code.c
}

@test "faults that a handler repairs" {
    unchanged guard_page_fixup.c
}

@test "flags, the red zone, x87 and errno" {
    unchanged live_register_state.c -frounding-math -lm
}

@test "callbacks in MPI_Finalize, another folder and a decimal comma" {
    unchanged mpi_finalize_callbacks.c
    grep -qE '[0-9]\.[0-9]{3}' mpi_profile.*.0
    run ! grep -E '[0-9],[0-9]+( |%|$)' mpi_profile.*
}

@test "junk in the arguments that MPI ignores" {
    unchanged mpi_ignored_arguments.c
}

@test "MPI_THREAD_MULTIPLE" {
    unchanged mpi_thread_multiple.c
}

@test "OpenMP with atomics" {
    unchanged openmp_atomics.c -fopenmp -mcx16
}

@test "the application's own timers and handlers" {
    unchanged own_signal_handlers.c
}
