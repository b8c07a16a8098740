#!/usr/bin/env bats
# Each form of the report, of a made-up job (tests/programs/reports/made_up_job.c) whose figures are known.
load common

PATH=$BUILD/obj/tests/programs/reports:$PATH # for made_up_job and made_up_run

@test "the text report opens with findings and shows every table" {
    made_up_job 16
    memtrace report >report.txt
    cat report.txt
    grep -E '^  1\. A stride wastes .*\(60% of the run\)' report.txt
    grep -E '^  2\. The other ranks wait for rank 7 \(42% ' report.txt
    grep -E '52.2% +1600 +8 B +16 +1.00 s +5.22 s +5.50 s +0 +MPI_Allreduce$' report.txt
    grep -E '60.0% +1.00 G +100% +100% +0% +12.5% +50 +100% +321 +\(walk\)$' report.txt
    grep -E '5.00 M +30 +true sharing +array' report.txt
    grep -E '50 +100% +321 +0 +Local RAM +1$' report.txt
    grep -E '16 +1000 +1008 +1015 +62.5 M +PAPI_L2_DCM' report.txt
    grep -E '100% +0% +\(driver\)$' report.txt
    grep 'something was lost (rank 3)' report.txt
}

@test "the JSON lists ranks in order and keeps users' text" {
    made_up_job 16
    report_holds '[.ranks[].rank] == [range(16)] and .ranks[7].mpi.MPI_Allreduce.time_s == 1'
    report_holds '.regions[0].name == "</script><b id=x>\"größe\", 1;\u001b[31m\\xff"'
    report_holds '.balance.awaited == [7] and .memory.miss_ratio.L2.value == 0.5'
}

@test "the manual names every member of the JSON" {
    made_up_job 16
    memtrace report --json | jq -r '[del(.shared_caches[]) | .. | objects | keys[]] | unique[]' | grep -vE '^(MPI_|L[1-4])' >keys
    while read -r key; do
        grep -qF "\`$key\`" "$SRCDIR"/docs/user/*.md || echo "$key"
    done <keys >undocumented
    diff /dev/null undocumented
}

@test "a CSV reader gets the same figures and names" {
    made_up_job 16
    memtrace export --csv -o tables
    cmp tables/functions.csv <(memtrace export --csv)
    python3 - <<'END'
import csv
def read(name):
    return list(csv.DictReader(open(f"tables/{name}.csv", encoding="utf-8"), strict=True))
assert read("regions")[0]["name"].startswith('</script><b id=x>"größe", 1')
assert float(read("functions")[0]["memory.miss_ratio.L2.value"]) == 1
assert sum(int(row["calls"]) for row in read("mpi_calls") if row["routine"] == "MPI_Allreduce") == 1600
END
}

@test "exports carry call paths" {
    made_up_job 16
    memtrace export --folded | grep -x '(driver);(walk) 600'
    command -v callgrind_annotate || skip "valgrind is not installed"
    memtrace export --callgrind -o callgrind.out
    callgrind_annotate --inclusive=yes callgrind.out | grep -E '^10,000,000 \(100.0%\).*\(driver\)'
}

@test "diff finds nothing between a run and itself" {
    made_up_job 16
    memtrace diff --json . . | jq -e '[.changes[].verdict] | unique == ["same"]'
}

@test "the first screen gives the verdict and the best findings, and --section chooses" {
    made_up_job 16
    memtrace report | head -n 40 >screen
    grep -E '^Verdict: Start in \(walk\): a stride wastes' screen
    [[ $(grep -c '^     Remedy: ' screen) -ge 2 ]]
    memtrace report --section ' MPI, objects' --section=regions >chosen
    diff <(grep -E '^[A-Z]' chosen | cut -d ' ' -f 1 | uniq) <(printf '%s\n' Job MPI Regions Data)
    run -2 memtrace report --section loop
    [[ $output == *"no section is called 'loop'; there are "*"findings, loops, "* ]]
}

@test "with no finding, the report says what was ruled out and what was not judged" {
    made_up_run 4
    report_holds '.findings == [] and (.verdict | (.sentence | test("^No fault.*[(]solve[)]")) and
                  (.ruled_out | test("late rank.*caches")) and (.not_judged | test("blocking")))'
}

@test "colour is for terminals only, and NO_COLOR turns it off" {
    made_up_run 4
    on_terminal() { env TERM=xterm "$@" script -qc 'memtrace report' /dev/null | grep -c $'\e' || true; }
    (($(on_terminal NO_COLOR=) > 0 && $(on_terminal NO_COLOR=1) == 0))
    run ! grep $'\e' <(TERM=xterm memtrace report)
}
