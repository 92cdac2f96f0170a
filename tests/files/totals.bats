# SPDX-License-Identifier: GPL-2.0-or-later
# Usage adds up to what was allocated, once, whatever the jobs did.
load helpers

header='JobID|JobName|State|Start|End|ElapsedRaw|NNodes|NCPUS|ConsumedEnergyRaw'

@test "a step across midnight on the 31st has an hour, and half its energy, in each month" {
    cat >dump <<EOF
$header
1|job|COMPLETED|2026-01-31T23:00:00|2026-02-01T01:00:00|7200|1|8|
1.0|lmp|COMPLETED|2026-01-31T23:00:00|2026-02-01T01:00:00|7200|1|8|2880000
EOF
    for month in 2026-01 2026-02; do
        report --month "$month" <dump
        holds '.rows.LAMMPS | .node_hours == 1 and .kwh == 0.4 and .node_watts_median == 400'
    done
    report --by application:month,application <dump
    holds '[.rows["LAMMPS 2026-01", "LAMMPS 2026-02"] | .node_hours, .steps] == [1, 1, 1, 0]'
    holds '.tables[1].rows[0] | .steps == 1 and .jobs == 1 and .node_hours == 2'
}

# bats test_tags=slow
@test "a step across a change of the clocks has its true length" {
    for columns in JobID,Start,End,NNodes,Skipped JobID,Start,End,NNodes,Elapsed; do
        for case in '2026-03-29T00:30:00|2026-03-29T02:30:00' '2026-10-25T01:45:00|2026-10-25T02:45:00|1|02:00:00' \
            '2026-10-25T01:45:00|2026-10-25T01:15:00|1|00:30:00'; do
            [[ $case == *'|1|'* ]] || case+='|1|01:00:00'
            TZ='GMT0BST,M3.5.0/1,M10.5.0' report --columns "$columns" <<<"1|$case"
            holds ".all.node_hours == $(awk -F: '{ print $1 + $2 / 60 }' <<<"${case##*|}")"
        done
    done
    report --columns JobID,Start,End,NNodes,Elapsed <<<'1|2026-03-29T00:30:00|2026-03-29T02:30:00|1|01:00:00'
    holds '.all.node_hours == 1'
}

@test "requeued runs, reused ids, array tasks and het components each count once" {
    cat >dump <<EOF
$header
7|a|REQUEUED|2026-01-01T00:00:00|2026-01-01T01:00:00|3600|1|8|
7.0|lmp|CANCELLED|2026-01-01T00:00:00|2026-01-01T01:00:00|3600|1|8|
7|a|REQUEUED|2026-01-01T02:00:00|2026-01-01T03:00:00|3600|1|8|
7.0|lmp|CANCELLED|2026-01-01T02:00:00|2026-01-01T03:00:00|3600|1|8|
7|a|CANCELLED by 1234|2026-01-01T04:00:00|2026-01-01T05:00:00|3600|1|8|
7.0|lmp|CANCELLED by 1234|2026-01-01T04:00:00|2026-01-01T05:00:00|3600|1|8|
7|b|COMPLETED|2026-09-01T00:00:00|2026-09-01T01:00:00|3600|1|8|
7.0|lmp|COMPLETED|2026-09-01T00:00:00|2026-09-01T01:00:00|3600|1|8|
8_1|c|COMPLETED|2026-01-01T00:00:00|2026-01-01T01:00:00|3600|2|16|
8_1.batch|batch|COMPLETED|2026-01-01T00:00:00|2026-01-01T01:00:00|3600|1|8|
8_2|c|COMPLETED|2026-01-01T00:00:00|2026-01-01T01:00:00|3600|2|16|
8_2.batch|batch|COMPLETED|2026-01-01T00:00:00|2026-01-01T01:00:00|3600|1|8|
8_[3-9]|c|PENDING|Unknown|Unknown|0|2|16|
9+0|d|COMPLETED|2026-01-01T00:00:00|2026-01-01T01:00:00|3600|4|32|
9+0.0|gmx|COMPLETED|2026-01-01T00:00:00|2026-01-01T01:00:00|3600|4|32|
9+1|d|COMPLETED|2026-01-01T00:00:00|2026-01-01T01:00:00|3600|8|64|
9+1.0|gmx|COMPLETED|2026-01-01T00:00:00|2026-01-01T01:00:00|3600|8|64|
EOF
    local expected='(.rows | map_values(.node_hours)) == {GROMACS: 12, LAMMPS: 4, "No srun": 4} and .all.jobs == 8 and .rejected_rows == 0'
    report --by application,state <dump
    holds "$expected"
    holds '[.tables[1].rows[].group] == ["COMPLETED", "REQUEUED", "CANCELLED"]'
    report < <(cat dump dump)
    holds "$expected"
    holds '.notes | any(contains("repeat an earlier job"))'
}

@test "time outside steps has its own row, and energy is never added twice" {
    report <<EOF
$header
1|job|COMPLETED|2026-01-01T00:00:00|2026-01-01T01:00:00|3600|4|32|5760000
1.batch|batch|COMPLETED|2026-01-01T00:00:00|2026-01-01T01:00:00|3600|1|8|1440000
1.extern|extern|COMPLETED|2026-01-01T00:00:00|2026-01-01T01:00:00|3600|4|32|5760000
1.0|lmp|COMPLETED|2026-01-01T00:00:00|2026-01-01T00:30:00|1800|4|32|2880000
1.1|gmx|COMPLETED|2026-01-01T00:15:00|2026-01-01T00:30:00|900|4|32|1440000
EOF
    holds '(.rows | map_values(.node_hours)) == {"Outside steps": 2, LAMMPS: 1.5, GROMACS: 0.5}'
    holds '.all | .node_hours == 4 and .steps == 2 and .jobs == 1 and .kwh == 1.6 and .energy_coverage_percent == 100'
}

@test "suspended time is not usage" {
    report <<EOF
$header
1|job|COMPLETED|2026-01-01T00:00:00|2026-01-01T04:00:00|10800|1|8|
1.0|lmp|COMPLETED|2026-01-01T00:00:00|2026-01-01T01:00:00|3600|1|8|
1.1|gmx|COMPLETED|2026-01-01T01:00:00|2026-01-01T03:30:00|5400|1|8|
EOF
    holds '(.rows | map_values(.node_hours)) == {GROMACS: 1.5, LAMMPS: 1, "Outside steps": 0.5}'
}

@test "one absurd energy value is left out, and the coverage stated" {
    report --columns JobID,ElapsedRaw,NNodes,ConsumedEnergyRaw <<<$'1|3600|1|1440000\n2|3600|1|99999999999999\n3|3600|2|18446744073709551614'
    holds '.all | .kwh == 0.4 and .energy_coverage_percent == 25'
    holds '.notes | any(contains("left out: 1."))'
}

@test "node shapes go by partition, and rates add cost and CO2" {
    cat >workviz.yaml <<'EOF'
cluster: c
report: { currency: EUR, cost_per_node_hour: 2, cost_per_kwh: 0.25, co2_kg_per_kwh: 0.5 }
partitions:
  default: { cores: 128, max_watts: 850 }
  gpu: { cores: 32, gpus: 4, max_watts: 3000 }
EOF
    cat >dump <<'EOF'
JobID|Partition|Elapsed|AllocTRES|ConsumedEnergyRaw
1|cpu|01:00:00|cpu=16,mem=62.50G,node=1|7200000
2|gpu|01:00:00|cpu=16,gres/gpu=1,gres/gpu:a100=1,node=1|7200000
EOF
    report --config workviz.yaml --by partition <dump
    holds '.rows.cpu | .node_hours == 0.125 and unknown("kwh") and .cost == 0.25 and unknown("co2_kg")'
    holds '.rows.gpu | .node_hours == 0.5 and .kwh == 1 and .energy_cost == 0.25 and .co2_kg == 0.5'
    report --config workviz.yaml --by partition --unit gpu-hours <dump
    holds '.rows.gpu | .gpu_hours == 1 and .kwh == 0.5 and (has("cost") | not)'
    report --unit core-hours <dump
    holds '.all | .core_hours == 32 and (has("co2_kg") | not)'
    workviz report --config workviz.yaml -i dump | grep 'Costs are in EUR'
}

@test "on real dumps, the totals are those of the rows, and the months add up to the whole" {
    needs_shared_data
    local dump=$data/sacct/xdmod_phillips.log hours
    local columns=JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End,Elapsed,ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,JobName
    hours=$(awk -F'|' '{ n = split($15, t, /[-:]/); sum += $19 * (t[n] / 3600 + t[n - 1] / 60 + t[n - 2] + (n > 3) * 24 * t[1]) }
        END { printf "%.6f", sum }' "$dump")
    report --columns "$columns" --unit core-hours --by month <"$dump"
    holds "(.all.core_hours | is($hours)) and ([.rows[].core_hours] | add | is($hours)) and .rejected_rows == 0"
    report <"$data/sacct/slurm2sql_test-data1.csv"
    holds '.rejected_rows == 0 and .all.node_hours > 3.5'
}

@test "monthly dumps add up to the whole, reported one by one or joined" {
    cat >dump <<EOF
$header
6_1|job|COMPLETED|2026-01-31T23:00:00|2026-03-01T02:00:00|2430000|2|16|
6_1.0|lmp|COMPLETED|2026-01-31T23:00:00|2026-03-01T02:00:00|2430000|2|16|2430000000
EOF
    for case in 01=2 02=1344 03=4; do
        workviz dump -i dump --month "2026-${case%=*}" >"${case%=*}.csv"
        report <"${case%=*}.csv"
        holds ".all | .node_hours == ${case#*=} and (.kwh | is(${case#*=} / 2))"
    done
    report < <(cat 01.csv 02.csv 03.csv 02.csv)
    holds '.all.node_hours == 1350'
    report < <(workviz dump -i 02.csv -S 2026-01-01 -E 2026-02-02)
    holds '.all.node_hours == 48'
    grep '^6_1\.0,lmp,' 02.csv
}
