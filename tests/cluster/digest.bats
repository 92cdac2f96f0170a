# SPDX-License-Identifier: GPL-2.0-or-later
# The digest in AdminComment, and what it gives to users who hold no password.
load site

comment_of() {
    sacct -nPX -j "$1" -o JobID,AdminComment | sed -n "s/^$1|//p"
}

digests_written() {
    workviz merge && sql_gives "SELECT COUNT(*) FROM summary WHERE job_id >= $1" "$2" &&
        sql_gives "SELECT COUNT(*) FROM digest_due WHERE job_id >= $1" 0
}

setup_file() {
    enrol "$(id -un)" d01
    local script=$BATS_FILE_TMPDIR/script
    # Slurm gives an array's own id to its last task, which is the one that is profiled here.
    cat >"$script" <<'EOF'
#!/bin/bash
[[ $SLURM_JOB_NAME != theirs ]] || scontrol update JobId="$SLURM_JOB_ID" AdminComment=JS1:theirs
[[ $SLURM_JOB_NAME == array && $SLURM_ARRAY_TASK_ID != 3 ]] || srun --workviz true
srun sh -c 'exit 3'
true
EOF
    # So that of the jobs that are not profiled, none is long enough for a digest.
    sed -i 's/least_seconds: 2/least_seconds: 300/' "$WORKVIZ_CONF"
    plain=$(sbatch --parsable -A d01 -o /dev/null -N2 -n4 --wrap 'srun --workviz imbalanced fixed 2 1')
    theirs=$(sbatch --parsable -o /dev/null -J theirs "$script")
    array=$(sbatch --parsable -o /dev/null -J array --array 1-3 "$script")
    het=$(sbatch --parsable -o /dev/null -n1 --wrap 'srun --mpi=none --workviz --het-group=0 true' : -n1)
    export plain theirs array het
    for job in "$plain" "$theirs" "$array" "$het"; do
        eventually job_ended "$job"
    done
    eventually accounting_is_complete
    eventually digests_written "$plain" 14
    due_again "" # with the script too, which may have been merged after the digest was written
    workviz merge
}

teardown() {
    unplant_jobs
}

teardown_file() {
    sed -i 's/least_seconds: 300/least_seconds: 2/' "$WORKVIZ_CONF"
    sed -i '/^PrivateData/d' "$SANDBOX/etc/slurmdbd.conf"
    service stop slurmdbd
    service start slurmdbd
}

# Makes $plain's digest due again, with this as its comment.
due_again() {
    sql "UPDATE slurm_acct_db.sandbox_job_table SET admin_comment = '$1', system_comment = NULL WHERE id_job = $plain;
         INSERT INTO digest_due (cluster, job_id, job_db_inx)
         SELECT DISTINCT cluster, job_id, job_db_inx FROM summary WHERE job_id = $plain"
}

@test "sacct shows the digest, and a user without the password gets the job's figures from it" {
    [[ $(comment_of "$plain") =~ ^workviz:1\ lost=[0-9.]+%\ 0=[0-9.,e+-]+\ batch=[0-9.,e+-]+$ ]]
    needs_users
    json=$(jq -s 'map(.steps[0])' <(workviz job "$plain" --format json) <(as "$alice" workviz job "$plain" --format json))
    holds '.[1] | .status == "complete" and .ranks == 4 and .culprits[0].rank == 2 and .energy_simulated'
    # shellcheck disable=SC2016 # jq's variable
    holds '[("elapsed_seconds", "lost_seconds", "lost_fraction", "mpi_calls", "energy_joules", "mean_node_watts") as $key
        | .[0][$key] / .[1][$key] - 1 | fabs] | max < 1e-3'
    holds '.[0].places != [] and .[1].places == []'
    run -0 as "$alice" workviz job "$plain"
    [[ $output == *[Ll]ost*"rank 2"* && $output != *"(null)"* ]]
}

@test "another tool's text, siblings and the derived exit code are left alone" {
    [[ $(comment_of "$theirs") == JS1:theirs ]]
    [[ $(comment_of "${array}_3") == "workviz:1"*" 0=2,"* ]]
    [[ $(comment_of "$het+0") == "workviz:1"*" 0=2,"* ]]
    sql_gives "SELECT COUNT(*) FROM slurm_acct_db.sandbox_job_table WHERE IFNULL(admin_comment, '') = ''
               AND (id_array_job = $array OR het_job_id = $het)" 3
    [[ $(sacct -nPX -j "$array" -o DerivedExitCode | sort -u) == 3:0 ]]

    local digest text
    digest=$(comment_of "$plain")
    for text in "$digest and a note" "workviz:2 of the future"; do
        due_again "$text"
        workviz merge
        [[ $(comment_of "$plain") == "$text" ]]
    done
    fails_with 1 "digest of version 2; this workviz reads up to version 1" \
        workviz job "$plain" --config "$(conf_with '/^  read:/d')"
    due_again "workviz:1"
    workviz merge
    [[ $(comment_of "$plain") == "$digest" ]]
}

# comments_are FIRST LAST TEXT: the start of each job's two comments.
comments_are() {
    sql_gives "SELECT GROUP_CONCAT(LEFT(IFNULL(admin_comment, ''), 7), '/', LEFT(IFNULL(system_comment, ''), 7)
         ORDER BY id_job SEPARATOR ' ') FROM slurm_acct_db.sandbox_job_table WHERE id_job BETWEEN $1 AND $2" "$3"
}

