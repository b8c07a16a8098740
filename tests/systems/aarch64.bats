#!/usr/bin/env bats
# The AArch64 build in $ARM, under QEMU's user mode and with Debian's MPICH. The emulator has no perf
# events, so ticks come from POSIX timers. programs/systems/emulator_gaps.c fills three other gaps.
load "$SRCDIR/tests/e2e/common"

LIBRARIES=$ARM/root/usr/lib/aarch64-linux-gnu
GAPS=$BATS_FILE_TMPDIR/gaps.so JOB=$BATS_FILE_TMPDIR/portable_job

# With pointer authentication, as distributions now build.
cross_compile() {
    aarch64-linux-gnu-gcc --sysroot="$ARM/root" -O2 -g -mbranch-protection=standard -D_GNU_SOURCE "$@"
}

setup_file() {
    cross_compile -shared -fPIC "$SRCDIR/tests/programs/systems/emulator_gaps.c" -o "$GAPS"
    cross_compile -I"$ARM/root/usr/include/aarch64-linux-gnu/mpich" \
        "$SRCDIR/tests/programs/systems/portable_job.c" "$LIBRARIES/libmpich.so.12" \
        -Wl,--allow-shlib-undefined -o "$JOB" 2>/dev/null
}

EMULATOR=(qemu-aarch64 -cpu "max,pauth-impdef=on" -L "$ARM/root" -E "LD_LIBRARY_PATH=$LIBRARIES")
PROFILED=("${EMULATOR[@]}" -E "LD_PRELOAD=$GAPS:$ARM/build/lib/libmemtrace.so")
export UCX_TLS=posix,self UCX_MEM_EVENTS=no UCX_LOG_LEVEL=error

@test "unit tests" {
    local name
    while read -r name; do
        [[ $name == '#'* ]] || "${EMULATOR[@]}" -E "LD_PRELOAD=$GAPS" "$ARM/build/obj/tests/unit/$name"
    done <"$SRCDIR/tests/systems/aarch64-unit-tests"
}

@test "two ranks have their MPI calls, samples and call paths, and both CPUs report them alike" {
    run -0 timeout 300 mpirun.mpich -np 2 "${PROFILED[@]}" -E PROFILE_BY_CALL_STACK=yes "$JOB" </dev/null
    [[ $output == *done*done* ]]
    report_holds '.complete and .job.size == 2 and
        all(.ranks[].mpi; .MPI_Allreduce.calls == 20 and .MPI_Allreduce.bytes == 20 * 8000 and
                          .MPI_Sendrecv.calls == 20)'
    memtrace export --folded . -o paths
    grep -E 'main;solve;step;(compute_ms;)?compute' paths
    "${EMULATOR[@]}" "$ARM/build/bin/memtrace" report --json . >emulated.json
    local essence='[.job, .mpi_routines, .mpi_sites, [.lines[] | {file, line, function}]]'
    diff <(jq "$essence" report.json) <(jq "$essence" emulated.json)
}

@test "a fatal signal saves the part, and still kills" {
    run -143 timeout 300 "${PROFILED[@]}" "$JOB" killed </dev/null
    report_holds '.ranks[0].ending == "signal" and .ranks[0].mpi.MPI_Allreduce.calls == 20'
}

@test "a data file from x86-64 opens on AArch64" {
    profile 1 "$(build systems/portable_job.c -D_GNU_SOURCE)"
    local essence='[.job, .mpi_routines, .memory.accesses]'
    diff <(memtrace report --json . | jq "$essence") \
        <("${EMULATOR[@]}" "$ARM/build/bin/memtrace" report --json . | jq "$essence")
}
