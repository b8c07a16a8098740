#!/usr/bin/env bats
# memtrace analyze, on traces in MemGaze's format and on a saved one of format 1.
load common

# Four samples of 64 accesses. `stream` reads 32 new words; `lookup` reads 4 lines 8 times over.
write_trace() {
    awk 'BEGIN {
        print "DSO: <name> <id>\n/bin/app 0\nTRACE: <IP> <Addrs> <CPU> <time> <sampleID> <DSO_id>"
        for (s = 0; s < 4; s++) {
            for (i = 0; i < 32; i++)
                printf "0x4a0 0x%x %d 12.5%d %d 0\n", 65536 + 8 * (32 * s + i), s % 2, s, s
            for (i = 0; i < 32; i++)
                printf "0x4b0 0x%x %d 12.5%d %d 0\n", 268435456 + 64 * (i % 4), s % 2, s, s
        }
    }' >app.trace
    printf '%s\n' '0x4a0 1 0x0 0x8 0x0 0x1a0 stream' '0x4b0 2 0x0 0x1 0x0 0x1b0 _Z6lookupi' >app.binanlys
}

# holds FILTER [ARGUMENT...]: the jq FILTER is true of the analysis.
holds() {
    memtrace analyze --json "${@:2}" >analysis.json
    jq -e "$1" analysis.json >/dev/null || {
        echo "not true of the analysis: $1"
        return 1
    }
}

@test "spans have the footprints that the definitions give" {
    write_trace
    holds '[.windows[] | [.level, .nodes, .multiplier, .strided, .indirect]] ==
        [[3, 32, 1, 4, 2], [4, 16, 1, 8, 2], [5, 8, 1, 16, 2],
         [6, 4, 3, 96, 12], [7, 2, 3, 192, 12], [8, 1, 3, 384, 12]]' -p 256 app.trace
    holds '.windows[3] | .growth == 36 / 64 and .indirect_growth == 4 / 64' -p 256
    holds '.sample_ratio == null and .windows[5].footprint == 132'
    holds '.all.footprint == 20' -b 6
}

@test "functions, CPUs and ranges have their own footprints and reuse" {
    write_trace
    holds '[.functions[] | [.name, .accesses, .footprint, .reused, .reuse_distance]] ==
        [["lookup", 128, 4, 0.875, 3], ["stream", 128, 128, 0.875, 0]]'
    holds '[.cpus[] | [.cpu, .footprint]] == [[0, 68], [1, 68]]'
    holds '[.ranges[] | [.first, .bytes, .share, .function, .reuse_interval]] ==
        [["0x10000", 1024, 0.5, "stream", 0], ["0x10000000", 256, 0.5, "lookup", 3]]'
    run -0 memtrace analyze -p 256 -o fp.txt
    [[ $output == *"Multiplied by the sample ratio"*lookup*0x10000000* ]]
    [[ $(awk '$1 == 6 {print $2, $3, $4, $5}' fp.txt) == "4 3 192 108" ]]
}

@test "-f keeps all from a function's first access to its last, and --range keeps addresses" {
    write_trace
    holds '[.functions[] | [.name, .accesses]] == [["lookup", 128], ["stream", 96]]' -f lookup
    holds '[.functions[].name] == ["stream"] and .all.footprint == 2' --range 0x10000-1000F
    run -1 memtrace analyze -f lokup
    [[ $output == *"did you mean 'lookup'?" ]]
    run -1 memtrace analyze --range 1-2
    run -2 memtrace analyze --range 9-2
}

@test "constant and skipped loads are counted, but have no footprint" {
    write_trace
    printf '%s\n' '4a0 1 0x0 0x8 0x1' '4b0 90 0x0 0x0 0x2' >app.binanlys
    holds '.all | .accesses == 640 and .constant == 512 and .footprint == 128'
}

@test "a trace contradicts a class, and corrects it when asked" {
    write_trace
    holds '.classes | .confirmed == 1 and .contradicted == 1 and (.corrected | not)'
    holds '.all.indirect == 0 and [.instructions[].stride] == [8, 64]' --correct
    : >app.binanlys
    run -0 memtrace analyze
    [[ $output == *"have no class"* ]]
    rm app.binanlys
    holds '.classes.learnt == 2 and .all.strided == 132'
}

