# SPDX-License-Identifier: GPL-2.0-or-later
# Groupings, charging and the report's first page, from files of accounting.
load helpers
load ../page/helpers

setup() {
    cat >jobs.txt <<'DUMP'
JobID|JobName|User|Partition|Cluster|Submit|Start|End|NNodes|AllocTRES|TotalCPU|ConsumedEnergyRaw
1|lmp|ann|cpu|north|2025-03-01T00:00:00|2025-03-01T01:00:00|2025-03-01T06:00:00|1|billing=10,cpu=10|1-01:00:00|
2|vasp_std|ann|cpu|north|2026-02-01T00:00:00|2026-02-01T00:00:00|2026-02-01T10:00:00|4|billing=40,cpu=40|16-16:00:00|
3|lmp|ann|cpu|north|2026-03-01T21:30:00|2026-03-01T22:00:00|2026-03-02T08:00:00|3|billing=30,cpu=30|6-06:00:00|36000000
4|it's+[1]~|bob|gpu|north|2026-03-31T20:00:00|2026-03-31T22:00:00|2026-04-01T02:00:00|10|billing=1000,cpu=100|16-16:00:00|
DUMP
    echo 'cluster: north
report: { currency: EUR, co2_kg_per_kwh: 0.2 }
partitions: { cpu: { cost_per_node_hour: 2, cost_per_billing_hour: 0.5 } }' >site.yaml
}

@test "usage is cut at the edges of weeks, quarters and years, and goes by size, cluster and executable" {
    report -S 2026-01-01 --by week,quarter,year,size,cluster,executable <jobs.txt
    holds '.tables | map(.rows | map([.group, .node_hours])) == [[["2026-W05", 40], ["2026-W09", 6], ["2026-W10", 24], ["2026-W14", 40]],
        [["2026-Q1", 90], ["2026-Q2", 20]], [["2026", 110]], [["3-4 nodes", 70], ["9-16 nodes", 40]], [["north", 110]],
        [["it'\''s+[1]~", 40], ["vasp_std", 40], ["lmp", 30]]]'
    fails_with 1 "Slurm's tree of accounts" workviz report -i jobs.txt --by account --level 1
}

@test "the entry that the report gives for an unknown program is one that the catalog takes" {
    report <jobs.txt
    holds '.unknown | length == 1 and .[0].node_hours == 40'
    jq -r '.unknown[].catalog_entry' <<<"$json" >catalog.yaml
    report --anonymise <jobs.txt
    holds '.unknown == []'
    report --catalog catalog.yaml <jobs.txt
    holds '.unknown == [] and .rows["it'\''s+[1]~"].node_hours == 40'
}

@test "billing-hours follow the billing TRES, also through a dump; a partition with no rate has no cost" {
    workviz dump -i jobs.txt >own.csv
    for file in own.csv jobs.txt; do
        report --unit billing-hours --by partition --config site.yaml <"$file"
        holds '.rows.cpu | .billing_hours == 750 and .cost == 375'
        holds '(.rows.gpu | .billing_hours == 4000 and unknown("cost", "wasted_cost")) and (.all | unknown("cost"))'
        holds '.notes | any(endswith("with no rate: gpu."))'
    done
    holds '.notes | any(contains("usage factor"))'
    steps lmp,u,e05,1,128,3600,
    fails_with 1 "billing (AllocTRES)" workviz report -i dump.csv --unit billing-hours
    fails_with 2 "Nodeh or Coreh" scua.py -o billing dump.csv
}

@test "the first page has the period beside earlier ones, the savings, and what is not known" {
    run -0 workviz report -i - --month 2026-03 --config site.yaml <jobs.txt
    output=$(tr -s ' ' <<<"$output")
    [[ $output == *"On north, 2 jobs of 2 users used 50.0 node-hours (March 2026). 30.0% of that was wasted."* ]]
    [[ $output == *"10.0 kWh, or 2.00 kg of CO2, counting only the 60.0% of usage that has a reading."* ]]
    [[ $output == *"| February 2026 |"*"| March 2025 |"*"| Node-hours | 50.0 | 40.0 | +25.0% | 5.00 | +900.0% |"* ]]
    [[ $output == *"- LAMMPS: 150.0 core-hours (30.0% of all) were held and not used."* ]]
    [[ $output == *"left out: the machine's capacity; the cost of usage; research areas; lost time."* ]]
    [[ $output == *"| 3-4 nodes | 1 | 30.0 | 30.0 | 30.0 |"*"| 9-16 nodes | 1 | 120.0 |"* && $output != *"## Lost time"* ]]

    # The job that reaches into April does not stand for all of March.
    run -0 workviz report -i <(sed -n '1p;$p' jobs.txt) --month 2026-04
    [[ $output != *"What changed"* && $output == *"the period before; the same period last year"* ]]
}

# bats test_tags=slow
@test "the monthly timer's command leaves markdown beside the page and the CSV" {
    local command
    command=$(sed -n '/^ExecStart=/,/done/p' "$top/etc/systemd/workviz-report.service" |
        sed 's/^ExecStart=//; s/[$][$]/$/g; s/%%/%/g; s|/usr/local/bin/workviz report|workviz report -i jobs.txt|')
    BY=application ASAN_OPTIONS=detect_leaks=0 sh -c "$command"
    grep '^# Usage in ' ./*.md
    grep '^<h1>Usage in ' ./*.html
    grep '^by,group,' ./*.csv
}

# bats test_tags=slow
@test "the page sorts, and prints whole on A4 and Letter" {
    awk 'BEGIN { for (i = 1; i <= 90; i++) { nodes = i == 1 ? 65536 : i
        printf "%d|code%d|user%d|cpu|north|2026-03-02T00:00:00|2026-03-02T01:00:00|2026-03-%02dT01:00:00|%d|cpu=%d|%d-00:00:00|%.0f\n",
            10 + i, i, i, 3 + (i + 26) % 28, nodes, 128 * nodes, 70 * nodes, (i == 7 ? 19000 : 400) * 86400 * nodes * (1 + (i + 26) % 28) } }' >>jobs.txt
    ASAN_OPTIONS=detect_leaks=0 workviz report -i jobs.txt --month 2026-03 --by user --config site.yaml --format html >page.html
    browse report page.html
}
