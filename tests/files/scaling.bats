# SPDX-License-Identifier: GPL-2.0-or-later
# How many nodes to ask for, from files of accounting.
load helpers

# runs ROW...: writes jobs.txt. A row is JobID|JobName|State|NNodes|ElapsedRaw|ConsumedEnergyRaw|Partition.
runs() {
    echo 'JobID|JobName|State|NNodes|ElapsedRaw|ConsumedEnergyRaw|Partition|NCPUS' >jobs.txt
    printf '%s\n' "$@" | awk -F'|' -v OFS='|' '{ $8 = 8 * $4; print }' >>jobs.txt
}

scaling() {
    json=$(workviz scaling --input jobs.txt --format json "$@")
}

@test "the largest size that keeps the efficiency is recommended, by the medians of completed runs" {
    runs '1|a|COMPLETED|1|3600|1800000' '2|a|COMPLETED|2|2000|1600000' '3|a|COMPLETED|4|1200|2000000' '4|a|COMPLETED|4|1100|2000000' \
        '5|a|COMPLETED|4|1900|2000000' '6|a|COMPLETED|8|900|3000000' '7|a|TIMEOUT|16|60' '8|b|COMPLETED|16|10' \
        '9|a|COMPLETED|32|5' '9.0|x|FAILED|32|5'
    scaling --name a
    holds '.recommended_nodes == 4 and .cheapest_nodes == 1 and .least_energy_nodes == 2'
    holds '.sizes | map([.nodes, .cores, .speedup, .efficiency]) == [[1, 8, 1, 1], [2, 16, 1.8, 0.9], [4, 32, 3, 0.75], [8, 64, 4, 0.5]]'
    holds '.sizes[2] | .min_seconds == 1100 and .max_seconds == 1900 and .jobs == ["4", "3", "5"] and unknown("cost", "growth")'
    holds '.notes[0] == "Left out: 7 (TIMEOUT), 9 (a step failed)." and (.notes[1] | startswith("5 took 1.7 times"))'
    run -0 workviz scaling 1 2 2 6 --input - <jobs.txt
    [[ $(tr -s ' \n' ' ' <<<"$output") == *" 2 16 2,000 1.80 90% "*"Ask for 2 nodes: it is 1.80 times as fast as 1 node"* ]]
    echo 'cluster: c
findings: { least_scaling_percent: 50 }' >site.yaml
    scaling 1 2 6 --config site.yaml
    holds '.recommended_nodes == 8'
}

@test "weak scaling, and rates by partition" {
    runs '1|a|COMPLETED|2|900||dear' '2|a|COMPLETED|4|1000||cheap' '3|a|COMPLETED|8|1800||cheap' '4|a|COMPLETED|16|1800||other'
    echo 'cluster: c
partitions: { dear: { cost_per_node_hour: 2 }, cheap: { cost_per_node_hour: 1 } }' >site.yaml
    scaling --weak 1 2 3 --config site.yaml
    holds '(.sizes | map(.efficiency) == [1, 0.9, 0.5] and map(.speedup) == [1, 1.8, 2] and .[0].cost == 1)'
    holds '.recommended_nodes == 4 and .cheapest_nodes == 4 and unknown("least_energy_nodes")'
    scaling --weak 1 4 --config site.yaml
    holds '.sizes[1] | unknown("cost")'
}

@test "steps of one job are runs too, and say what grew" {
    cat >jobs.txt <<'DUMP'
JobID,State,Start,End,NNodes,NCPUS,NTasks,Ranks,LostShare,WaitingShare,WorkingShare,StepSeconds,DumpVersion
1,COMPLETED,1800000000,1800001500,4,32,,,,,,,2
1.0,COMPLETED,1800000000,1800001000,1,8,8,8,0,0,1,1000,2
1.1,COMPLETED,1800001000,1800001500,4,32,32,32,0.3,0.1,0.6,500,2
DUMP
    scaling 1.0 1.1
    holds '.recommended_nodes == 1 and (.sizes[1] | .grew == "imbalance" and
        (.growth | (.imbalance | is(0.3)) and (.transfer | is(0.1)) and (.serial | is(0.1)) and .io == 0))'
}

@test "what cannot be compared is refused with its cause" {
    runs '1|a|COMPLETED|2|900' '2|a|COMPLETED|2|1000' '3|a|FAILED|4|10'
    fails_with 1 "has no run 4" workviz scaling 1 4 --input jobs.txt
    fails_with 1 "has no job named 'b*'" workviz scaling --name 'b*' --input jobs.txt
    run -1 workviz scaling 1 2 3 --input jobs.txt
    [[ $output == *"Left out: 3 (FAILED)"*"all of one size"* ]]
    fails_with 2 "either some jobs or --name" workviz scaling --input jobs.txt
}
