#!/usr/bin/env bats
# The hardware sources without the hardware. Page faults stand in for PEBS, and tests/programs/hardware/fake_pt.c
# for Intel PT.
load common

# use_machine DESCRIPTION...: memtrace sees the PMUs of tests/programs/hardware/machines, and no others.
use_machine() {
    export MEMTRACE_SYSTEM_ROOT=$BATS_TEST_TMPDIR/machine
    "$SRCDIR/tests/programs/hardware/machine" "$MEMTRACE_SYSTEM_ROOT" "$@"
}

use_page_faults() {
    use_machine page-faults
    memtrace doctor | grep -Eq 'ldlat +yes' || skip "perf events are refused here"
}

use_fake_pt() {
    needs ZYDIS
    needs LIBIPT
    use_machine sapphire-rapids
    fake_pt=$(MPICC=$CC build hardware/fake_pt.c -D_GNU_SOURCE -shared -fPIC -lipt)
    LD_PRELOAD=$fake_pt env true || skip "this CPU has PTWRITE, so it cannot be trapped"
}

# samples_at TAG: a jq expression for the load samples of that line of faults.c.
samples_at() {
    local line
    line=$(grep -n "tag:$1" "$SRCDIR/tests/programs/hardware/faults.c" | cut -d : -f 1)
    echo "([.lines[] | select((.file | endswith(\"faults.c\")) and .line == $line).latency.samples] | add // 0)"
}

@test "a source that is absent gives one line for the job, with cause and remedy" {
    needs ZYDIS
    use_machine
    for source in pt-load ldlat; do
        run -0 --separate-stderr launch 2 memtrace run -e $source "$(build_linked hardware/faults.c)"
        [[ $output == "" ]]
        [[ ${stderr?} == "memtrace: using source soft, not $source: this machine offers no"*"; use "* ]]
        [[ $stderr != *$'\n'* ]]
        report_holds '.complete and any(.notes[]; .ranks == 2 and (.text | test("using source")))'
    done
}

@test "a program without MPI falls back too" {
    use_machine skylake
    run -0 memtrace run -e pt-time true
    [[ $output == *"not pt-time: this CPU has Intel PT but not PTWRITE; use an Intel CPU"* ]]
}

@test "doctor gives the cause and the remedy for each source that is absent" {
    use_machine skylake without-pebs
    run -0 memtrace doctor
    [[ $output =~ pt-load\ +no\ +"this CPU has Intel PT but not PTWRITE"[[:space:]]+Remedy: ]]
    [[ $output =~ ldlat\ +no\ +"the CPU's counters are offered without PEBS"[[:space:]]+Remedy: ]]
}

@test "load samples go to their lines, objects and regions, and obey MPI_Pcontrol" {
    use_page_faults
    export MEMTRACE_OVERHEAD=0 # The counts are exact only without windows, whose loads are not sampled.
    launch 2 memtrace run -e ldlat -p 1 -b 4096 -t 3 "$(build_linked hardware/faults.c)"
    report_holds "$(samples_at inside) == 400 and $(samples_at outside) == 500"
    report_holds "$(samples_at thread) == 140"
    report_holds "$(samples_at discarded) == 0 and $(samples_at off) == 0"
    report_holds '.regions[0].latency.samples | . >= 400 and . < 420'
    report_holds '[.objects[] | select(.file // "" | endswith("faults.c")).latency.samples] | add == 1040'
    report_holds '[.latency[].samples] | add >= 1040'
}

@test "samples that a small buffer loses are reported" {
    use_page_faults
    launch 1 memtrace run -e ldlat -p 1 -b 1 "$(build_linked hardware/faults.c)"
    report_holds 'any(.notes[]; .text | test("lost to a full buffer"))'
}

walks() {
    MPICC=$CC build hardware/walks.c -no-pie
}

# accesses_in FOLDER: the instruction and address of each of walks.c's accesses to its arrays.
accesses_in() {
    (cd "$1" && memtrace export --memgaze . && grep -Eoh '^0x4[0-9a-f]{5} 0x4[0-9a-f]{5} ' ./*/*.trace)
}

@test "Intel PT gives the same accesses as the software source, in the same order" {
    use_fake_pt
    memtrace run -e soft -p 0 -o soft "$(walks)"
    LD_PRELOAD=$fake_pt memtrace run -e pt-load -p 0 -o pt "$(walks)"
    accesses_in soft >expected
    accesses_in pt | cmp - expected
    (($(wc -l <expected) > 4 * 6000))
    cd pt
    report_holds '.sampling[0].source == "pt-load" and all(.notes[]; .text | test("PT") | not)'
}

@test "an overflow of Intel PT ends a window, and is reported" {
    use_fake_pt
    # In the exact mode each tick starts a window again, so many of them meet an overflow.
    FAKE_PT_LOSE=500 LD_PRELOAD=$fake_pt memtrace run -e pt-time -p 0 "$(walks)" 1000 >seen
    "$(walks)" 1000 | cmp - seen
    report_holds '.memory.accesses > 0 and any(.notes[]; .text | test("Intel PT lost packets"))'
}

@test "doctor --verify passes a source that is right" {
    needs ZYDIS
    use_machine
    run -0 memtrace doctor --verify
    [[ $output =~ soft\ +right ]]
}

@test "doctor --verify fails a source that is present but wrong" {
    use_page_faults
    run -1 memtrace doctor --verify
    [[ $output =~ ldlat\ +WRONG ]]
}

@test "load samples arm the watchpoints if that is asked for" {
    needs ZYDIS
    use_page_faults
    memtrace doctor | grep -Eq 'watchpoints +yes' || skip "there are no watchpoints here"
    export MEMTRACE_PERIOD=1e15 # so that no window arms one
    launch 1 memtrace run -e ldlat -p 50 "$(build_linked hardware/faults.c)" again
    report_holds '.sampling[0].watchpoints <= 1'
    launch 1 MEMTRACE_LATENCY_WATCH=yes memtrace run -e ldlat -p 50 "$(build_linked hardware/faults.c)" again
    report_holds '.sampling[0].watchpoints > 1 and .sampling[0].traps > 0'
}

@test "the period of pt-time is a time, so a window gives one sample where pt-load's gives many" {
    use_fake_pt
    for source in pt-time pt-load; do
        LD_PRELOAD=$fake_pt memtrace run -e $source -p 16 -b 256 -o $source "$(walks)" 500
        windows=$(memtrace report --json $source | jq '.sampling[0].windows')
        samples=$(memtrace analyze --json $source | jq .samples)
        echo "$source: $samples samples in $windows windows"
        if [[ $source == pt-time ]]; then
            ((samples > 0 && samples <= windows))
        else
            ((samples > windows))
        fi
    done
}
