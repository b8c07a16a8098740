#!/usr/bin/env bats
# Counters and sampling on overflow. Page faults are the event, since their number is known. For
# hardware, counters/fake_pmu.c stands in under the real PAPI, and counters/fake_papi.c for uncore.
# shellcheck disable=SC2154 # bats sets $stderr
load common

setup_file() {
    FAULTS=$(build counters/faults.c -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lmpihpm)
    # Of the variables that set the job id, this is the one that no launcher acts on.
    unset SLURM_JOBID PBS_JOBID LSB_JOBID
    export FAULTS COBALT_JOBID=7
    cd "$BATS_FILE_TMPDIR" || return
    "$FAULTS" serial 2>messages
    if grep -q 'perf_event_open is refused' messages; then
        skip "perf_event_open is refused here"
    fi
}

# count FILE REGION EVENT: the mean in a job summary, or the value in one process's.
count() {
    awk -v region="$2, call count" -v event="$3" '
        /call count/ { inside = index($0, region) == 1 }
        inside && index($0, event) { printf "%d\n", $2 == ":" ? $1 : $5; exit }' "$1"
}

# near VALUE EXPECTED: the program's own stack and code may add a few faults.
near() {
    ((${1:--1} >= $2 && $1 < $2 + 300)) || {
        echo "counted ${1:-nothing}, not $2"
        return 1
    }
}

faults() {
    count hpm_job_summary.7.* "$1" PAGE-FAULTS
}

use_fake_papi() {
    needs PAPI
    local version
    version=$(echo PAPI_VERSION | $CC -E -P -include papi.h - | tail -n 1)
    ln -s "$(build counters/fake_papi.c -shared -fPIC)" \
        "libpapi.so.$((version >> 24)).$((version >> 16 & 255))"
    export LD_LIBRARY_PATH=$PWD
}

use_fake_pmu() {
    needs PAPI
    [[ $(uname -m) == x86_64 ]] || skip "the PMU that stands in is an x86 one"
    FAKE_PMU=(LD_PRELOAD="$(build counters/fake_pmu.c -shared -fPIC)" LIBPFM_FORCE_PMU=amd64_fam17h_zen2)
}

@test "regions nest, merge by name, and one left open is marked" {
    launch 2 "$FAULTS" regions
    near "$(faults outer)" 3000
    near "$(faults inner)" 2000
    near "$(faults 'by rank')" 1500
    near "$(faults 'left open')" 1000
    (($(faults mpiAll) >= 5500))
    grep -qE '^ +1\.0[0-9]+e\+03 +0 +2\.0[0-9]+e\+03 +1 ' hpm_job_summary.7.0
    grep -q '^inner, call count = 2, avg time = ' hpm_job_summary.7.0
    grep -q "^mismatch in starts/stops for code block 'left open'" hpm_job_summary.7.0
    grep -q '^Max number of MPI ranks per node = 2.$' hpm_job_summary.7.0
    grep -q '^world_rank   elapsed(sec)        counter1' hpm_job_summary.7.0
}

@test "a job that is killed has its counts up to that moment" {
    run ! launch 1 "$FAULTS" killed
    report_holds '.complete == false and any(.counters[];
        .region == "outer" and (.event | contains("PAGE-FAULTS")) and .count.avg >= 3000)'
}

@test "HPM_Reset forgets a region, and HPM_Disable skips it" {
    launch 1 "$FAULTS" switches
    near "$(faults reset)" 1000
    near "$(faults disabled)" 1000
    (($(grep -c 'call count = 1,' hpm_job_summary.7.0) == 3))
}

@test "MPI_Pcontrol limits the regions, and makes one of its own" {
    launch 1 "$FAULTS" pcontrol
    near "$(faults step)" 2000
    near "$(faults pcontrol)" 2000
    (($(faults mpiAll) >= 10000))
    grep -q '^pcontrol, call count = 2,' hpm_job_summary.7.0
}

@test "a window of time makes a region, and the chosen ranks write when it ends" {
    launch 1 LD_PRELOAD="$BUILD/lib/libmpihpm.so" PROFILE_BEGIN_TIME=0.001 PROFILE_END_TIME=0.2 \
        COLLECT_ALL_COUNTS=no "$(build counters/levels.c)"
    window=$(count hpm_process_summary.7.0 window TASK-CLOCK)
    ((window > 0 && window < $(count hpm_job_summary.7.0 mpiAll TASK-CLOCK)))
}

