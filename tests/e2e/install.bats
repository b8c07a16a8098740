#!/usr/bin/env bats
# make install, uninstall and dist. `make distcheck` also builds the tarball, which takes minutes.
load common

setup_file() {
    export PREFIX="$BATS_FILE_TMPDIR/a prefix"
    MAKEFLAGS='' make -sC "$BUILD" install DESTDIR="$BATS_FILE_TMPDIR/stage" prefix="$PREFIX"
    [[ ! -e $PREFIX ]]
    mv "$BATS_FILE_TMPDIR/stage$PREFIX" "$PREFIX"
}

@test "a staged installation profiles a program with its own library" {
    "$PREFIX/bin/memtrace" run cat /proc/self/maps | grep -F "$PREFIX/lib/libmemtrace.so.1"
    "$PREFIX/bin/memtrace" report --html report.html
    ls "$PREFIX"/share/{man/man1/memtrace.1,doc/memtrace/docs/user/tutorial.md}
    readelf -d "$PREFIX/lib/libmpitrace.so" | grep -F 'soname: [libmpitrace.so.1]'
}

@test "pkg-config links a program against it" {
    eval "set -- $(PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig pkg-config --cflags --libs memtrace)"
    $MPICC "$SRCDIR/tests/programs/reports/regions.c" "$@" -o regions
    ldd regions | grep -F "$PREFIX/lib/libmemtrace.so.1"
}

@test "the module file puts it on PATH" {
    command -v modulecmd || skip "environment-modules is not installed"
    eval "$(MODULEPATH=$PREFIX/share/modulefiles modulecmd bash load memtrace)"
    [[ $(command -v memtrace) == "$PREFIX/bin/memtrace" ]]
}

@test "the folders can be chosen one by one" {
    MAKEFLAGS='' make -sC "$BUILD" install DESTDIR="$PWD" prefix=/opt bindir=/tools/bin \
        libdir=/tools/lib includedir=/headers
    grep -x 'libdir=/tools/lib' tools/lib/pkgconfig/memtrace.pc
    grep -x 'prepend-path PATH {/tools/bin}' opt/share/modulefiles/memtrace/*
    ls headers/memtrace.h
    tools/bin/memtrace run cat /proc/self/maps | grep -F "$PWD/tools/lib/libmemtrace.so.1"
}

@test "uninstall removes every file" {
    cp -a "$PREFIX" copy
    MAKEFLAGS='' make -sC "$BUILD" uninstall prefix="$PWD/copy"
    [[ -z $(find copy ! -type d) ]]
}

@test "the tarball holds every file of the repository" {
    git -C "$SRCDIR" ls-files --error-unmatch configure || skip "not a git checkout"
    MAKEFLAGS='' make -sC "$BUILD" dist TARBALL="$PWD/dist.tar.gz"
    tar -tf dist.tar.gz | cut -d / -f 2- | sort >packed
    [[ -z $(git -C "$SRCDIR" ls-files | sort | comm -23 - packed) ]]
}
