#!/usr/bin/env bats
# Debian's builds of real applications give the same results on two ranks, to the last bit, with
# sampling turned up and in the exact mode.
load ../guest

mpi_of() {
    ldd "$1" | awk '/libmpi(ch)?\.so/ { print $1 }'
}

# needs_build BINARY PACKAGE
needs_build() {
    [[ -e $1 ]] || skip "$2 is not installed"
    [[ $(mpi_of "$1") == "$(mpi_of "$(build mpi/entries/work.c -DSTART=MPI_Init)")" ]] || skip "$2 uses another MPI"
}

# same_results FUNCTION: it runs the application with `launch 2 "$@"`, and prints the results.
same_results() {
    local setting
    in_folder native
    "$1" >results
    [[ -s results ]]
    for setting in "$TURNED_UP" "$EXACT"; do
        in_folder "$setting"
        "$1" "$PRELOAD" "$setting" >results
        diff ../native/results results
        windows_ran
    done
}

run_lammps() {
    launch 2 "$@" lmp -in "$BATS_TEST_DIRNAME/melt.in" -screen none
    sed -n '/^ *Step/,/^Loop/p' log.lammps | grep -v ^Loop
    cksum atoms.txt
}

@test "LAMMPS" {
    needs_build "$(command -v lmp)" lammps
    same_results run_lammps
}

# Its other tests seed themselves from the clock, so only their verdicts can be compared.
run_hpcc() {
    sed -E 's/^[0-9]+( +Ns)/240\1/; s/^[0-9]+( +Ps)/1\1/' /usr/share/doc/hpcc/examples/_hpccinf.txt \
        >hpccinf.txt
    launch 2 "$@" hpcc
    grep -q '^Success=1' hpccoutf.txt
    grep -E '^(Success|HPL_(RnormI|[AXB]norm[1I])|MPIRandomAccess(_LCG)?_Errors|PTRANS_residual)=' \
        hpccoutf.txt
    grep -c PASSED hpccoutf.txt
}

@test "HPCC" {
    needs_build "$(command -v hpcc)" hpcc
    same_results run_hpcc
}

run_python() {
    launch 2 "$@" /usr/bin/python3 "$BATS_TEST_DIRNAME/solve.py"
}

@test "mpi4py with NumPy" {
    /usr/bin/python3 -c 'import numpy' || skip "python3-numpy is not installed"
    needs_build "$(echo /usr/lib/python3/dist-packages/mpi4py/MPI.*.so)" python3-mpi4py
    same_results run_python
    report_holds 'any(.warnings[]; contains("not lines of Python")) and
                  all(.functions[]; .name | contains("cpython") | not)'
}
