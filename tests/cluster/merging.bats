# SPDX-License-Identifier: GPL-2.0-or-later
# A fault of one job's holds up no other, and loses nothing.
load site

teardown() {
    sql "DROP TRIGGER IF EXISTS refuse"
    unplant_jobs
    squeue -h -o %A | xargs -r scancel
}

merged_jobs() {
    sql_gives "SELECT COUNT(DISTINCT job_id) FROM summary WHERE job_id > 900000 AND status = 'complete'" "$1"
}

@test "an SQL error that persists for 2 jobs of 100 leaves 98 merged, and the two named" {
    planted_parts 920001 100
    # One statement fails, and the other ends its connection.
    sql "DELIMITER //
        CREATE TRIGGER refuse BEFORE INSERT ON summary FOR EACH ROW
        IF NEW.job_id = 920007 AND NEW.id_step = 1 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'not this one';
        ELSEIF NEW.job_id = 920060 THEN KILL CONNECTION_ID(); END IF//"
    run -1 --separate-stderr workviz merge
    [[ ${#stderr_lines[@]} == 2 && $stderr == *"job 920007 waits"*"not this one"*"job 920060 waits"* ]]
    merged_jobs 98
    sql_gives "SELECT job_id, COUNT(*) FROM part WHERE job_id > 900000 GROUP BY 1" $'920007\t2\n920060\t2'
    sql_gives "SELECT COUNT(*) FROM slurm_acct_db.sandbox_job_table WHERE id_job > 900000 AND admin_comment != ''" 98
    run -1 workviz doctor
    [[ $output == *"FAIL  backlog "*"could not be merged: 2 (920007,920060)"* ]]

    sql "DROP TRIGGER refuse"
    workviz merge
    merged_jobs 100
    sql_gives "SELECT COUNT(*) FROM part WHERE job_id > 900000" 0
}

@test "a row that someone has locked holds up only its own job" {
    planted_parts 920001 6
    hold_locks "INSERT INTO digest_due VALUES ('sandbox', 920003, 920003, NOW())"
    run -1 workviz merge --config "$(conf_with 's/^database:/&\n  timeout_seconds: 1/')"
    let_go
    [[ $output == *"job 920003 waits"*"Lock wait timeout"* ]]
    merged_jobs 5
}

@test "a table that is locked ends the merge soon, and the next one does the work" {
    planted_parts 920001 40
    hold_locks "LOCK TABLES digest_due READ"
    run -1 workviz merge --config "$(conf_with 's/^database:/&\n  timeout_seconds: 1/')"
    let_go
    [[ ${lines[-1]} == *"Lock wait timeout"* && ${lines[-1]} != *job* ]]
    workviz merge
    merged_jobs 40
}

@test "parts that were set aside can be tried again" {
    planted_parts 920001 1
    sql "UPDATE slurm_acct_db.sandbox_step_table SET nodelist = 'n2' WHERE job_db_inx = 920001;
         UPDATE part SET received = NOW() - INTERVAL 8 DAY WHERE job_id = 920001"
    workviz merge
    sql "UPDATE slurm_acct_db.sandbox_step_table SET nodelist = 'n1' WHERE job_db_inx = 920001"
    workviz merge
    sql_gives "SELECT state, COUNT(*) FROM part WHERE job_id = 920001 GROUP BY 1" $'aside\t2'
    workviz merge --retry
    merged_jobs 1
}

@test "parts are kept for as long as their job runs, so that mpirun's are whole however long it is" {
    unshare -ru true || skip "there are no user namespaces"
    # As on a real cluster, mpirun finds itself on the first node, whose ranks stay in the batch step.
    job=$(sbatch --parsable --workviz --workviz-output=none -N2 -n4 --ntasks-per-node=2 -o out \
        --wrap 'unshare -ru sh -c "hostname n1 && exec mpirun.openmpi imbalanced fixed 1 0.2"
            until test -e stop; do sleep 0.1; done')
    eventually sql_gives "SELECT COUNT(*) FROM part WHERE job_id = $job" 1
    # Whether Slurm has the step or not, and with the part kept or new.
    eventually sql_gives "SELECT COUNT(*) FROM slurm_acct_db.sandbox_step_table s JOIN slurm_acct_db.sandbox_job_table j
                          USING (job_db_inx) WHERE id_job = $job AND j.nodes_alloc > 0 AND s.time_end > 0" 1
    sql "UPDATE part SET received = NOW() - INTERVAL 8 DAY, step_id = step_id + 9 WHERE job_id = $job"
    workviz merge
    sql "UPDATE part SET step_id = step_id - 9 WHERE job_id = $job"
    workviz merge
    workviz merge
    sql_gives "SELECT state FROM part WHERE job_id = $job" kept

    touch stop
    summarise 2
    holds '.steps[] | select(.step_id == "0") | .status == "complete" and .ranks == 4'
    sql_gives "SELECT COUNT(*) FROM part WHERE job_id = $job" 0
}
