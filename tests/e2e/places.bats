#!/usr/bin/env bats
# A place is the user's line, and two things are one row only if they are one thing.
load common
load places

@test "a load gets the time that it waits, not the instruction after it" {
    needs ZYDIS
    $CC -O2 -g skid.c -o app
    record ./app
    report_holds "def samples(\$n): [.lines[] | select(.line == \$n).samples] | add // 0;
                  samples($(line_of skid.c load)) > 4 * samples($(line_of skid.c loop))"
}

@test "system headers count for their caller, overloads differ, and inlined copies add up" {
    c++ -O2 -g inlined.cpp -o app
    record ./app
    knows_inlined_calls
    report_holds 'all(.lines[]; .file | startswith("/usr") | not)'
    has_functions solver::forward solver::backward 'solver::scale(int)' solver::total
    memtrace report --focus relax | grep 'Inlined function solver::relax'
    memtrace report --focus scale | grep -F 'Function solver::scale(int)'
    memtrace report --focus _ZN6solver7forwardEv | grep 'Function solver::forward'
}

@test "static functions and files of one name stay apart" {
    mkdir ocean ice && cp step.c ocean && cp step.c ice
    $CC -O2 -g -I. -DENTRY=one -c ocean/step.c -o one.o
    $CC -O2 -g -I. -DENTRY=two -c ice/step.c -o two.o
    echo 'void one(void), two(void); int main(void) { one(); two(); }' >main.c
    $CC main.c one.o two.o -o app
    record ./app
    has_functions 'kernel (ocean/step.c)' 'kernel (ice/step.c)'
    memtrace report | grep " ocean/step.c:$(line_of step.c kernel) in kernel"
    strip --strip-debug app
    report_holds '[.functions[].name | select(test("^kernel \\(at 0x"))] | length == 2'
}

@test "Fortran names are those of the source, and --focus takes them in any spelling" {
    needs FORTRAN
    gfortran -O2 -g -fno-inline names.f90 -o app
    record ./app
    has_functions solver legacy 'relax (in solver)' 'relax (in legacy)'
    for name in legacy LEGACY legacy_ ' legacy '; do
        memtrace report --focus "$name" | grep -x 'Function legacy'
    done
    memtrace report --focus MAIN__ | grep -x 'Function solver'
    [[ $(memtrace report --focus relax | grep -c '^Function relax') == 2 ]]
    strip --strip-debug app
    has_functions '(main program)' legacy
}

@test "a Fortran main program that was inlined into main keeps its name" {
    needs FORTRAN
    gfortran -O2 -g -flto names.f90 -o app
    record ./app
    has_functions solver
}

@test "OpenMP bodies stand under their function, and runtimes under the user's call" {
    for compiler in gcc clang; do
        $compiler -O2 -g -fopenmp runtimes.c -o app
        OMP_WAIT_POLICY=passive record ./app
        has_functions sweep snprintf
        has_line runtimes.c body sweep
        has_line runtimes.c format format
        report_holds 'all(.functions[]; .samples == 0 or (.name | test("omp_|printf_|PLT") | not))'
        report_holds '([.functions[].samples] | add) == .job.samples'
        memtrace export --folded -o stacks
        grep '^main;format;snprintf ' stacks
        run ! grep -v '^main;sweep;runtimes.c:' <(grep "runtimes.c:$(line_of runtimes.c body) " stacks)
    done
    memtrace export --folded --internals | grep -E '^_start;.*main;format;snprintf;.'
    memtrace report --json --internals | jq -e 'any(.lines[], .functions[]; .module | test("libc.so"))'
}

@test "a stripped binary's functions are told apart by their unwind entries" {
    c++ -O2 inlined.cpp -o app
    start=$(nm app | awk '/solver7forward/ { sub(/^0+/, "", $1); print $1 }')
    strip app
    record ./app
    has_functions "(app+0x$start)"
    report_holds '[.functions[] | select(.samples > 0 and (.name | startswith("(app+")))] | length >= 4'
}

@test "an edited source is not quoted, and a copy of the old text is" {
    c++ -O2 -g inlined.cpp -o app
    record ./app
    memtrace report --html page.html && grep -q tag:relax page.html
    mkdir old && cp inlined.cpp old
    sed -i '1i // a new line' inlined.cpp
    report_holds 'any(.warnings[]; test("inlined.cpp changed after"))'
    memtrace report --html page.html && run ! grep -q tag:relax page.html
    memtrace report -I old --html page.html && grep -q tag:relax page.html
}

@test "without a build id, a rebuild is noticed even if it only moved lines, and stripping is none" {
    c++ -O2 -g -Wl,--build-id=none inlined.cpp -o app
    record ./app
    knows_inlined_calls
    objcopy --only-keep-debug app app.debug
    objcopy --strip-all --add-gnu-debuglink=app.debug app
    knows_inlined_calls
    sed -i '1i // a new line' inlined.cpp
    c++ -O2 -g -Wl,--build-id=none inlined.cpp -o app
    report_holds '.lines == [] and any(.warnings[]; test("app was rebuilt"))'
    has_functions solver::forward
}
