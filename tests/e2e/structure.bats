#!/usr/bin/env bats
# The checks behind `make lint` find faults that are planted for them.
load common

# layers_of FILE CODE [FILE CODE]...: runs the layer check on a tree of just those files, compiled.
layers_of() {
    local source
    rm -rf tree obj
    while (($#)); do
        mkdir -p obj "tree/${1%/*}"
        printf '%b\n' "$2" >"tree/$1"
        shift 2
    done
    while read -r source; do
        $CC -w -Itree/src -MMD -c "$source" -o "obj/${source//\//_}.o" 2>/dev/null || true
    done < <(find tree -name '*.c')
    "$SRCDIR/tests/lint/layers" tree obj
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

@test "a layer may include and call lower layers only" {
    run -0 layers_of src/runtime/a.c '#include "profile/b.h"' src/profile/b.h ''
    run -1 layers_of src/runtime/deep/a.h '#include "sampling/b.h"' src/sampling/b.h ''
    [[ $output == 'src/runtime/deep/a includes sampling/b.h, but'* ]]
    run -1 layers_of src/base/a.c '#include "../runtime/b.h"' src/runtime/b.h ''
    run -1 layers_of src/base/a.c 'void mt_b(void); void a(void) { mt_b(); }' \
        src/runtime/b.c 'void mt_b(void) {}'
    [[ $output == 'src/base/a uses mt_b, but'* ]]
    run -1 layers_of src/extra/a.c ''
}

@test "no two files may need each other, however far apart" {
    run -0 layers_of src/base/a.c '#include "base/a.h"' src/base/a.h ''
    run -1 layers_of src/base/a.c '#include "base/b.h"\nvoid mt_a(void) {}' src/base/b.h '' \
        src/base/b.c '#include "base/c.h"' src/base/c.h '' \
        src/base/c.c 'void mt_a(void); void c(void) { mt_a(); }'
    [[ $output == 'a cycle: '*'src/base/c uses mt_a' ]]
}

@test "mpi.h, libbfd and what depends on the CPU stay where they belong" {
    run -0 layers_of bfdprof/a.h '#include <bfd.h>' src/arch/b.h '#ifdef __x86_64__'
    run -1 layers_of src/tools/a.h '#include <bfd.h>'
    run -1 layers_of src/runtime/a.h '#include <elfutils/libdw.h>'
    run -1 layers_of src/sampling/a.h '#include <mpi.h>'
    run -1 layers_of src/model/a.h '#ifdef __x86_64__'
}

@test "a type's tag has one meaning" {
    run -1 layers_of src/base/a.h 'struct mt_x {' src/tools/b.h 'enum mt_x {'
    [[ $output == 'mt_x is defined more than once'* ]]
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

@test "a skipped test fails unless its reason is on the list" {
    echo '@test "planted" { skip "no reason"; }' >planted.bats
    printf '# why\n\nanother reason\n' >allowed
    run_planted() { env -i PATH="$PATH" "$@" "$SRCDIR/tests/run" planted.bats; }
    PATH=${PATH//"$BATS_LIBEXEC:"/}
    run -0 run_planted
    run -1 run_planted ALLOWED_SKIPS=allowed
    [[ $output == *'may not be skipped: ok 1 planted'*'0 passed, 1 failed' ]]
    echo 'no reason' >>allowed
    run -0 run_planted ALLOWED_SKIPS=allowed
    [[ $output == *'0 passed, 0 failed, 1 skipped' ]]
}
