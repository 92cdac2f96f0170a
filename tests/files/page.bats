# SPDX-License-Identifier: GPL-2.0-or-later
# The page, in headless Chromium. Every check also fails on a console message or a request.
# bats file_tags=slow
load helpers
load ../page/helpers

@test "each view of a traced run draws, in both themes and at a phone's width" {
    parts run --per-node 2 --splits 4
    workviz show run --html page.html >text
    browse views page.html
}

@test "zoom, slices, filters and the sunburst work by pointer and by keyboard" {
    parts run --per-node 2 --splits 4
    workviz show run --html page.html >text
    browse zoom page.html
}

# bats test_tags=heavy
@test "one slow rank among thousands can be found in the map, and has a group of its own" {
    parts run --ranks 4100 --slow-rank 3001
    workviz show run --html page.html >text
    browse many page.html
}

@test "a view says how to get the data that it lacks, and names stay text" {
    local name='</script><!--<img src=x onerror=alert(1)>@SCRIPT@'
    parts run --splits 5000 --ranks 2 --slow-rank 0 --dropped 9 --kernel "$name"
    parts run --step 1 --slow-ms 10 --start 1800000200
    parts run --step 2 --per-node 2 --start 1800000400
    rm run/1.2-*-n2.part
    workviz show run --job 1.0 --format json | jq --arg name "$name" '.steps[0] += {name: $name,
        deadlock_seconds: 1, lost_seconds: (.steps[0].lost_seconds + 1),
        findings: [{text: $name}, {text: "hidden\u202e\u009b\u2028"}],
        hot_functions: [{name: "planted", seconds: 6, file: "/x/a.c", line: 7}],
        culprits: [.steps[0].culprits[0] | .seconds /= 2 | ., .rank = 1],
        watts_timeline: [300, null, 450]} | .steps[0].culprits[0].node = $name' >summary.json
    cali 1 2 "1+$(printf %s "$name" | sed 's/=/\\=/g')" 5+MPI_Barrier 9-MPI_Barrier >1.cali
    workviz show run summary.json 1.cali --html page.html >text
    browse lacking page.html "$name"
}

# bats test_tags=heavy
@test "the page of the stalled Caliper sample shows its two ranks" {
    examinimd stalled
    workviz show stalled --html page.html >text
    browse stalled page.html
}
