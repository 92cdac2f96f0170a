# SPDX-License-Identifier: GPL-2.0-or-later
# What the server gives from its roll-ups, against what staff get from every row. Each test goes on
# from the one before.
load site

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local from resized
    from=$(date -d '-66 days 00:00' +%s)
    sql "CREATE TEMPORARY TABLE numbers SELECT seq FROM $(numbers 1 900); SET @from = $from, @gap = 60 * 86400 / 900;
        $(cat "$workloads/history.sql")"
    # A job that shrank a day after its start, and ended a day later.
    resized=$((from + 40 * 86400 + 100))
    sql "SET sql_mode = ''; INSERT INTO slurm_acct_db.sandbox_job_table (job_db_inx, id_job, id_user, account, \`partition\`,
            state, time_submit, time_start, time_end, nodes_alloc, tres_alloc, het_job_offset) VALUES
        (940001, 940001, 1, 'e1', 'standard', 8192, $resized, $resized, $resized + 86400, 4, '1=32,4=4', 4294967294),
        (940002, 940001, 1, 'e1', 'standard', 3, $resized + 86400, $resized, $resized + 172800, 2, '1=16,4=2', 4294967294)"
    planted_parts 950001 2
    sql "UPDATE part SET state = 'aside' WHERE job_id > 950000"
    workviz merge --roll-up
}

teardown_file() {
    sed -i '/^report:/d' "$WORKVIZ_CONF"
    unplant_jobs
    sql "DELETE FROM roll_span"
}

day() {
    date -d "-$1 days" +%F
}

