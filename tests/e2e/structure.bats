#!/usr/bin/env bats
# The checks behind `make lint` find faults that are planted for them.
load common

# layers_with FILE HEADER: runs tests/layers on a tree in which only that file includes anything.
layers_with() {
    rm -rf tree
    mkdir -p tree/src/base "tree/${1%/*}"
    echo "#include $2" >"tree/$1"
    "$SRCDIR/tests/lint/layers" tree
}

# safety_with FILE CODE: runs tests/signal_safety on a small library whose one source ends in CODE.
safety_with() {
    [[ $(uname -m) == x86_64 ]] || skip "it reads x86-64 code"
    mkdir -p "${1%/*}"
    cat >"$1" <<END
#include "runtime/session/module.h"
#include <stdlib.h>
void *volatile kept;
__attribute__((noinline)) static void allocate(void) { kept = malloc(1); }
void mt_signals_front(void) { MT_NOTIFY(code_changed, ()); }
MT_MODULE(empty) = {0};
$2
END
    $CC -O2 -g -shared -fPIC -fvisibility=hidden -D_GNU_SOURCE -I"$SRCDIR/src" \
        -I"$SRCDIR/src/include" "$1" -o planted.so
    run "$SRCDIR/tests/lint/signal_safety" planted.so
}

@test "a layer may include earlier layers only" {
    run -0 layers_with src/core/a.c '"profile/profile.h"'
    run -0 layers_with ctx/a.c '<mpi.h>'
    run -1 layers_with src/core/deep/a.h '"sampling/timer/timer.h"'
    [[ $output == *src/core/deep/a.h:1:* ]]
    run -1 layers_with src/base/a.c '"../core/thread.h"'
    run -1 layers_with src/mpi/a.c '"hpmprof/papi.h"'
    run -1 layers_with src/extra/a.c '<stdio.h>'
}

@test "mpi.h and libbfd stay where they belong" {
    run -0 layers_with bfdprof/a.c '<bfd.h>'
    run -1 layers_with src/mpi/a.c '<bfd.h>'
    run -1 layers_with hpmprof/a.c '"bfdprof/symbols/image.h"'
    run -1 layers_with src/sources/a.c '<mpi.h>'
    run -1 layers_with bfdprof/a.c '"mpi/tally/call.h"'
}

@test "an ordinary hook may allocate" {
    safety_with src/sampling/a.c 'MT_MODULE(a) = {.start = allocate};'
    ((status == 0))
}

@test "a signal-safe hook may not, by a call or through a table" {
    for call in 'allocate()' 'table[(size_t)kept]()'; do
        safety_with src/runtime/a.c "void (*table[])(void) = {NULL, allocate};
            static void hook(void) { $call; }
            MT_MODULE(a) = {.code_changed = hook};"
        ((status == 1))
        [[ $output == *"malloc: not signal-safe"*"hook (a.c) > "*"allocate (a.c)"* ]]
    done
}

@test "nor may a callback of a sample source" {
    safety_with src/sampling/a.c 'void start(void) { kept = allocate; }'
    ((status == 1))
    [[ $output == "malloc: not signal-safe"* ]]
}
