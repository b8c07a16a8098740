#!/usr/bin/env bash
# The time added to an MPI call by memtrace, by EZTrace, and by each PMPI library in PEERS.
# An entry of PEERS is a path, with any variables for it in front: MPIP=-k0,/opt/lib/libmpiP.so
# shellcheck source=mpi.bash
source "$SRCDIR/tests/bench/mpi.bash"
$MPICC -O2 -g "$SRCDIR/tests/bench/call_cost.c" -o call_cost

# measure LABEL COMMAND...
measure() {
    mkdir run
    { env -C run timeout 600 "$MPIRUN" -np 1 "${@:2}" ../call_cost 2>&1 || true; } |
        awk -v label="$1" '$1 == "cost" { found = 1
                 printf "%-52s %8.0f ns %7.2f %9.0f ns\n", label, $2, $2 / $4, $3 }
             END { if (!found) printf "%-52s   failed\n", label }'
    rm -rf run
}

echo 'Added to each MPI call; the ratio is to two gettimeofday calls.'
printf '%-52s %11s %7s %12s\n' '' MPI_Iprobe ratio 'in a message'
ours=(env LD_PRELOAD="$BUILD/lib/libmemtrace.so")
measure 'memtrace, with call sites' "${ours[@]}"
measure 'memtrace, MEMTRACE_TIME_ALL_POLLS=yes' "${ours[@]}" MEMTRACE_TIME_ALL_POLLS=yes
measure 'memtrace, PROFILE_BY_CALL_STACK=yes' "${ours[@]}" PROFILE_BY_CALL_STACK=yes
if command -v eztrace >/dev/null; then
    measure EZTrace eztrace -t "$(is_open_mpi && echo openmpi || echo mpich)"
fi
for peer in ${PEERS-}; do
    IFS=, read -ra words <<<"$peer"
    library=${words[-1]}
    unset 'words[-1]'
    measure "${library##*/} ${words[*]}" env LD_PRELOAD="$library" "${words[@]}"
done
