#!/usr/bin/env bats
# Mitos' interface, and the folder for MemAxes. The software source stands in for load sampling.
load common

setup() {
    needs ZYDIS
    cd "$BATS_TEST_TMPDIR" || return
    export MEMTRACE_PERIOD=0
}

# rows FOLDER CONDITION: how many samples meet the awk CONDITION, in which v["NAME"] is a column.
rows() {
    awk -F , 'NR == 1 {split($0, titles); next}
        {for (i in titles) v[titles[i]] = $i} '"$2"' {n++} END {print n + 0}' "$1/data/samples.csv"
}

@test "named arrays appear in the report, and a misuse gives one line" {
    run -0 memtrace run "$(build_linked objects/named.c)"
    [[ $output == "memtrace: Mitos_add_symbol needs a name"*"memory." ]]
    report_holds '[.objects[] | select(.name == "grid" or .name == "=odd, \"name\"") |
        .memory.accesses] == [1024, 1024]'
}

@test "the export has Mitos' columns, with indices, sources and levels marked as predicted" {
    memtrace run --save-trace "$(build_linked objects/named.c)"
    run -0 memtrace export --mitos -o out
    [[ $output == *"predicted, not measured" ]]
    [[ $(head -n 1 out/data/samples.csv) == source,line,instruction,bytes,ip,variable,buffer_size,dims,xidx,yidx,zidx,pid,tid,time,addr,cpu,latency,data_src,level,* ]]
    [[ $(rows out 'NF != 23 || v["predicted"] != 1') == 0 ]]
    line=$(grep -n '/\* grid \*/' "$SRCDIR/tests/programs/objects/named.c" | cut -d : -f 1)
    grid='v["variable"] == "grid"'
    [[ $(rows out "$grid"' && v["instruction"] v["bytes"] v["buffer_size"] v["dims"] v["op_type"] == \
        "mov883Store" && v["line"] == '"$line") == 1024 ]]
    [[ $(rows out "$grid"' && v["xidx"] == 15 && v["yidx"] == 7 && v["zidx"] == 3') == 2 ]]
    [[ $(rows out 'v["variable"] == "_odd_ _name_"') == 1024 ]]
    # Each of its 64 or 65 lines comes from memory once, and then stays in the first cache.
    [[ $(rows out "$grid"' && v["level"] == "Local RAM"') == 6[345] ]]
    [[ $(rows out "$grid"' && v["level"] != "Local RAM" && v["level"] != "L1"') == 0 ]]
    cmp "out/src/$(grep -m 1 ,grid, out/data/samples.csv | cut -d , -f 1)" "$SRCDIR/tests/programs/objects/named.c"
    needs HWLOC
    grep -q 'type="PU"' out/hardware.xml
    run -1 grep L1Cache out/hardware.xml
}

@test "a program written for Mitos gets its samples and its folder, as C and as C++" {
    program=$(build_linked objects/named.c)
    $MPICXX -O2 -g -I"$BUILD/include" -x c++ "$SRCDIR/tests/programs/objects/named.c" -o as_cpp \
        -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lmemtrace
    for program in "$program" ./as_cpp; do
        run -0 --separate-stderr "$program" 1
        [[ $output == "1: 4"???" samples, 1024 in grid, 0 misplaced" ]]
        [[ $(rows mitos_* 'v["variable"] == "grid" && v["dims"] == 3 && v["predicted"] == 1') == 1024 ]]
        [[ $(echo mitos_*/data/*) == mitos_*/data/samples.csv ]]
        rm -r mitos_*
    done
}

@test "the sampler takes one access in a period" {
    run -0 --separate-stderr "$(build_linked objects/named.c)" 8
    read -r _ samples _ in_grid _ <<<"$output"
    ((samples > 440 && samples < 590 && in_grid > 90 && in_grid < 170))
}

@test "a measured sample keeps its level and latency; a made-up one stands in for the hardware's" {
    run -0 --separate-stderr "$(build_linked objects/measured.c)"
    [[ $output == "Remote RAM 1 Hop, Hit" ]]
    [[ $(tail -n +2 mitos_*/data/samples.csv | cut -d , -f 6,9,10,17,19,23) == "field,3,4,321,Remote RAM 1 Hop,0" ]]
}

@test "--memaxes has the layout of the main branch, with every sampled CPU in its topology" {
    memtrace run --save-trace "$(build_linked objects/named.c)"
    HWLOC_SYNTHETIC='numa:2 l3:1 l2:1 l1:1 pu:1' memtrace export --memaxes -o out
    cp out/data/samples.out out/data/samples.csv
    [[ $(rows out 'NF != 12 || v["line"] v["time"] v["latency"] !~ /^[0-9]+$/') == 0 ]]
    grid='v["variable"] == "grid"'
    [[ $(rows out "$grid"' && v["dataSource"] == "a"') == 6[345] ]]
    [[ $(rows out "$grid"' && v["dataSource"] != "a" && v["dataSource"] != "1"') == 0 ]]
    python3 - <<'PYTHON'
import csv, xml.etree.ElementTree as xml
root = xml.parse("out/hardware.xml").getroot()
path = "NUMA/Cache[@id='3']/Cache[@id='2']/Cache[@id='1']/CPU"
assert root.tag == "Hardware" and len(root.findall(path)) == len(root.findall(".//CPU"))
sampled = {row["cpu"] for row in csv.DictReader(open("out/data/samples.out"))}
assert sampled == {cpu.get("id") for cpu in root.findall(path)}
PYTHON
}