@test "text that another tool stores between the merge's read and its write is kept" {
    planted_parts 910001 3
    hold_locks "UPDATE slurm_acct_db.sandbox_job_table SET admin_comment = 'JS1:new' WHERE job_db_inx = 910002"
    workviz merge 3>&- &
    local merge=$!
    eventually sql_gives "SELECT COUNT(*) FROM information_schema.processlist
                          WHERE info LIKE 'update%admin_comment%job_db_inx=910002%'" 1
    let_go
    wait "$merge"
    comments_are 910001 910003 "workviz/ JS1:new/workviz workviz/"
    json=$(workviz job 910002.0 --format json --config "$(conf_with '/^  read:/d')")
    step_holds '.status == "complete" and .ranks == 128'
}

@test "where another tool fills AdminComment, digests leave it empty, and users get figures or the reason" {
    planted_parts 910001 5
    sql "UPDATE slurm_acct_db.sandbox_job_table SET admin_comment = 'JS1:old' WHERE id_job IN (910001, 910002);
         UPDATE slurm_acct_db.sandbox_job_table SET system_comment = 'a fault' WHERE id_job IN (910002, 910003)"
    workviz merge
    sacctmgr -i modify job jobid=910005 set AdminComment=js1:new
    comments_are 910001 910005 "JS1:old/workviz JS1:old/a fault /a fault /workviz js1:new/workviz"
    sql_gives "SELECT COUNT(*) FROM digest_due WHERE job_id > 900000" 0

    export WORKVIZ_CONF
    WORKVIZ_CONF=$(conf_with '/^  read:/d')
    json=$(workviz job 910005.0 --format json)
    step_holds '.status == "complete" and .lost_share > 0'
    json=$(workviz job 910002.0 --format json)
    step_holds 'unknown("lost_share") and (.reason | contains("another tool"))'
    json=$(workviz report --month 2025-03 --format json)
    holds '.tables[0].overall.measured_percent | is(60)'
}

@test "without node.publish_watts a digest has no energy, and the summary has" {
    due_again ""
    workviz merge --config "$(conf_with 's/^node:/&\n  publish_watts: false/')"
    # Read as by a user whose own configuration hides nothing.
    json=$(workviz job "$plain" --format json --config "$(conf_with '/^  read:/d')")
    step_holds '.lost_seconds > 0 and unknown("energy_joules") and unknown("mean_node_watts")'
    json=$(workviz job "$plain" --format json)
    step_holds '.energy_joules > 0 and .mean_node_watts > 0'
    due_again ""
    workviz merge
}

@test "a job of 10,000 steps stays under the cap, and its account's table is the same as staff's" {
    needs_users
    planted_job 900001 d02 10000 "$(date -d 2025-05-01 +%s)"
    sql "INSERT INTO digest_due (cluster, job_id, job_db_inx) VALUES ('sandbox', 900001, 900001)"
    workviz merge
    local digest report=(workviz report -A "d01,d02" --by account --format json)
    digest=$(comment_of 900001)
    echo "$digest"
    [[ $digest == "workviz:1 lost=24."[78]"% 99=0,"*" others="* ]]
    ((${#digest} <= 1024))

    for period in --month=2025-05 "--start=$(date -d yesterday +%F)"; do
        json=$(jq -s . <("${report[@]}" "$period") <(as "$alice" "${report[@]}" "$period"))
        # shellcheck disable=SC2016 # jq's variable
        holds 'map(.tables[0].rows[0]) | .[0].group == .[1].group and .[0].lost_node_hours > 0 and
            ([("lost_node_hours", "lost_percent", "measured_percent") as $key | .[0][$key] / .[1][$key] - 1 | fabs] | max < 1e-4)'
        holds 'map(.tables[0].rows[0].lost_kwh) | .[1] == null or (.[0] / .[1] | within(1; 1e-3))'
        holds '.[1].notes | any(contains("digests"))'
    done
    json=$(as "$alice" workviz job 900001.5000 --format json)
    step_holds '.status == "partial" and unknown("lost_seconds") and (.reason | contains("worst steps"))'
    json=$(as "$alice" workviz worst -A d02 --month 2025-05 -n 1000 --format json)
    holds '.steps | map(select(.lost_percent)) | length > 5 and all(.lost_percent | near(49.5))'
}

@test "with PrivateData=jobs there is no digest unless the site turns it on, and then others are not shown it" {
    needs_users
    enrol "$alice" d03
    echo PrivateData=jobs >>"$SANDBOX/etc/slurmdbd.conf"
    service stop slurmdbd
    service start slurmdbd
    due_again ""
    workviz merge
    comments_are "$plain" "$plain" /
    sql_gives "SELECT COUNT(*) FROM digest_due" 0

    due_again ""
    workviz merge --config "$(conf_with '' 'merge: { digest: on }')"
    [[ $(comment_of "$plain") == "workviz:1 lost="* ]]
    fails_with 1 "no job $plain" as "$alice" workviz job "$plain"
    json=$(as "$alice" workviz report -A d01 --format json)
    holds '.tables[0].rows == []'
}
