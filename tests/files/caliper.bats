# SPDX-License-Identifier: GPL-2.0-or-later
# workviz show on Caliper traces. The expected values for ExaMiniMD come from an independent
# reading of the same files, by exact interval arithmetic.
load helpers
load ../page/helpers

# rounds FILTER: `to(N)` is a number rounded to N decimals.
rounds() {
    holds "def to(\$n): . * pow(10; \$n) | round / pow(10; \$n); $1"
}

# page_data PAGE: sets $json to the first step as the page is given it.
page_data() {
    json=$(sed -n 's|^<script type="application/json" id="data">\(.*\)</script>$|\1|p' "$1" | jq '.steps[0] | del(.traces)')
}

# late RANK WORLD [SKEW]: rank 0 works for 100 ms before each of three meetings; others for 40 ms.
late() {
    local events=() at=$((1000 + ${3:-0})) work=$(($1 ? 40000 : 100000))
    for _ in 1 2 3; do
        events+=("$at+kforce" "$((at + work))-kforce" "$((at + work))+MPI_Allreduce" "$((at += 101000))-MPI_Allreduce")
    done
    cali "$1" "$2" "${events[@]}"
}

# bats test_tags=slow
@test "the balanced sample gives the expected events, rank by rank" {
    examinimd balanced
    json=$(workviz show --format perfetto balanced/*.cali | jq '.otherData.ranks as $ranks |
        .traceEvents | map(select(.ph == "X")) | group_by(.pid) | map(
            def total(f): map(select(f).dur) | [length, (add | round)];
            $ranks[.[0].pid] as $rank | {
                snapshots: $rank.snapshots, events: length, unfenced: total(.cat != "fence")[0],
                last: (map(.ts + .dur) | max - $rank.clock_shift_ns / 1000 | round),
                mpi: total(.name | startswith("MPI_")), collectives: total(.cat == "collective"),
                allreduce: total(.name == "MPI_Allreduce"),
                force: total(.cat == "kernel" and .name == "ForceLJNeigh::compute"),
                neighbours: total(.name == "Neighbor2D::fill_neigh_list_full"),
                energy: total(.name == "ForceLJNeigh::compute_energy")})')
    holds 'map(.snapshots) == [16601, 16529, 16553, 16553] and map(.events) == [7809, 7773, 7785, 7785]'
    holds 'map(.unfenced) == [3215, 3209, 3211, 3211] and map(.last) == [3106501, 3106766, 3106647, 3106123]'
    holds 'map(.mpi) == [[1454, 15988], [1454, 77950], [1454, 67443], [1454, 67993]]'
    holds 'map(.collectives) == [[43, 1247], [43, 35036], [43, 26950], [43, 26330]]'
    holds 'map(.allreduce) == [[42, 1208], [42, 34789], [42, 26689], [42, 26034]]'
    holds 'map(.force) == [[101, 2100710], [101, 2067580], [101, 2071623], [101, 2070194]]'
    holds 'map(.neighbours) == [[7, 561655], [7, 556936], [7, 556997], [7, 557278]]'
    holds 'map(.energy) == [[12, 273141], [12, 268856], [12, 268988], [12, 269557]]'
}

# bats test_tags=slow
@test "the balanced sample gives the expected lost time, groups and slices" {
    examinimd balanced
    show balanced --html page.html
    rounds '.[0] | .status == "complete" and .ranks == 4 and .mpi_calls == 4 * 1454 and .energy_joules == null and
        [(.elapsed_seconds | to(2)), (.lost_seconds | to(3)), (.communication_seconds | to(4)), (.unresolved_seconds | to(3))] ==
            [3.11, 0.062, 0.0067, 0.010] and
        (.culprits | sort_by(.rank) | map(.seconds | to(3))) == [0.048, 0.003, 0.006, 0.006] and
        (.places[0] | .name == "ForceLJNeigh::compute" and (.seconds | to(3)) == 0.031)'
    page_data page.html
    holds '.detail.groups | map(.ranks) == ["1–3", "0"]'
    holds '.detail.slicings[0] | .name == "iterations" and .slices[-1].label == "iteration 101"'
    # Each of WorkVisualizer's slices ends where a phase does.
    # shellcheck disable=SC2016 # jq's variables
    holds '(.detail.slicings[1].slices | map(.end_ns / 1e9)) as $ends |
        [0.012000, 0.344618, 0.923311, 1.521616, 2.130300, 2.730227, 3.106596] | all(. as $at | $ends | any(. - $at | fabs < 0.001))'
}

# bats test_tags=slow
@test "the stalled sample gives the expected lost time, and its two ranks a group of their own" {
    examinimd stalled
    show stalled/data-*.cali --html page.html
    rounds '.[0] | .ranks == 12 and
        [(.elapsed_seconds | to(1)), (.lost_seconds | to(2)), (.communication_seconds | to(4)), (.unresolved_seconds | to(3))] ==
            [25.6, 24.20, 0.0024, 0.012] and
        (.culprits[:2] | map([.rank, (.seconds | to(2))])) == [[0, 12.08], [3, 12.07]] and .culprits[2].seconds <= 0.009 and
        (.places[0] | .name == "Comm::exchange" and (.seconds | to(2)) == 24.00)'
    page_data page.html
    holds '.detail.groups | map(.ranks) == ["1–2, 4–11", "0, 3"]'
}

@test "runs of 1, 2 and 3 ranks work, on clocks that start apart" {
    late 0 1 >one.cali
    show one.cali --html page.html
    holds '.[0] | .status == "complete" and .ranks == 1 and .lost_seconds == 0 and (.communication_seconds | is(0.003))'
    for world in 2 3; do
        for ((rank = 0; rank < world; rank++)); do late $rank $world $((rank * 30000)) >$world-$rank.cali; done
        show $world-*.cali --html page.html
        # Each wait of 60 ms ends with a margin of 16.384 us.
        holds ".[0] | .ranks == $world and (.lost_seconds | is(0.179950848)) and (.startup_seconds | is(0.03 * ($world - 1))) and
            (.culprits | map(.rank)) == [0] and .places[0].name == \"kforce\""
    done
}

@test "a trace of no length has no shares" {
    cali 0 1 0+k 0-k >0.cali
    run -0 workviz show 0.cali --html page.html
    [[ $output == *"Lost time is unknown"* && $output != *nan* ]]
}

@test "some ranks of a run are partial, unless they are asked for as a subset" {
    for rank in 0 2 3; do late $rank 4 >$rank.cali; done
    show 0.cali 2.cali 3.cali --html page.html
    holds '.[0] | .status == "partial" and .lost_seconds == null and .culprits == [] and (.reason | startswith("3 of 4 ranks"))'
    page_data page.html
    holds '.detail | .classes == null and .map.rows == 4 and (.groups | map(.ranks)) == ["2–3", "0"]'
    show --subset 0.cali 3.cali
    holds '.[0] | .ranks == 2 and (.lost_seconds | near(0.18)) and .findings[0].kind == "subset"'
}

# bats test_tags=slow
@test "polling is waiting, MPI_Init is start-up, and clocks that cannot be aligned are said to be" {
    local polls=()
    for ((at = 100000; at < 400000; at += 1000)); do polls+=("$at+MPI_Test" "$((at + 995))-MPI_Test"); done
    cali 0 2 1+main 400000+MPI_Send 400001-MPI_Send >0.cali
    cali 1 2 "${polls[@]}" >1.cali
    show 0.cali 1.cali
    holds '.[0] | .findings[0].kind == "clocks_unaligned" and (.margin_seconds | near(0.0168)) and
        (.lost_seconds | is(0.3 - 0.016777216)) and .places[0].name == "main"'

    cali 0 2 50000-MPI_Init 250000+MPI_Send 250001-MPI_Send >0.cali
    cali 1 2 1+MPI_Init 20000-MPI_Init 20000+MPI_Recv 220001-MPI_Recv >1.cali
    show 0.cali 1.cali
    holds '.[0] | (.startup_seconds | is(0.05)) and (.lost_seconds | is(0.2 - 2 * 16384e-9)) and .places[0].name == "before MPI_Send"'
}

@test "a trace reads the same from a pipe, as Windows saves it, and with escapes" {
    cali 0 1 '1+ka\,b\=c\\d' '9-ka\,b\=c\\d' >0.cali
    show 0.cali
    holds '.[0].kernels[0].name == "ka,b=c\\d"'
    local expected=$json
    show <(cat 0.cali)
    same "$expected" "$json"
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' 0.cali && echo; } >windows.cali
    show windows.cali
    same "$expected" "$json"
}

# bats test_tags=slow
@test "a cut or malformed trace is refused by file and line" {
    late 0 2 >good.cali
    refuses() { # MESSAGE SED-SCRIPT
        sed "$2" good.cali >bad.cali
        fails_with 1 "bad.cali:$1" workviz show bad.cali
    }
    refuses "15: the trace is cut short" 15q
    refuses "15: the trace is cut short: 3 attributes have 0 values" '15{s/,data.*//;q}'
    refuses "1: the trace is cut short" d
    refuses "12: not a Caliper record" '12s/.*/hello/'
    refuses "12: unknown record 'what'" 12s/ctx/what/
    refuses "12: node 99 is used before it is defined" 12s/ref=21/ref=99/
    refuses "12: node 20 is not an attribute" 12s/attr=17/attr=20/
    refuses "12: time.offset.ns '1x' is not a whole number" 12s/101000000/1x/
    refuses "12: time runs backwards" 12s/101000000/5/
    refuses "12: 'kother' ends while 'kforce' is open" 12s/kforce/kother/
    refuses "11: 'kforce' ends, but has not begun" 11d
    refuses "12: rank 1 follows rank 0" '12s/0$/1/'
    refuses "11: rank 2 is not in a world of 2" '11s/0$/2/'
    refuses "12: the line ends in a backslash" '12s/$/\\/'
    refuses "12: the line holds a NUL" '12s/ref/\x00/'
    refuses "11: the event has no time.offset.ns" s/time.offset.ns/other/
    refuses "11: no events" /ctx/d
    refuses "9: a node needs one id" 9s/id=20,//

    cp good.cali twin.cali
    late 1 3 >other.cali
    fails_with 1 "good.cali and twin.cali are both of rank 0" workviz show good.cali twin.cali
    fails_with 1 "good.cali is of a run of 2 ranks, and other.cali of 3" workviz show good.cali other.cali
}