@test "memgaze.config gives the period, and .hpcstruct the functions" {
    write_trace
    cut -d ' ' -f 1-5 app.binanlys >classes
    printf '%s\n' '-m 1' '-p 256' >memgaze.config
    printf '%s\n' '<P i="1" n="f&lt;int&gt; [app]" l="1" v="{[0x490-0x491)}">' \
        '<P i="2" n="g_dyninst [app]" ln="g_dyninst" l="1" v="{[0x4b0-0x4b1)}">' >app.hpcstruct
    holds '.sample_ratio == 3 and [.functions[].name] == ["f<int>", "g"]' -l classes -t .
}

@test "a trace gives the same however it was typed or saved" {
    write_trace
    memtrace analyze --json -p 256 >clean.json
    cp app.trace clean
    { printf '\xef\xbb\xbf'; tr 'a-z ' 'A-Z\t' <clean | sed 's/^/ /; s/$/ \r\n/'; } >app.trace
    sed -i 's/$/\r/' app.binanlys
    memtrace analyze --json -p 256 | cmp - clean.json
    tail -n +4 clean | cut -d ' ' -f 1-5 | head -c -1 >app.trace
    memtrace analyze --json -p 256 | cmp - clean.json
}

@test "a malformed line is named by file and number" {
    write_trace
    cp app.trace clean
    sed '7s/0x10018/0x1001g/' clean >app.trace
    run -1 memtrace analyze app.trace
    [[ $output == "memtrace: app.trace:7: expected a data address, not '0x1001g'" ]]
    sed '9s/ 12.*//' clean >app.trace
    run -1 memtrace analyze app.trace
    [[ $output == *"app.trace:9: the line ends where a time in seconds should be" ]]
    cp clean app.trace
    echo '0x4c0 strided' >>app.binanlys
    run -1 memtrace analyze app.trace
    [[ $output == *"app.binanlys:3: expected a class, not 'strided'" ]]
}

@test "what is no trace is refused with its cause" {
    run -1 memtrace analyze
    [[ $output == *"--save-trace"* ]]
    : >empty.trace
    run -1 memtrace analyze
    [[ $output == *"holds no accesses" ]]
    gzip -c empty.trace >packed
    run -1 memtrace analyze packed
    [[ $output == *"is compressed"* ]]
    run -1 memtrace analyze /dev/zero
    [[ $output == *"is not a file"* ]]
}

@test "a saved trace of format 1 still opens, whole or cut short" {
    sample=saved.trace
    gzip -dc "$SRCDIR/tests/programs/objects/format-1.trace.gz" >"$sample"
    holds '.recorded == 3673 and [.objects[] | select(.name == "grid") | .footprint] == [512]' "$sample"
    head -c 20000 "$sample" >short.trace
    run -0 memtrace analyze short.trace
    [[ $output == *"is cut short"* ]]
    { head -c 12 "$sample"; printf '\2'; tail -c +14 "$sample"; } >newer.trace
    run -1 memtrace analyze newer.trace
    [[ $output == *"needs a newer memtrace" ]]
}

@test "a trace that MemGaze recorded gives the footprints that it published" {
    recorded=$SRCDIR/../shared/recordings/memgaze/ubench-O3-n500k-buf8k-p100000
    [[ -e $recorded.gold ]] || skip "MemGaze's recording is not in ../shared/recordings"
    xz -dc "$recorded.trace.xz" >ubench.trace
    memtrace analyze -p 100000 -l "$recorded.binanlys" -o ours ubench.trace
    [[ $(wc -l <ours) == 15 && $(head -n 1 ours) == "$(head -n 1 "$recorded.gold")" ]]
    paste ours "$recorded.gold" | awk 'NR > 1 && ($1 != $15 || ($5 / $19 - 1) ^ 2 > 0.05 ^ 2 ||
        ($6 / $20 - 1) ^ 2 > 0.1 ^ 2) {exit 1}'
}

@test "--affinity finds the blocks that are used together" {
    write_trace
    # Each of lookup's lines comes 8 times in a sample, and the next follows it at once.
    holds '.affinity.blocks[] | select(.first == "0x10000000" and .second == "0x10000040") |
           [.accesses, .anticipation, .gap, (.density * 29 | . * 100 | round)] == [32, 1, 0, 700]' --affinity
    holds '.affinity.blocks[] | select(.first == "0x100000c0" and .second == "0x10000040") |
           [.anticipation, .gap] == [7 / 8, 1]' --affinity
    holds '[.affinity.blocks[] | [.first, .second, .anticipation]] == [["0x10000", "0x10000000", 1 / 32]]' \
        --affinity -b 12
    holds 'has("affinity") | not'
    memtrace analyze --affinity | grep -E '^ +32 +100% +0 +24.1% +1.000 +0x10000000 +0x10000040'
}
