#!/usr/bin/env bats
# What programs do with signals, stacks, threads, children, the loader, their code, allocators and
# the CPU. Each program in tests/programs/guest/cases has several cases, and names the one that fails.
load guest

unchanged() {
    needs ZYDIS
    local program setting
    program=$(build_guest "cases/$1" -Wl,-z,now -fno-builtin "${@:2}")
    alone "$program" >native
    grep -q '^ok ' native
    for setting in "$TURNED_UP" "$EXACT"; do
        in_folder "$setting"
        alone "$setting" memtrace run "$program" >output
        diff ../native output
        [[ $(echo memtrace.*) =~ ^memtrace\.[0-9]+\.data$ ]]
        windows_ran
    done
}

@test "signals" {
    unchanged signals.c
}

@test "the application's own SIGURG" {
    unchanged urgent_signal.c
}

@test "signals that arrive while the library holds a lock" {
    unchanged locked.c
}

@test "stacks" {
    unchanged stacks.c -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
}

@test "threads" {
    unchanged threads.c
}

@test "threads, with cleanups that are found by unwinding" {
    unchanged threads.c -fexceptions -fnon-call-exceptions
}

@test "child processes" {
    unchanged children.c -ldl
}

@test "the dynamic loader" {
    for value in 1 2 3; do
        export "PLUGIN_$value=$(build_guest cases/plugin.c -shared -fPIC -DVALUE=$value)"
    done
    unchanged loader.c -ldl
}

@test "code that changes" {
    unchanged changing_code.c
}

@test "an allocator of the program's own" {
    unchanged allocators.c
}

@test "unusual CPU state" {
    unchanged cpu_state.c -lm
}

@test "the exact mode follows a program through the calls that memtrace interposes" {
    needs ZYDIS
    alone "$EXACT" memtrace run "$(build_guest short_program.c)"
    report_holds '.functions[] | select(.name == "store") | .memory.accesses == 10 * 1001'
}

@test "of two copies of the library, one makes the profile" {
    local linked=("-Wl,--no-as-needed" -L"$BUILD/lib" "-Wl,-rpath,$BUILD/lib" -lmpitrace)
    local static
    mapfile -t static < <(echo "$BUILD/lib/libmemtrace.a" && ldd "$BUILD/lib/libmemtrace.so" |
        awk '$2 == "=>" { print $3 }')
    for program in "$(build_guest short_program.c "${linked[@]}")" \
        "$(build_guest short_program.c "${static[@]}")"; do
        in_folder "$(cksum <<<"$program")"
        run -0 alone memtrace run "$program"
        [[ -z $output && $(echo memtrace.*) =~ ^memtrace\.[0-9]+\.data$ ]]
    done
}