@test "the main thread's region covers each thread once, and no child process" {
    launch 1 "$FAULTS" threads
    near "$(faults team)" 10000
    near "$(faults workers)" 5000
}

@test "a bad event gives one warning for the job, and the others are counted" {
    run -0 --separate-stderr launch 2 \
        HPM_EVENT_LIST=$' NO_SUCH_EVENT,perf::cs  perf::page_faults, PERF::PAGE_FAULTS\r' \
        memtrace run "$(build_linked counters/faults.c)" switches
    (($(grep -c 'event NO_SUCH_EVENT is not counted' <<<"$stderr") == 1))
    (($(grep -c 'event perf::cs is not counted: it happens in the kernel' <<<"$stderr") == 1))
    near "$(count hpm_job_summary.7.1000 reset perf::page_faults)" 1000
    run ! grep -q counter2 hpm_job_summary.7.1000
}

@test "groups are dealt out in turn, and COLLECT_ALL_COUNTS=no gives files by process" {
    run -0 launch 3 HPM_GROUP_LIST='2, 9,0' COLLECT_ALL_COUNTS=No SAVE_ALL_TASKS=yes "$FAULTS" switches
    [[ $output == *'ignoring "9" in HPM_GROUP_LIST'* ]]
    grep -q 'reporting group = 2.$' hpm_job_summary.7.2
    grep -q 'reporting group = 1.$' hpm_job_summary.7.0
    run ! grep -q world_rank hpm_job_summary.7.0
    grep -q '^Hardware counter data, group = 0, rank = 1.$' hpm_process_summary.7.1
    near "$(count hpm_process_summary.7.2 reset PAGE-FAULTS)" 1000
}

@test "with too few file descriptors there are still times, and the job runs" {
    (ulimit -n 40 && "$FAULTS" serial)
    grep -q '^first, call count = 1, elapsed time' hpm_group0.7.txt
    grep -q '^No event could be counted' hpm_group0.7.txt
}

@test "a program without MPI gets its files from HPM_Print and HPM_Prof_write" {
    HPM_PROFILE_EVENT=perf::page-faults HPM_PROFILE_THRESHOLD=1 "$FAULTS" serial
    near "$(count hpm_group0.7.txt first PAGE-FAULTS)" 1000
    (($(count hpm_group0.7.txt mpiAll PAGE-FAULTS) < 2000))
    bfdprof "$FAULTS" hpm_histogram.7.0 | grep -qE '^ +3000\|.*tag:touch'
}

@test "Fortran calls the same functions" {
    needs FORTRAN
    "$(build_linked counters/calls.f90)"
    grep -q '^kept, call count = 1,' hpm_group0.7.txt
    [[ -s hpm_histogram.7.0 && -s vmon.out.7.0 ]]
}

@test "levels 21 and 20 switch sampling, and the first start discards" {
    launch 1 HPM_PROFILE_EVENT=perf::page-faults HPM_PROFILE_THRESHOLD=1 "$FAULTS" levels
    bfdprof "$FAULTS" hpm_histogram.7.0 | grep -qE '^ +3000\|.*tag:touch'
}

@test "levels 11 and 10 switch vmon.out, whose hits are 10 ms each" {
    program=$(build counters/levels.c)
    launch 1 LD_PRELOAD="$BUILD/lib/libmpitrace.so" "$program"
    run -0 bfdprof -r "$program" vmon.out.7.0
    hits=$(awk '$2 == "sampled" { print $1 }' <<<"$output")
    ((hits >= 20 && hits <= 33))
    [[ $output != *skipped* ]]
}

@test "overflow samples come from every thread" {
    launch 1 HPM_PROFILE_EVENT=perf::page-faults HPM_PROFILE_THRESHOLD=1 "$FAULTS" threads
    samples=$(bfdprof "$FAULTS" hpm_histogram.7.0 | awk -F '|' '/tag:touch/ { print $1 + 0 }')
    # A busy machine adds up to a few hundred. Each thread's share is 2,000.
    ((samples >= 10000 && samples < 11000))
}

