# SPDX-License-Identifier: GPL-2.0-or-later
# Usage tables from Slurm's accounting, joined with the summaries.
load site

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
    holds '.tables[0].rows[0] | unknown("lost_percent", "lost_node_hours", "lost_kwh", "kwh")'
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
    [[ ${lines[0]} == by,group,subgroup,steps,*,lost_percent,lost_node_hours,lost_kwh,measured_percent,working_core_hours,*,wasted_kwh ]]
    [[ ${lines[2]} == 'area,"Climate, ocean",,1,1,1,1,'*',,,0,'* ]]
}

@test "a period or a user with no jobs gives an empty report" {
    json=$(workviz report --month 2020-01 --format json)
    holds '.tables[0] | .rows == [] and .overall.steps == 0'
    json=$(report -u sys --format json)
    holds '.tables[0].rows == [] and (.notes | any(startswith("Nothing matched") and contains("user sys")))'
    json=$(report -u "$(id -un)" --format json)
    holds '.tables[0].overall.steps >= 2'
}

@test "before the merge has run, job says so, to staff and to users" {
    srun --workviz --workviz-wait=0 -w n1 true
    job=$(last_job)
    eventually accounting_is_complete
    eventually sql_gives "SELECT COUNT(*) FROM part WHERE job_id = $job" 1
    json=$(workviz job "$job" --format json)
    step_holds '.reason | startswith("it is not merged yet")'
    json=$(workviz job "$job" --format json --config "$(conf_with '/^  read:/d')")
    step_holds '.reason | contains("not merged yet")'
    summarise
    step_holds '.reason | contains("merged") | not'
}

# plant ID JOB-VALUES [STEP-VALUES...]: rows in Slurm's tables, whose times count from @t.
plant() {
    local step steps=
    for step in "${@:3}"; do
        steps+="INSERT INTO sandbox_step_table (job_db_inx, id_step, step_name, state, time_start, time_end,
            time_suspended, nodes_alloc, tres_alloc) VALUES ($1, $step);"
    done
    sql "SET sql_mode = '', @t = $(date -d 2025-04-02 +%s); USE slurm_acct_db;
        INSERT INTO sandbox_job_table (job_db_inx, id_job, account, \`partition\`, time_submit, time_eligible, time_start,
            job_name, state, time_end, time_suspended, nodes_alloc, tres_alloc)
        VALUES ($1, $1, 'r$1', 'standard', @t, @t, @t, $2); $steps"
}

@test "accounts roll up Slurm's tree and inherit areas, and billing has the usage factor of the QOS" {
    sacctmgr -i add account r03 parent=r02 >/dev/null
    sacctmgr -i add account r900011 parent=r03 >/dev/null
    sacctmgr -i add qos double usagefactor=2 >/dev/null
    plant 900011 "'lmp', 3, @t + 3600, 0, 1, '1=8,5=24'"
    sql "USE slurm_acct_db; UPDATE sandbox_job_table SET id_qos = (SELECT id FROM qos_table WHERE name = 'double') WHERE id_job = 900011"
    local source level
    for source in sql slurmdb; do
        for level in 1:r02 2:r03 5:r900011; do
            json=$(report -S 2025-04-02 -E 2025-04-03 --source "$source" --by account,area,cluster --level "${level%:*}" --unit billing-hours --format json)
            holds "[.tables[].rows[] | .group, .billing_hours] == [\"${level#*:}\", 48, \"Climate, ocean\", 48, \"sandbox\", 48]"
        done
        run -0 report -S 2025-04-03 -E 2025-04-04 --source "$source"
        [[ $output == *"Nothing matched"* ]]
        run -0 report -S 2025-04-02T00:30 -E 2025-04-02T02:00 --source "$source" --unit billing-hours
        [[ $output == *"On sandbox, 1 job of 1 user used 24.0 billing-hours"* ]]
    done
    unplant_jobs
}

@test "rows that Slurm leaves in odd states are right in reports and in the views" {
    # It starts first, or its row's number would follow those of the planted ones.
    job=$(sbatch --parsable -o /dev/null -n1 --wrap 'sleep 100')
    eventually sql_gives "SELECT COUNT(*) FROM slurm_acct_db.sandbox_job_table WHERE id_job = $job AND time_start > 0" 1

    # A step that ended while suspended; two on part of a node; mpirun's of a newer Slurm.
    plant 900001 "'job', 3, @t + 7200, 3600, 1, '1=8'" "0, 'lmp', 4, @t, @t + 5400, @t + 3600, 1, '1=8'"
    plant 900002 "'job', 3, @t + 3600, 0, 1, '1=4'" "-5, 'batch', 3, @t, @t + 3600, 0, 1, '1=4'" \
        "0, 'lmp', 3, @t, @t + 1800, 0, 1, '1=3'" "1, 'gmx', 3, @t, @t + 1800, 0, 1, '1=1'"
    plant 900003 "'job', 3, @t + 7200, 0, 2, '1=16'" "0, 'prted', 3, @t, @t + 3600, 0, 1, '1=16'" \
        "1, 'prted', 3, @t, @t + 7200, 0, 1, '1=16'"
    local case step source
    for case in 900001.0=1 900002.0=0.1875 900002.1=0.0625 900003.0=2 900003.1=2; do
        step=${case%=*}
        json=$(workviz job "$step" --format json)
        step_holds ".node_hours | is(${case#*=})"
        json=$(as_account read "SELECT node_hours FROM sandbox_steps WHERE job_id = ${step%.*} AND id_step = ${step#*.}")
        holds "is(${case#*=})"
    done

    # A runaway job, and one whose steps are purged.
    plant 900004 "'job', 1, 0, 0, 1, '1=8'" "0, 'wrf.exe', 1, @t, 0, 0, 1, '1=8'"
    plant 900005 "'vasp_std', 3, @t + 3600, 0, 2, '1=16'"
    for source in sql slurmdb; do
        json=$(workviz report -S 2025-04-02 -E 2025-04-03 --source "$source" --format json)
        holds '.tables[0].rows | map({ key: .group, value: .node_hours }) | from_entries |
            .LAMMPS == 1.1875 and .WRF == 24 and .VASP == 2 and .["MPI launcher"] == 4'
        holds '.notes | any(contains("purged"))'
        json=$(workviz report -S "$(date -d '-1 hour' +%FT%T)" --source "$source" --format json)
        holds '.notes | any(test("^Runaway jobs.*: 900004\\. "))'
    done
    unplant_jobs
}