# both ARGUMENT...: sets $json to the leaves that differ between staff's answer and the server's.
both() {
    workviz "$@" --format json >direct.json
    WORKVIZ_URL=$server_url workviz "$@" --format json --config "$(conf_with '/^  read:/d')" >served.json
    # shellcheck disable=SC2016 # for jq
    json=$(jq -n --slurpfile a direct.json --slurpfile b served.json '[$a, $b | paths(scalars)] | unique
        | { leaves: length, differences: map(. as $at | [$a, $b | getpath($at)] as [$x, $y]
            | select(if [$x, $y | type] == ["number", "number"]
                then ($x - $y | fabs) > (if $at[-1] | tostring | test("node_watts") then 0.5 else 1e-7 * ($x | fabs) + 1e-9 end)
                else $x != $y end) | [$at, $x, $y])[:5] }')
}

agree() {
    both "$@"
    holds '.leaves > 20 and .differences == []'
}

# Behind the back of the merge, a step that ended 30 days ago becomes one of another code.
rolled_up() {
    local change="UPDATE slurm_acct_db.sandbox_step_table SET step_name = REVERSE(step_name) WHERE job_db_inx = 900540 AND id_step = 1"
    sql "$change"
    both report -S "$(day 33)" -E "$(day 20)"
    sql "$change"
    holds '.differences != []'
}

@test "tables, lists and the first page are those of every row, for any period and choice" {
    rolled_up
    agree report -S "$(day 70)" -E "$(day 1)" --by application,motif,state:size,month,executable,cluster
    agree report -S "$(day 25)T13:20" -E "$(day 9)T04:00" --by application,week --unit billing
    agree report --month last -A e1,e2,e3,e4,e5,e6 --by user,partition --unit core
    agree report -S "$(day 50)" -E "$(day 26)" --application lammps --by quarter
    agree jobs -a -S "$(day 50)" -E "$(day 10)T12:00" --sort waste -n 3
    agree jobs -a -S "$(day 60)" -E "$(day 5)" --application GROMACS --finding idle_cpus -n 3
    agree jobs -u "$alice" -S "$(day 25)" -E "$(day 2)"
    diff <(workviz report -S "$(day 30)" -E "$(day 2)") \
        <(WORKVIZ_URL=$server_url workviz report -S "$(day 30)" -E "$(day 2)" --config "$(conf_with '/^  read:/d')")
    run workviz doctor
    [[ $output =~ ok\ +roll-ups ]]
}

@test "a viewer gets no more from roll-ups than from rows" {
    service stop slurmdbd
    json=$(WORKVIZ_VIEWER=$alice workviz report -S "$(day 70)" --by user --format json)
    holds ".tables[0].rows | map(.group) == [\"$alice\"]"
    json=$(WORKVIZ_VIEWER=$alice workviz jobs -A e1 -S "$(day 70)" -E "$(day 1)" -n 1 --format json)
    holds ".matched == $(sql "SELECT COUNT(DISTINCT id_job) FROM slurm_acct_db.sandbox_job_table WHERE id_user = 1 AND id_job > 900000")"
}

@test "they follow late parts, a purge, and rows that Slurm adds or purges" {
    both report --month 2025-03
    json=$(<served.json) && holds '.tables[0].overall | unknown("lost_percent")'
    workviz merge --retry
    agree report --month 2025-03
    json=$(<served.json) && holds '.tables[0].overall.lost_percent > 0'

    workviz db purge --older-than 45
    agree report -S "$(day 70)" -E "$(day 1)"

    planted_job 960001 e1 2 "$(date -d '-10 days' +%s)"
    sql "DELETE FROM slurm_acct_db.sandbox_step_table WHERE job_db_inx BETWEEN 900001 AND 940000 AND time_start < $(date -d '-55 days' +%s)"
    workviz merge
    agree report -S "$(day 70)" -E "$(day 1)"
    rolled_up
}

@test "they follow a change of catalog, at once and when they are made again" {
    printf 'Ours:\n  match: mine_51.*\n' >"$SANDBOX/etc/ours.yaml"
    echo "report: { catalog: ours.yaml }" >>"$WORKVIZ_CONF"
    agree report -S "$(day 70)" -E "$(day 1)"
    run workviz doctor
    [[ $output == *"long views are slow"* ]]
    run -0 workviz merge --roll-up
    agree report -S "$(day 70)" -E "$(day 1)"
    json=$(<served.json) && holds '.tables[0].rows | any(.group == "Ours")'

    sql "UPDATE roll_piece SET body = INSERT(body, 40, 4, 'oops')"
    run -0 --separate-stderr env WORKVIZ_URL="$server_url" workviz report -S "$(day 9)" --config "$(conf_with '/^  read:/d')"
    [[ $stderr == *"a roll-up is damaged"* ]]
}

@test "nodes names a slow node from the database, and nothing where no step ran" {
    local start=1700000000
    sql "SET sql_mode = '';
        INSERT INTO slurm_acct_db.sandbox_step_table (job_db_inx, id_step, nodelist)
        SELECT 970000 + seq, 0, CONCAT('a', seq % 7, ',b[1-6],c', seq % 5) FROM $(numbers 1 40);
        INSERT INTO summary (cluster, job_db_inx, id_step, step_het_comp, job_id, uid, start_time, status, nodes, node_seconds, detail)
        SELECT 'sandbox', 970000 + seq, 0, 4294967294, 970000 + seq, seq % 10, $start, 'complete', 8, 3600,
            JSON_OBJECT('status', 'complete', 'executable', CONCAT('code', seq % 4), 'lost_fraction', 0.3, 'lost_share', 0.25,
                'culprits', JSON_ARRAY(JSON_OBJECT('rank', 9, 'node', 'b4', 'seconds', 10)))
        FROM $(numbers 1 40)"
    json=$(workviz nodes --month 2023-11 --format json)
    run -0 workviz nodes --month 2023-11
    sql "DELETE FROM slurm_acct_db.sandbox_step_table WHERE job_db_inx > 970000"
    holds '.compared_nodes == 18 and (.nodes | length == 1) and (.nodes[0] | .node == "b4" and .lost_node_hours == 10)'
    [[ $output == b4$'\n'"  It held up 40 of its 40 steps, where chance and the codes' habits explain"*6.67* ]]
    run -0 workviz nodes --month 2023-10
    [[ $output == "No step on several nodes was recorded"* ]]
    fails_with 1 "takes the database's read password" workviz nodes --config "$(conf_with '/^  read:/d')"
}
