# SPDX-License-Identifier: GPL-2.0-or-later
# workviz show and workviz diff, on a user's own copy of parts.
load helpers
load ../page/helpers

# bats test_tags=slow
@test "the summary fits a terminal at any size, and its timeline shows when time was lost" {
    parts small
    parts large --ranks 1030 --slow-rank 1029
    run -0 env LC_ALL=C workviz show small
    local small_lines=${#lines[@]}
    [[ $output == "Step 1.0: made-up, 4 ranks, 1 node, 100.00 s"$'\n'"  Imbalanced."* ]]
    [[ $output =~ Timeline\ \ 0\ \|[=~]{24}[=~1-8]{23}[1-8]\|\ 100.00\ s ]]
    [[ $output == *"rank 2 on n1"*"solve"*"80  MPI_Allreduce"*"Kernels"*"80  solve"* ]]

    run -0 env LC_ALL=C.UTF-8 workviz show large
    [[ $output == *"1030 ranks, 9 nodes"*"▅"*"rank 1029 on n9"* ]]
    ((${#lines[@]} <= small_lines + 3 && ${#lines[@]} <= 45))
    (($(LC_ALL=C.UTF-8 wc -L <<<"$output") <= 80))
    show large
    holds 'length == 1 and (.[0] | .status == "complete" and .culprits[0].rank == 1029 and (.culprits[0].seconds | near(12)))'
}

@test "--brief names the loss, the ranks, the places and the command that shows more" {
    parts "my run" --per-node 2
    run -0 workviz show --brief "my run"
    [[ $output == *"Imbalanced."*"% of its usage: 0.00"*" node-hours."*"Waited for: rank 2 on n2 (9"* ]]
    [[ $output == *"Where:      solve (100%)"*"Energy: unknown."* ]]
    same "  More: workviz show 'my run' [--html FILE]" "${lines[-1]}"
    ((${#lines[@]} <= 10))

    workviz show "my run" --format json | jq '.steps[0].findings += [{kind: "stall", text: "It hung. Look."}]' >hung.json
    run -0 workviz show --brief hung.json
    same "  Found: It hung." "${lines[-2]}"
}

# bats test_tags=slow
@test "a folder may hold several jobs, steps and attempts, and the same part twice" {
    parts all --per-node 2 --job 7 --slow-rank 0
    parts all --per-node 2 --job 7 --slow-rank 1 --start 1800000500
    parts all --per-node 2 --job 7 --step 1 --slow-rank 2 --start 1800000700
    parts all --per-node 2 --job 8 --slow-rank 3
    cp all/8.0-*-n1.part all/again.part
    touch all/.half-written.part all/notes.txt
    show all all/again.part
    holds 'map([.job_id, .step_id, .status, .culprits[0].rank]) == [[7, "0", "complete", 0],
        [7, "0", "complete", 1], [7, "1", "complete", 2], [8, "0", "complete", 3]]'
    show all --job 7.0
    holds 'map(.culprits[0].rank) == [1]'
    run -0 workviz show all --brief --job 7.1
    [[ ${lines[-1]} == *"workviz show --job 7.1 all "* ]]

    # One attempt's node must not complete the other attempt.
    rm all/7.0-1800000000-n1.part
    show all
    holds 'map(.status) == ["partial", "complete", "complete", "complete"] and .[0].lost_seconds == null'
    fails_with 1 "no part of step 7.5" workviz show all --job 7.5
}

@test "a run may span a batch step and another, or the components of one step" {
    parts mpirun --per-node 2 --first-step -5 --splits 1
    mkdir batch
    mv mpirun/*-n1.part mpirun/*-[01].trace batch
    show batch mpirun --html page.html
    holds 'map({(.step_id): [.status, .culprits[0].rank]}) | add == {batch: ["not_measured", null], "0": ["complete", 2]}'
    run -0 workviz show batch mpirun --job 1.0
    [[ $output == "Step 1.0: "*"rank 2 on n2"*"Traced: 240 events of 4 ranks"* && $output != *batch* ]]

    parts het --per-node 2 --first-step 0
    show het --job 1.0 --wait 0
    holds 'map(.status) | sort == ["complete", "not_measured"]'
    rm het/*-n2.part
    fails_with 1 "not every node" workviz show het --job 1.0 --wait 0
}

@test "--wait returns once every node has reported, and otherwise says what to run later" {
    parts ready --per-node 2
    timeout 100 workviz show --wait 3600 --job 1.0 --brief late >shown &
    mkdir late
    mv ready/*-n1.part late
    fails_with 1 "not every node has reported after 0.2 s; later, run: workviz show --job 1.0 late" \
        workviz show --wait 0.2 --job 1.0 late
    mv ready/*-n2.part late
    wait $!
    grep "rank 2 on n2" shown

    fails_with 1 "not every node" workviz show --wait 0 absent
    fails_with 1 "not every node" workviz show --wait 0 --since 1800000200 late
}

@test "traces become Chrome trace JSON, and what was dropped is said" {
    parts run --per-node 2 --splits 3 --dropped 5 --kernel $'a"b\\\e'
    parts earlier --per-node 2 --splits 1 --start 1700000000
    cp earlier/*.trace run
    json=$(workviz show --format perfetto run)
    holds '[.traceEvents[] | select(.ph == "X")] | length == 400 and
        (map(select(.pid == 3))[0] | .name == "step" and .cat == "region" and .ts == 0 and .dur == 5e6) and
        (map(select(.pid == 2 and .cat == "collective")) | last | .ts == 99.8e6 and .dur == 2e5) and
        (map(select(.cat == "kernel").name) | unique == ["a\"b\\\u001b"])'
    holds '[.traceEvents[] | select(.ph == "M").args.name][2] == "rank 2 on n2, step 1.0 (5 later events dropped)"'
    holds '.otherData.ranks | map(.dropped) == [5, 5, 5, 5]'
    for brief in "" --brief; do
        run -0 workviz show $brief run
        [[ $output == *'a"b\\x1b'*"Traced: 400 events of 4 ranks; 4 reached the cap, and 20 later events were dropped."* ]]
    done

    fails_with 1 "traces need their parts" workviz show run/*.trace
    fails_with 1 "no events to write; run with --workviz=trace" workviz show --format perfetto run/*.part
}

@test "what show prints as JSON can be shown again" {
    parts run
    workviz show run --format json >run.json
    same "$(workviz show run)" "$(workviz show run.json)"
    for change in '.steps = [1]' '.steps[0].status = "Complete"' '.steps[0].lost_seconds = "n/a"' '.steps[0].places[0].seconds = []'; do
        jq "$change" run.json >wrong.json
        fails_with 1 "wrong.json: not what workviz job or show prints" workviz show wrong.json
    done
}

# bats test_tags=slow
@test "the verdict goes by what is known, and says what was not measured" {
    parts run --slow-ms 0
    workviz show run --format json >run.json
    says() { # CHANGE PATTERN
        jq ".steps[0] += $1" run.json >changed.json
        run -0 workviz show changed.json
        # shellcheck disable=SC2053 # a pattern
        [[ $output == *$2* && $output != *nan* && $output != *null* ]]
    }
    local calm='communication_seconds: 1, productive_seconds: 90, parallel_efficiency: 0.9'
    says "{$calm}" "Well balanced."
    says '{}' "Much of the time all ranks wait in MPI."
    says '{communication_seconds: 1, unresolved_seconds: 27}' "too short to blame on any rank."
    says '{load_balance: 0.7}' "Unevenly loaded"
    says '{lost_fraction: 0.25, lost_seconds: 25}' "Badly imbalanced."
    says "{$calm, productive_seconds: null, load_balance: null}" "how evenly they were loaded is not known."
    says '{productive_seconds: null, lost_fraction: 0.25, lost_seconds: 25}' "Much time lost."
    says '{job_label: "6_1", attempt: 1, attempts: 2, state: "TIMEOUT"}' "Step 6_1.0, attempt 1 of 2: *time limit (TIMEOUT)."
    says '{status: "partial", state: "NODE_FAIL"}' "It ended as NODE_FAIL."
    says '{node_hours: 8, lost_share: 0.5, energy_joules: 3600000}' "50.0% of its usage: 4.00 node-hours.*of which lost 0.500 kWh"
    says '{lost_share: null, calls_left_out: "collective"}' "not all of the waiting was measured.*not measured: collective."
    says '{paused_seconds: 5, productive_seconds: 66}' "5.00 s * 5.0%  paused"
    says '{productive_seconds: null, load_balance: null, lost_timeline: [], lost_fraction: 0.1, culprits: [{rank: 3, seconds: 1}]}' "  rank 3"
}

@test "show names the file that it cannot use, and refuses a wrong call" {
    parts run --splits 1
    mkdir empty
    echo words >notes
    fails_with 1 "absent: No such file" workviz show absent
    fails_with 1 "empty: no \*.part or \*.cali file" workviz show empty
    fails_with 1 "notes: not a part" workviz show notes
    fails_with 1 "no/page.html: No such file" workviz show run --html no/page.html
    truncate -s -1 run/*-0.trace
    fails_with 1 "run/*-0.trace: damaged trace" workviz show run
    truncate -s -1 run/*.part
    fails_with 1 "run/*.part: damaged part" workviz show run
    fails_with 2 "give a folder" workviz show
    fails_with 2 "--wait takes a number" workviz show run --wait soon
    fails_with 2 "--job takes a step" workviz show run --job 1
}

@test "diff sets two runs side by side" {
    parts before
    parts after --slow-ms 300
    workviz show before --format json | jq '.steps[0] += {energy_joules: 50000, mean_node_watts: 500}' >a.json
    workviz show after --format json | jq '.steps[0] += {energy_joules: 40000, elapsed_seconds: 90}' >b.json
    json=$(workviz diff a.json b.json --format json)
    holds '.changes | .elapsed_seconds == -10 and (.lost_seconds | near(-9)) and .energy_joules == -10000 and .mean_node_watts == null'
    holds '.places[0] | .name == "solve" and (.change_seconds | near(-9))'
    holds '.calls | map({(.name): .change_seconds}) | add | (.solve | is(-2.25)) and (.MPI_Allreduce | is(2.25))'
    run -0 workviz diff a.json b.json
    [[ $output =~ 100.00\ s\ +90.00\ s\ +-10.00\ s\ +-10%\ +elapsed ]]
    [[ $output =~ 50.0\ kJ\ +40.0\ kJ\ +-10.0\ kJ\ +-20%\ +energy ]]
    [[ $output =~ 500\ W\ +-\ +-\ +power ]]
    [[ $output == *"places that moved most"*"%  solve"* ]]

    parts before --step 1 --slow-ms 300
    fails_with 1 "before has 2 measured steps" workviz diff before after
    json=$(workviz diff before after --job-a 1.1 --format json)
    holds '.changes.lost_seconds == 0 and .changes.energy_joules == null'
    fails_with 2 "give two runs" workviz diff before
}

@test "diff follows a call site through a rebuild, and does not take an unlisted place for zero" {
    step() { jq -n "{steps: [{status: \"complete\", elapsed_seconds: 60, lost_seconds: 30, places: ($1)}]}"; }
    step '[{name: "before MPI_Wait at app+0x10", object: "/old/app", seconds: 20}, {name: "gone", seconds: 10}]' >a.json
    step '[{name: "before MPI_Wait at app+0x48", object: "/new/app", seconds: 5}] + [range(9) | {name: "k\(.)", seconds: 1}]' >b.json
    json=$(workviz diff a.json b.json --format json)
    holds '.places[:3] | map([.name, .before_seconds, .after_seconds]) ==
        [["before MPI_Wait at app+0x48", 20, 5], ["gone", 10, null], ["k0", 0, 1]]'
    run -0 workviz diff a.json b.json
    [[ $output =~ 10.00\ s\ +\<\ 1.00\ s\ +\<\ -9.00\ s\ +gone ]]
}

# bats test_tags=slow
@test "diff says which run is better, and does not take a run that was cut short for a fast one" {
    step() { jq -n "{steps: [{status: \"complete\", elapsed_seconds: 100, nodes: 2, mean_node_watts: 500} + {$1}]}"; }
    ranks() {
        step "$1" >b.json
        json=$(workviz diff a.json b.json --format json)
        holds ".better == $2"
        output=$(workviz diff a.json b.json | tr -s ' \n' ' ')
        echo "$output"
        [[ $output == *"$3"* ]]
    }
    step "" >a.json
    ranks 'elapsed_seconds: 60' '"after"' "B is better: it took 40% less time and 40% fewer node-hours."
    ranks 'nodes: 4' '"before"' "A is better: it took about the same time and 50% fewer node-hours."
    ranks 'elapsed_seconds: 50, nodes: 10' null "B is faster but costs more: it took 50% less time and 2.5 times the node-hours."
    ranks 'elapsed_seconds: 50, nodes: null' '"after"' "B is better: it took 50% less time."
    ranks 'elapsed_seconds: 5, state: "FAILED"' null "B did not run to its end"
    ranks 'elapsed_seconds: 5, unfinished_ranks: 1' null "B did not run to its end"
    ranks 'elapsed_seconds: 102, mean_node_watts: 499.9' null "neither is clearly better."
    [[ $output == *" 500 W 500 W 0 W power"* ]]
}