@test "an event that cannot be sampled falls back to the timer, and says so" {
    run -0 env HPM_PROFILE_EVENT=NO_SUCH_EVENT "$FAULTS" serial
    [[ $output == *'event NO_SUCH_EVENT cannot be sampled'*"timer's samples"* ]]
    bfdprof "$FAULTS" hpm_histogram.7.0 | grep -q 'event = perf::TASK-CLOCK, threshold = 10000000'
}

@test "the real PAPI counts and samples presets on every thread" {
    use_fake_pmu
    run -0 launch 1 "${FAKE_PMU[@]}" HPM_PROFILE_EVENT=PAPI_TOT_INS HPM_PROFILE_THRESHOLD=1 \
        "$FAULTS" threads
    [[ $output == *'HPM_PROFILE_THRESHOLD is too low'* ]]
    near "$(count hpm_job_summary.7.0 team PAPI_TOT_INS)" 10000
    near "$(count hpm_job_summary.7.0 workers PAPI_TOT_CYC)" 5000
    grep -qE ' 1\.0000 instructions per cycle' hpm_job_summary.7.0
    rm ./*.7*
    launch 1 "${FAKE_PMU[@]}" HPM_PROFILE_EVENT=PAPI_TOT_INS HPM_PROFILE_THRESHOLD=10000 \
        "$FAULTS" many
    bfdprof -c 0 "$FAULTS" hpm_histogram.7.0 | grep -qE '^ +2\|.*tag:touch'
}

@test "presets that PAPI lists and the kernel lacks are left out of a group" {
    use_fake_pmu
    [[ ! -e /sys/bus/event_source/devices/cpu ]] || skip "this machine has a PMU"
    run -0 env "${FAKE_PMU[1]}" "$FAULTS" serial
    [[ $output == *'no hardware event is counted'* ]]
    near "$(count hpm_group0.7.txt first PAGE-FAULTS)" 1000
}

@test "PAPI is left to an application that has it, and the kernel's events are counted" {
    use_fake_papi
    run -0 env LD_PRELOAD="$(echo "$PWD"/libpapi.so.*)" \
        HPM_EVENT_LIST=PAPI_TOT_CYC,perf::PAGE-FAULTS "$FAULTS" serial
    [[ $output == *'PAPI_TOT_CYC is not counted'*'left to the application'* ]]
    near "$(count hpm_group1000.7.txt first PAGE-FAULTS)" 1000
}

@test "one rank of the node counts the memory channels, which give the bandwidth" {
    use_fake_papi
    launch 2 HPM_GROUP=5 "$FAULTS" switches
    grep -qE ' 1\.5000 instructions per cycle' hpm_job_summary.7.5
    # The channels read 250 lines a microsecond. A rank may be preempted between a count and a time.
    awk '/GB\/s read per node/ && $1 > 14 && $1 < 18 { good++ } END { exit !good }' hpm_job_summary.7.5
    (($(grep -cE '^[01] .* - ' hpm_job_summary.7.5) == 3))
    run ! grep -q CLOCKTICKS hpm_job_summary.7.5
}

@test "a failure of PAPI costs only its events" {
    use_fake_papi
    export HPM_EVENT_LIST=PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_BR_INS,PAPI_BR_MSP,perf::PAGE-FAULTS
    for failure in none:'PAPI_BR_MSP is not counted: no counter is free' \
        init:'initialisation failed' read:'PAPI_TOT_CYC is not reported'; do
        rm -f hpm_* memtrace.*
        run -0 env FAKE_PAPI_FAILS="${failure%%:*}" "$FAULTS" serial
        [[ $output == *"${failure#*:}"* ]]
        near "$(count hpm_group1000.7.txt first PAGE-FAULTS)" 1000
        [[ $failure == none:* ]] || run ! grep -q PAPI_ hpm_group1000.7.txt
    done
}

@test "the other libraries count nothing unless asked" {
    launch 1 LD_PRELOAD="$BUILD/lib/libmpitrace.so" "$FAULTS" switches
    run ! compgen -G 'hpm_*'
}
