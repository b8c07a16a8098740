#!/usr/bin/env bats
# The HTML report in a real browser. The scripts in page/ say what a reader tries.
load common

# browse SCRIPT: writes this folder's page, and runs the script's tests on it.
browse() {
    local python=/usr/bin/python3 # the one that Debian's python3-selenium serves
    command -v chromedriver && $python -c 'import selenium' || skip "selenium is not installed"
    memtrace report --html report.html
    timeout 300 $python -B "$SRCDIR/tests/e2e/page/$1.py"
}

@test "the page of 10,000 ranks is small, loads nothing, and works by mouse and keyboard" {
    "$BUILD/obj/tests/programs/reports/made_up_job" 10000 uncertain
    browse large_job
    (($(wc -c <report.html) < 2000000))
    run ! grep -E '<b id=x>|(src|href)="?(https?:)?//' report.html
}
