# SPDX-License-Identifier: GPL-2.0-or-later
# A seeded mix of jobs whose rows mislead. SEED=N tries another.
load site

# As on a real cluster, the launcher finds itself on the job's first node.
on_n1='unshare -ru sh -c '\''hostname n1 && exec "$@"'\'' -'

# submit NAME SCRIPT OPTION...: starts a job under either account. Its id is then in $NAME.
submit() {
    local account=u0$((RANDOM % 2 + 1))
    export "$1=$(sbatch --parsable --workviz -A "$account" -J "$1" -o "$1.out" "${@:3}" --wrap "$2")"
}

submit_kind() {
    local late="imbalanced once 1 2.$((RANDOM % 10))"
    # shellcheck disable=SC2016 # for the job's shell
    case $1 in
    hydra) submit hydra "$on_n1 mpirun.mpich ${late/ /-mpich }" -N2 --ntasks-per-node=1 ;;
    underfilled) submit underfilled "srun -n2 -c1 --exact $late" -N1 -w n2 --exclusive ;;
    shared) submit shared "srun --exact -n4 $late & srun --exact -n2 $late; wait" -N1 -w n2 -n6 ;;
    array) submit array "srun $late" -N1 -w n1 -n2 --array 1-2 ;;
    shrunk)
        submit shrunk 'srun -N1 -n1 -w n1 sh -c "touch across; until [ -e shrunk ]; do sleep 0.1; done; sleep 3" &
            until [ -e across ]; do sleep 0.1; done; sleep 2
            scontrol update JobId=$SLURM_JOB_ID NumNodes=1; touch shrunk; wait' -N2 --ntasks-per-node=1
        ;;
    esac
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    RANDOM=${SEED:-12}
    enrol "$(id -un)" u01
    enrol "$(id -un)" u02
    export began
    began=$(date +%FT%T)

    submit open_mpi "sleep 1; $on_n1 mpirun.openmpi -n 4 --map-by node imbalanced once 1 3" -N2 --exclusive
    eventually job_ended "$open_mpi"
    # slurmctld looks for jobs that are over their time every 30 s.
    submit timed_out 'srun sh -c "touch timed; sleep 200"' -w n1 -n1 -t 5
    # shellcheck disable=SC2016 # for the job's shell
    submit requeued 'srun sleep 1; [ "$SLURM_RESTART_COUNT" ] && echo again || { scontrol requeue $SLURM_JOB_ID; sleep 60; }' -w n1 -n1
    submit suspended 'srun sh -c "touch resting; until [ -e resumed ]; do sleep 0.1; done; sleep 1"' -w n1 -n1
    eventually test -e timed
    scontrol update JobId="$timed_out" EndTime=now+2

    local kinds=(hydra underfilled shared array shrunk) at
    while ((${#kinds[@]})); do
        at=$((RANDOM % ${#kinds[@]}))
        submit_kind "${kinds[at]}"
        kinds=("${kinds[@]:0:at}" "${kinds[@]:at+1}")
    done
    eventually test -e resting
    eventually sql_gives "SELECT COUNT(*) FROM slurm_acct_db.sandbox_job_table WHERE id_job = $suspended AND time_start > 0" 1
    scontrol suspend "$suspended"
    sleep $((RANDOM % 3 + 3))
    scontrol resume "$suspended"
    touch resumed
    eventually has_restarted "$requeued" grep -q again requeued.out
    for at in "$hydra" "$underfilled" "$shared" "$array" "$shrunk" "$suspended" "$requeued" "$timed_out"; do
        eventually job_ended "$at" || eventually job_ended "$at"
    done
    eventually all_are_merged
}

all_are_merged() {
    workviz merge
    sql_gives "SELECT COUNT(*) FROM slurm_acct_db.sandbox_job_table j
        LEFT JOIN slurm_acct_db.sandbox_step_table s USING (job_db_inx)
        LEFT JOIN summary m USING (job_db_inx, id_step)
        WHERE j.id_job >= $open_mpi AND (j.time_end = 0 OR j.account IS NULL OR (id_step IS NOT NULL AND m.job_id IS NULL))" 0 &&
        sql_gives "SELECT COUNT(*) FROM digest_due WHERE job_id >= $open_mpi" 0
}

report() {
    workviz report -A u01,u02 -S "$began" --format json "$@"
}

look_up() {
    json=$(workviz job "$@" --format json)
}

@test "a step has the same node-hours, kWh and lost share in job, show, worst, report and the views" {
    local worst label job step row
    worst=$(workviz worst -A u01,u02 -S "$began" -n 1000 --format json | jq '.steps |= map(select(.lost_percent))')
    json=$worst
    holds "[.steps[].step] | sort == ([\"$open_mpi.0\", \"$hydra.0\", \"$underfilled.0\", \"$shared.0\", \"$shared.1\",
        \"${array}_1.0\", \"${array}_2.0\"] | sort)"
    for label in $(jq -r '.steps[].step' <<<"$worst"); do
        look_up "$label"
        read -r job step < <(jq -r '.steps[0] | "\(.job_id) \(.step_id)"' <<<"$json")
        row=$(as_account read "SELECT JSON_ARRAY(node_hours, lost_node_hours, lost_share, energy_joules * lost_share, nodes)
            FROM sandbox_measured_steps WHERE job_id = $job AND id_step = $step")
        json=$(jq --arg id "$label" --argjson view "$row" --argjson worst "$worst" \
            --argjson show "$(workviz show "$job" --format json)" --arg step "$step" '.steps[0] |
            { job: [.node_hours, .node_hours * .lost_share, .lost_share, .lost_energy_joules, .nodes], view: $view,
              worst: ($worst.steps[] | select(.step == $id) | [.node_hours, .lost_node_hours, .lost_percent / 100, .lost_kwh * 3.6e6, .nodes]),
              show: ($show.steps[] | select(.step_id == $step) | [.node_hours, .lost_share, .lost_energy_joules, .nodes]) }' <<<"$json")
        # shellcheck disable=SC2016 # jq's variables
        holds '[.job, .view, .worst] | transpose | all(.[0] as $x | $x > 0 and all(.[1:][]; within($x; 1e-6)))'
        # A node knows when a step began and ended there, and not in which of its seconds Slurm heard of that.
        # shellcheck disable=SC2016
        holds '.job as $job | (.show[0] - $job[0] | fabs) * 3600 <= 2.01 * $job[4] and
            ([.show[1:], $job[2:]] | transpose | all(.[0] / .[1] | within(1; 1e-6)))'
    done

    row=$(as_account read "SELECT JSON_ARRAY(SUM(lost_node_hours), 100 * SUM(lost_node_hours) / SUM(node_hours),
        SUM(energy_joules * lost_share) / 3.6e6) FROM sandbox_measured_steps WHERE account IN ('u01', 'u02')")
    json=$(report | jq --argjson view "$row" '[$view, (.tables[0].overall | [.lost_node_hours, .lost_percent, .lost_kwh])]')
    holds 'transpose | all(.[0] / .[1] | within(1; 1e-6))'
}

# seconds_of JOB STEP: its length in Slurm's row, less any time by which its end trails its job's.
seconds_of() {
    SLURM_TIME_FORMAT=%s sacct -nP -j "$1" -o JobID,End,ElapsedRaw | awk -F'|' -v step="$1.$2" '
        NR == 1 { end = $2 }
        $1 == step "" { print $3 - ($2 > end ? $2 - end : 0) }'
}

@test "a step has all that its job holds of its nodes, mpirun's first one too, and shares it by CPUs" {
    look_up "$open_mpi.0"
    # From Slurm 23.11 its row has the job's start, and its measured length stands in.
    step_holds ".name == \"imbalanced\" and .nodes == 2 and ((.elapsed_seconds | round) as \$measured |
        .node_hours * 3600 / 2 | is($(seconds_of "$open_mpi" 0)) or is(\$measured))"
    step_holds '.energy_simulated and (.energy_joules / .mean_node_watts / .elapsed_seconds | near(2))'
    look_up "$open_mpi"
    holds '.steps[1] | .step_id == "batch" and .energy_joules < .mean_node_watts * (.elapsed_seconds - 3)'
    look_up "$underfilled.0"
    step_holds ".node_hours * 3600 | is($(seconds_of "$underfilled" 0))"
    json=$(workviz show "$underfilled.0" --format json)
    step_holds '.node_hours * 3600 - .elapsed_seconds | fabs < 1'
    json=$(workviz show "$shared" --format json)
    holds '[.steps[] | select(.ranks) | .node_hours * 3600 / (.elapsed_seconds + 1)] | length == 2 and add < 0.9'
    look_up "$shared"
    holds "[.steps[].node_hours] | add * 3600 | is(0.75 * $(sacct -XnP -j "$shared" -o ElapsedRaw))"
}

@test "job gives a time limit, an array task's own id, each attempt, and a step across a resize" {
    look_up "$timed_out.0"
    step_holds '.state == "TIMEOUT"'
    run -0 workviz job "$timed_out.0"
    [[ $output == *"time limit"* ]]
    [[ $(tail -n 12 "$BATS_FILE_TMPDIR/timed_out.out") == *"Job $timed_out (timed_out): timed out, "*"workviz job $timed_out" ]]
    json=$(report --by state)
    holds '[.tables[0].rows[].group] | contains(["TIMEOUT"]) and (contains(["CANCELLED"]) or contains(["RESIZING"]) | not)'

    run -0 workviz job "${array}_1.0"
    [[ ${lines[0]} == "Step ${array}_1.0"* ]]
    look_up "$requeued.0"
    holds '[.steps[] | .attempt, .attempts] == [1, 2, 2, 2]'
    look_up "$requeued.0" --attempt 2
    holds '[.steps[].attempt] == [2]'
    fails_with 1 "job $requeued has 2 attempts" workviz job "$requeued" --attempt 3

    look_up "$shrunk.0"
    step_holds '.state == "COMPLETED" and .elapsed_seconds > 5 and .node_hours * 3600 > 2.2'
    look_up "$suspended.0"
    step_holds ".node_hours * 3600 * 8 | is($(seconds_of "$suspended" 0))"
}

@test "the API, SQL, a dump and the digests agree on the mix" {
    local by=(--by "application,account,state")
    report "${by[@]}" --source sql | jq -e .tables >sql.json
    diff sql.json <(report "${by[@]}" --source slurmdb | jq .tables)
    workviz dump -A u01,u02 -S "$began" >dump.csv
    diff sql.json <(report "${by[@]}" -i dump.csv | jq .tables)
    json=$(report --config "$(conf_with '/^  read:/d')" | jq --slurpfile staff sql.json '[$staff[0], .tables] | map(.[0].overall)')
    holds 'map([.node_hours, .lost_node_hours, .lost_kwh]) | transpose | all(.[0] / .[1] | within(1; 1e-3))'
}

@test "each account's cores and GPUs are those of sreport" {
    local day=2025-05-20 account source unit tres seconds
    move_to_the_past "'u01', 'u02'" "$began" "$day"
    # In place of the sandbox's GPUs, which have no type, the jobs are given some by type alone.
    sql "USE slurm_acct_db;
        INSERT INTO tres_table (creation_time, id, type, name) VALUES (1, 1077, 'gres', 'gpu:a100');
        UPDATE sandbox_job_table SET tres_alloc = CONCAT(REGEXP_REPLACE(tres_alloc, ',1001=[0-9]+', ''), ',1077=', nodes_alloc + id_job % 3)
            WHERE account IN ('u01', 'u02');
        SET @t = $(date -d "$day" +%s);
        INSERT INTO sandbox_event_table (time_start, time_end, tres, reason) VALUES (@t - 99999, @t + 199999, '1=16,1077=16', '');
        INSERT INTO sandbox_event_table (time_start, time_end, node_name, state, tres, reason) VALUES (@t + 80000, @t + 86000, 'n1', 1, '1=8', '')"
    service stop slurmdbd
    service start slurmdbd
    for source in sql slurmdb; do
        for unit in core gpu; do
            workviz report -A u01,u02 -S "$day" -E "${day}T23:00" --by account --unit "$unit" --source "$source" --format json >"$source-$unit.json"
        done
    done

    # Slurm 22.05 can leave a resized job's first start in its second row, and sreport then counts that time twice.
    sql "UPDATE slurm_acct_db.sandbox_job_table SET time_start = GREATEST(time_start, time_submit) WHERE id_job = $shrunk"
    sacctmgr -i rollup "$day" 2025-05-21
    sacct -DP -A u01,u02 -S "$day" -E 2025-05-21 -o JobID,JobName,Account,State,Submit,Start,End,Suspended,AllocTRES
    for account in u01 u02; do
        for unit in core:cpu gpu:gres/gpu:a100; do
            tres=${unit#*:} unit=${unit%%:*}
            seconds=$(sreport -nP -t seconds -T "$tres" cluster AccountUtilizationByUser account="$account" start="$day" end=2025-05-21 format=Used | head -n 1)
            json=$(jq -s "map(.tables[0].rows[] | select(.group == \"$account\") | .${unit}_hours * 3600)" {sql,slurmdb}-"$unit".json)
            echo "$account, in $unit-seconds:"
            holds "length == 2 and all(. > 0 and is($seconds))"
        done
    done
    run -0 workviz report -S "$day" -E 2025-05-21
    [[ $output == *"$(sreport -nP -t seconds cluster utilization start="$day" end=2025-05-21 format=Allocated,Down,PlannedDown,Reported |
        awk -F'|' '{ printf "%.1f core-hours, %.1f%% were allocated, %.1f%% down", $4 / 3600, 100 * $1 / $4, 100 * ($2 + $3) / $4 }')"* ]]
    json=$(jq -s 'map(.tables[0].rows[])' {sql,slurmdb}-core.json)
    # shellcheck disable=SC2016 # for jq
    holds '.[] | .core_hours as $all | [to_entries[] | select(.key | test("^(?!wasted).*_core_hours")).value] | length == 9 and (add | is($all))'
    sql "DELETE FROM slurm_acct_db.tres_table WHERE id = 1077"
}
