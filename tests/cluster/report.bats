# SPDX-License-Identifier: GPL-2.0-or-later
# Usage tables from Slurm's accounting, joined with the summaries.
load helpers

setup_file() {
    sacctmgr -i add account r01,r02 >/dev/null
    sacctmgr -i add user "$(id -un)" account=r01,r02 >/dev/null
    printf 'Project,Area\nr01,Materials\nr02,"Climate, ocean"\n' >"$BATS_FILE_TMPDIR/projects.csv"
    cp "$SANDBOX/bin/imbalanced" "$BATS_FILE_TMPDIR/vasp_std"

    profile -A r01 -N2 -n16 -J wrapper.sh sh -c "$BATS_FILE_TMPDIR/vasp_std fixed 2 1.5"
    echo "$json" >"$BATS_FILE_TMPDIR/step.json"
    srun -A r02 -N1 -n8 -J wrf.exe sleep 2
    eventually accounting_is_complete
}

report() {
    workviz report -S "$(date -d yesterday +%F)" --projects "$BATS_FILE_TMPDIR/projects.csv" "$@"
}

@test "a step's row agrees with sacct and with its summary" {
    local step hours
    step=$(jq '.steps[0]' "$BATS_FILE_TMPDIR/step.json")
    hours=$(sacct -nP -j "$(jq .job_id <<<"$step").0" -o NNodes,ElapsedRaw | awk -F'|' '{ print $1 * $2 / 3600 }')
    json=$(report -A r01 --by application,motif,area --format json | jq --argjson step "$step" '.step = $step')
    holds '.tables[0].rows[0] | .group == "VASP" and .steps == 1 and .cores_median == 16'
    holds ".tables[0].rows[0].node_hours / $hours - 1 | fabs < 1e-4"
    # shellcheck disable=SC2016 # jq's variable
    holds '.step as $s | .tables[0].rows[0] | [.lost_percent / 100 / $s.lost_share,
        .lost_node_hours / .node_hours / $s.lost_share, .kwh * 3.6e6 / $s.energy_joules,
        .lost_kwh / .kwh / $s.lost_share, .node_watts_median / $s.mean_node_watts,
        .measured_percent / 100] | all(. - 1 | fabs < 1e-6)'
    holds '[.tables[1].rows[:2][].group] == ["Dense linear algebra", "Spectral methods"]'
    holds '[.tables[2].rows[].group] == ["Materials"]'
}

@test "what was not measured is unknown, not zero" {
    json=$(report -A r02 --format json)
    holds '.tables[0].rows[0] | .group == "WRF" and .measured_percent == 0 and .node_hours > 0'
    holds '.tables[0].rows[0] | [.lost_percent, .lost_node_hours, .lost_kwh, .kwh] | all(. == null)'
}

@test "markdown has tables of size, power and lost time, and says that watts are simulated" {
    run -0 report --by application,motif,area
    for by in application motif "research area"; do
        [[ $output == *"## Job size by $by"*"## Node power by $by"*"## Lost time by $by"* ]]
    done
    [[ $output == *"| Climate, ocean "* && $output == *simulated* ]]
}

@test "CSV is one table, with unknown figures empty" {
    run -0 --separate-stderr report -A r02 --by area --format csv
    [[ ${lines[0]} == by,group,subgroup,steps,*,lost_percent,lost_node_hours,lost_kwh,measured_percent ]]
    [[ ${lines[2]} == 'area,"Climate, ocean",,1,1,1,1,'*',,,0' ]]
}

@test "a period or a user with no jobs gives an empty report" {
    json=$(workviz report --month 2020-01 --format json)
    holds '.tables[0] | .rows == [] and .overall.steps == 0'
    json=$(report -u daemon --format json)
    holds '.tables[0].rows == []'
    json=$(report -u "$(id -un)" --format json)
    holds '.tables[0].overall.steps >= 2'
}
