#!/usr/bin/env bats
# The HTML report in a real browser. The scripts in page/ say what a reader tries.
load common
load page/browse

@test "the page of 10,000 ranks is small, loads nothing, and works by mouse and keyboard" {
    "$BUILD/obj/tests/programs/reports/made_up_job" 10000 uncertain
    browse large_job
    (($(wc -c <report.html) < 2000000))
    run ! grep -E '<b id=x>|(src|href)="?(https?:)?//' report.html
}
