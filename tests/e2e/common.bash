# Shared by the end-to-end tests. `make check` sets SRCDIR, BUILD and the MPI commands.
# Each test starts in an empty folder of its own, with the built programs on PATH.
bats_require_minimum_version 1.5.0

export PATH=$BUILD/bin:$PATH OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
# The first report calibrates the machine, and all later ones find the result here.
export XDG_CACHE_HOME=$BUILD/test-cache
unset DEBUGINFOD_URLS # No test may ask a public server for debug information.
export CCACHE_DISABLE=1 # A cached object would name the folder of another test.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
# Shared memory only: probing for networks takes most of a short job's time.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_mpi_yield_when_idle=1

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# needs FEATURE: skips the test unless configure found it, as in `needs ZYDIS`.
needs() {
    grep -q "define HAVE_$1 1" "$BUILD/config.h" || skip "built without $1"
}

# build SOURCE [FLAG...]: compiles tests/programs/SOURCE once per test file, and prints its path.
build() {
    local source=$SRCDIR/tests/programs/$1 compiler=$MPICC program
    shift
    program=$BATS_FILE_TMPDIR/$(cksum <<<"$*" | cut -d ' ' -f 1)/$(basename "${source%.*}")
    case $source in
    *.cpp) compiler=$MPICXX ;;
    *.[fF]90) compiler=$MPIFC ;;
    esac
    mkdir -p "${program%/*}"
    [[ -e $program ]] ||
        (cd "${program%/*}" && $compiler -O2 -g -pthread -I"$BUILD/include" "$source" \
            -o "$program" "$@" >&2) || return
    echo "$program"
}

# build_linked SOURCE [FLAG...]: the same, with -lmemtrace.
build_linked() {
    build "$@" -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lmemtrace
}

# launch RANKS [VARIABLE=VALUE...] PROGRAM [ARGUMENT...]: an MPI job that cannot hang the tests.
launch() {
    timeout -k 5 120 "$MPIRUN" -np "$1" env "${@:2}" </dev/null
}

# profile RANKS [VARIABLE=VALUE...] PROGRAM [ARGUMENT...]: the same, with libmemtrace.so preloaded.
profile() {
    launch "$1" LD_PRELOAD="$BUILD/lib/libmemtrace.so" "${@:2}"
}

# make_up_machine [MEMORY_BYTES_PER_S]: writes machine.json, with made-up ceilings for the CPU of the
# job in this folder. It stands in for a calibration where a result would depend on the machine's speed.
make_up_machine() {
    memtrace report --json |
        jq --argjson memory "${1:-2e10}" -f "$SRCDIR/tests/programs/loops/machine.jq" >machine.json
}

# report_holds FILTER: the jq FILTER is true of this folder's JSON report, on machine.json if it is there.
report_holds() {
    local machine=()
    [[ ! -e machine.json ]] || machine=(--machine machine.json)
    memtrace report --json "${machine[@]}" . >report.json || return
    jq -e -L "$SRCDIR/tests/e2e" "$1" report.json >/dev/null || {
        echo "not true of the report: $1"
        return 1
    }
}
