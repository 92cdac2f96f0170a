# SPDX-License-Identifier: GPL-2.0-or-later
# Parts on their way through the spool and the database.
load site

spooled() {
    compgen -G "$SANDBOX/var/$1/spool/$job.*.part"
}

spool_is_empty() {
    ! spooled "$1"
}

parts_of_job() {
    [[ $(sql "SELECT COUNT(*) FROM part WHERE job_id = $job AND state = '$1'") == "$2" ]]
}

@test "a summary joins Slurm's step row in plain SQL, and its parts are dropped" {
    profile -J joined -N2 -n4 imbalanced fixed 1 0.3
    [[ $(sql "SELECT step_name, status, ranks FROM summary
              JOIN slurm_acct_db.sandbox_step_table USING (job_db_inx, id_step, step_het_comp)
              WHERE job_id = $job") == $'joined\tcomplete\t4' ]]
    parts_of_job new 0
}

@test "with the database stopped the job runs, and its parts wait in the spool" {
    "$top/etc/sandbox" stop "$SANDBOX" mysql
    run -0 srun --workviz --workviz-wait=0 -N2 -n4 imbalanced fixed 1 0.3
    [[ $output == "4 ranks, checksum 336" ]]
    job=$(last_job)
    eventually spooled n1
    eventually spooled n2
    no_node_drained
    for command in merge report "job $job" "db migrate"; do
        # shellcheck disable=SC2086 # several words
        fails_with 1 "database workviz on localhost: Can't connect" workviz $command
    done

    cp "$(spooled n1)" sent.part
    "$top/etc/sandbox" start "$SANDBOX" mysql
    summarise
    step_holds '.status == "complete"'
    eventually spool_is_empty n1

    # A part that is sent again changes nothing, however late.
    cp sent.part "$SANDBOX/var/n1/spool/again.part"
    srun --workviz --workviz-wait=0 -w n1 true
    eventually parts_of_job new 1
    workviz merge --config "$(conf_with '' 'merge: { deadline_seconds: 0 }')"
    parts_of_job new 0
    [[ $(workviz job "$job" --format json) == "$json" ]]
}

@test "a step with a silent node is partial after the deadline, and a late part completes it" {
    "$top/etc/sandbox" stop "$SANDBOX" workviz-node-n2
    srun --workviz --workviz-wait=0 -N2 -n4 imbalanced fixed 1 0.3
    job=$(last_job)
    eventually parts_of_job new 1
    workviz merge
    sql_gives "SELECT COUNT(*) FROM summary WHERE job_id = $job" 0

    WORKVIZ_CONF=$(conf_with '' 'merge: { deadline_seconds: 0 }') summarise
    step_holds '.status == "partial" and .reason == "1 of 2 nodes reported"'
    step_holds 'unknown("lost_seconds") and unknown("energy_joules")'

    "$top/etc/sandbox" start "$SANDBOX" workviz-node-n2
    eventually parts_of_job new 1
    summarise
    step_holds '.status == "complete" and .culprits[0].rank == 1'
    parts_of_job kept 0
}

@test "parts that are only kept cost slurmdbd nothing, and a late component still finds them" {
    local half=(-N1 -n2 imbalanced fixed 1 0.3)
    workviz merge
    sql "DELETE FROM part"
    service stop workviz-node-n2
    # Slurm 22.05's srun can hang at the end of a heterogeneous job, with or without workviz.
    run timeout -k 1 10 srun --workviz --workviz-wait=0 -w n1 "${half[@]}" : -w n2 "${half[@]}"
    job=$(($(last_job) - 1))
    eventually parts_of_job new 1
    WORKVIZ_CONF=$(conf_with '' 'merge: { deadline_seconds: 0 }') summarise
    step_holds '.status == "partial" and .reason == "2 of 4 ranks were recorded"'

    sql "DELETE FROM digest_due"
    service stop slurmdbd
    workviz merge
    service start slurmdbd

    service start workviz-node-n2
    eventually has_summaries $((job + 1)) 1
    summarise
    step_holds '.status == "complete" and .ranks == 4'
    sql_gives "SELECT COUNT(*) FROM part" 0
}

@test "a damaged part is set aside, in the spool or the database, and holds nothing up" {
    echo nonsense >"$SANDBOX/var/n1/spool/bad.part"
    srun --workviz --workviz-wait=0 -w n1 true
    job=$(last_job)
    eventually parts_of_job new 1
    [[ -f $SANDBOX/var/n1/spool/bad.part.damaged ]]

    sql "UPDATE part SET body = CONCAT(body, 'x') WHERE job_id = $job"
    local damaged=$job
    profile -w n1 true
    [[ $(sql "SELECT note FROM part WHERE job_id = $damaged AND state = 'aside'") == *checksum* ]]
    job=$damaged summarise
    step_holds '.status == "partial" and (.reason | contains("checksum"))'
}

@test "each database account can do its job and no more" {
    local table tables case
    tables=$(sql "SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables
                  WHERE table_schema = 'workviz' OR table_name LIKE 'sandbox_job%'")
    [[ $tables == *summary* && $tables == *job_table* ]]
    for table in $tables; do
        run -1 as_account node "SELECT 1 FROM $table"
        [[ $output == *denied* ]]
    done
    for case in 'node DELETE FROM part' "node UPDATE part SET state = 'aside'" 'read SELECT body FROM part' \
        'merge DROP TABLE summary' 'read DELETE FROM summary'; do
        run -1 as_account "${case%% *}" "${case#* }"
        [[ $output == *denied* ]]
    done
    as_account read 'SELECT COUNT(*) FROM summary'
}

@test "migrating again changes nothing, and a newer schema is refused by name" {
    run -0 workviz db migrate
    [[ $output == "The schema is up to date"* ]]

    export WORKVIZ_CONF
    WORKVIZ_CONF=$(conf_with 's/^database:/&\n  name: future/')
    run -0 workviz db migrate
    [[ $output == "Migrated the schema from version 0 to "* ]]
    sql 'INSERT INTO future.migration (version) VALUES (99)'
    fails_with 1 "schema version 99" workviz merge
    fails_with 1 "schema version 99" workviz db migrate
}

@test "a part whose row names another step is set aside" {
    batch -w n1 <<<'srun --workviz --workviz-wait=0 --mpi=none true; srun --mpi=none true'
    eventually parts_of_job new 3
    sql "DELETE FROM part WHERE job_id = $job AND step_id != 0; UPDATE part SET step_id = 1 WHERE job_id = $job"
    summarise
    holds '.steps[1] | .status == "partial" and (.reason | contains("not of the step that its row names"))'
    parts_of_job aside 1
}
