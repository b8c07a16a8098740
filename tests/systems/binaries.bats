#!/usr/bin/env bats
# The tarball of binaries, unpacked in a folder of its own. $PORTABLE is where it was built.
load "$SRCDIR/tests/e2e/common"

HERE="$BATS_FILE_TMPDIR/some where"
PATH=$HERE/bin:$PATH

setup_file() {
    mkdir "$HERE"
    tar -xf "$BINARIES" -C "$HERE" --strip-components 1
}

@test "it profiles an MPI job, down to source lines and memory accesses" {
    launch 2 memtrace run --overhead 50 "$(build systems/portable_job.c -D_GNU_SOURCE)"
    report_holds '.complete and .ranks[1].mpi.MPI_Allreduce.calls == 20 and .memory.accesses > 0 and
        (.lines[0].file | endswith("work.h"))'
}

@test "it needs no library from outside but the C library's" {
    ldd "$HERE"/bin/* "$HERE"/lib/*.so | grep -F '=>' | grep -vF "=> $HERE/" >outside
    run ! grep -vE '^\s*lib(c|m|dl|rt|pthread)\.so' outside
}

@test "it runs on glibc 2.28 itself" {
    local old=$PORTABLE/toolchain/x86_64-conda-linux-gnu/sysroot/lib64
    local loader=("$old/ld-linux-x86-64.so.2" --library-path "$old")
    "$PORTABLE/toolchain/bin/x86_64-conda-linux-gnu-gcc" -O2 -g -pthread -D_GNU_SOURCE -Wl,-z,now \
        -fno-builtin "$SRCDIR/tests/programs/guest/cases/signals.c" -o signals
    "${loader[@]}" ./signals >native
    memtrace run --overhead 1000 "${loader[@]}" ./signals | diff native -
    "${loader[@]}" "$HERE/bin/memtrace" report --json . | jq -e '.complete and .sampling[0].traced > 0'
}

@test "its pkg-config file and module file follow it" {
    [[ $(PKG_CONFIG_PATH=$HERE/lib/pkgconfig pkg-config --cflags memtrace) == *some*where* ]]
    MODULEPATH=$HERE/share/modulefiles modulecmd bash show memtrace 2>&1 | grep -F "$HERE/bin"
}
