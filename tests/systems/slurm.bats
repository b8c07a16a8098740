#!/usr/bin/env bats
# Under a real Slurm, which with-slurm starts. Open MPI's ranks find each other through its PMIx.
# shellcheck disable=SC2016 # the batch scripts expand their own variables
load "$SRCDIR/tests/e2e/guest"

setup_file() {
    FAMILY=$(build_guest family.c)
    export FAMILY
    # Slurm checks its limits only twice a minute, so this job runs beside the other tests.
    mkdir "$BATS_FILE_TMPDIR/limited" && cd "$BATS_FILE_TMPDIR/limited" || return
    submit --time=1 --wrap 'srun memtrace run "$FAMILY" mpi meet started never' >job
}

# submit OPTION...: queues a job of two tasks, and prints its id.
submit() {
    sbatch --parsable --ntasks=2 --output=log "$@" 3>&- 4>&-
}

# await COMMAND...: until it succeeds, for at most five minutes.
await() {
    local tries
    for ((tries = 0; tries < 600; tries++)); do
        "$@" && return
        sleep 0.5
    done
    cat log
    return 1
}

has_ended() {
    [[ -z $(squeue -h -j "$1" -o %T 2>/dev/null) ]]
}

@test "the steps of one job, in turn and side by side, each have their own data file" {
    job=$(submit --ntasks=4 --wrap 'srun -n 2 memtrace run "$FAMILY" mpi work 100
        srun -n 2 --exact memtrace run "$FAMILY" mpi meet a b &
        srun -n 2 --exact memtrace run "$FAMILY" mpi meet b a
        wait')
    await has_ended "$job"
    cat log
    files=(memtrace.*)
    ((${#files[@]} == 3))
    for file in "${files[@]}"; do
        memtrace report --json "$file" | jq -e '.complete and .job.size == 2'
    done
    memtrace report --json "memtrace.$job.data" | jq -e '.job.command | endswith("work 100")'
}

@test "a wrapper script between srun and the program changes nothing" {
    job=$(submit --wrap 'srun memtrace run bash -c "$FAMILY mpi work 100; echo finished"')
    await has_ended "$job"
    [[ $(echo memtrace.*) == "memtrace.$job.data" ]]
    report_holds '.complete and .job.size == 2 and (.job.executable | endswith("/family"))'
}

@test "scancel leaves every rank's part" {
    job=$(submit --wrap 'srun memtrace run bash -c "exec $FAMILY mpi meet started.\$SLURM_PROCID never"')
    await test -e started.0 -a -e started.1
    scancel "$job"
    await has_ended "$job"
    report_holds '.complete == false and [.ranks[].ending] == ["signal", "signal"]'
}

@test "so does the time limit" {
    cd "$BATS_FILE_TMPDIR/limited"
    await has_ended "$(<job)"
    grep 'DUE TO TIME LIMIT' log
    report_holds '.complete == false and [.ranks[].ending] == ["signal", "signal"] and
        all(.ranks[]; .elapsed_s > 30)'
}
