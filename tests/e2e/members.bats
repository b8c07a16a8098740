#!/usr/bin/env bats
# Which members of a structure each function touches, and variables that share a name.
load common

# touched: prints "FUNCTION TYPE MEMBER_MEMBER..." for each row of `structures`.
touched() {
    memtrace report --json . | jq -r '.structures[] | select(.function | test("^main|::~?[A-Z]") | not) |
        "\(.function | sub(".*::"; "")) \(.type) \([.members[] | select(.touched).name] | join("_"))"' |
        sort | tee /dev/stderr
}

@test "members are named in arrays, list nodes and static variables, and in nothing else" {
    needs ZYDIS
    for level in -O2 -O0; do
        mkdir "$BATS_TEST_TMPDIR/at$level" && cd "$BATS_TEST_TMPDIR/at$level"
        memtrace run -p 0 "$(MPICC=$CC build objects/members.c $level)"
        [[ $(touched) == $'id particle id\nkey_next node key_next\nsum bin_t sum\nx_vx_mass particle x_vx_mass' ]]
    done
    memtrace report --section objects . | tr -s ' \n' ' ' |
        grep -E 'x_vx_mass touches 20 of the 56 bytes of each particle in members.c:[0-9]+ from members.c:[0-9]+: x, vx and mass\.'
}

@test "so they are in C++ and Fortran" {
    needs ZYDIS
    memtrace run -p 0 "$(MPICXX=c++ build objects/members.cpp)"
    [[ $(touched) == $'charge Body charge\ny_spin Body y_spin' ]]
    needs FORTRAN
    mkdir fortran && cd fortran
    memtrace run -p 0 "$(build objects/members.f90 -fno-inline)"
    [[ $(touched) == 'rho_e cell rho_e' ]]
}

@test "the finding of a stride names the members to split off" {
    needs ZYDIS
    memtrace run -p 0 "$(MPICC=$CC build objects/members.c -O2)"
    report_holds 'any(.findings[]; .remedy | test("structure particle: .* touches only id "))'
}

@test "static variables of one name are told apart by their files" {
    needs ZYDIS
    for name in first second; do
        echo "static volatile int table[99]; void $name(void) { table[7] = 1; }" >$name.c
    done
    echo 'void first(void), second(void); int main(void) { first(); second(); }' >main.c
    $CC -O2 main.c first.c second.c -o app
    memtrace run -p 0 ./app
    report_holds '[.objects[].name | select(startswith("table"))] | sort ==
        ["table (first.c)", "table (second.c)"]'
}
