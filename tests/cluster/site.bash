# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# For the tests of what a site sees: other users, and a database that is changed behind Slurm's back.

load ../cluster/helpers

# Two ordinary users that every system has.
alice=daemon
bob=bin

needs_users() {
    ((EUID == 0)) || skip "it takes root to act as other users"
    chmod a+x "$BATS_RUN_TMPDIR" "$BATS_RUN_TMPDIR"/{file,test} 2>/dev/null || true
    chmod a+rwx .
}

# as USER COMMAND...
as() {
    timeout -k 5 60 setpriv --reuid "$1" --regid "$(id -g "$1")" --clear-groups \
        env HOME="$SANDBOX/tmp/n1" TMPDIR="$SANDBOX/tmp/n1" "${@:2}"
}

# enrol USER ACCOUNT
enrol() {
    sacctmgr -i add account "$2" >/dev/null || true
    sacctmgr -i add user "$1" account="$2" >/dev/null || true
}

service() {
    "$top/etc/sandbox" "$1" "$SANDBOX" "$2"
}

# as_account ROLE QUERY
as_account() {
    MYSQL_PWD=$(cat "$SANDBOX/etc/$1.password") mariadb --no-defaults -S "$SANDBOX/run/mysql.sock" \
        -u "workviz_$1" --skip-column-names workviz -e "$2"
}

# hold_locks STATEMENTS: runs them in a transaction, which stays open until let_go commits it.
hold_locks() {
    mkfifo statements
    mariadb --defaults-file="$SANDBOX/etc/my.cnf" --unbuffered workviz <statements >held 3>&- &
    holder=$!
    exec {to_holder}>statements
    echo "START TRANSACTION; $1; SELECT 'held';" >&"$to_holder"
    eventually grep held held
}

let_go() {
    printf 'COMMIT;\nquit\n' >&"$to_holder"
    rm statements
    wait "$holder"
}

# sql_gives QUERY RESULT
sql_gives() {
    local result
    result=$(sql "$1")
    [[ $result == "$2" ]] || {
        echo "$1: gave '$result', not '$2'"
        return 1
    }
}

# move_to_the_past ACCOUNTS TIME DAY: sreport knows only whole hours that are over, so the rows of
# these accounts, which are a list in SQL, move from that time to noon of that day.
move_to_the_past() {
    local shift=$(($(date -d "$2" +%s) - $(date -d "$3 12:10" +%s))) moves='' table column
    for column in job_table.time_{submit,eligible,start,end} {step,suspend}_table.time_{start,end}; do
        table=sandbox_${column%.*} column=${column#*.}
        moves+="UPDATE $table SET $column = $column - $shift WHERE $column > 0 AND job_db_inx IN (SELECT job_db_inx FROM moved);"
    done
    sql "USE slurm_acct_db; CREATE TEMPORARY TABLE moved SELECT job_db_inx FROM sandbox_job_table WHERE account IN ($1); $moves"
}

# certificates NAME...: makes NAME.key, and NAME.pem for 127.0.0.1, which is its own authority.
certificates() {
    local name
    for name; do
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=127.0.0.1 \
            -addext subjectAltName=IP:127.0.0.1 -keyout "$name.key" -out "$name.pem" 2>/dev/null
    done
}

# numbers FIRST LAST: a table with the column seq.
numbers() {
    echo "JSON_TABLE('[$(seq -s, "$1" "$2")]', '\$[*]' COLUMNS (seq INT PATH '\$')) AS numbers"
}

# planted_job ID ACCOUNT STEPS START: a job of the past in Slurm's tables, whose step N takes
# 10 seconds on one node and has a summary in which it lost (N mod 100) / 200 of its usage.
planted_job() {
    sql "SET sql_mode = '';
        INSERT INTO slurm_acct_db.sandbox_job_table (job_db_inx, id_job, id_user, account, \`partition\`, state,
            time_submit, time_eligible, time_start, time_end, nodes_alloc, nodelist, tres_alloc, het_job_offset)
        VALUES ($1, $1, 1, '$2', 'standard', 3, $4, $4, $4, $4 + 10 * $3, 1, 'n1', '1=8,4=1', 4294967294);
        INSERT INTO slurm_acct_db.sandbox_step_table (job_db_inx, id_step, step_name, state, time_start, time_end,
            nodes_alloc, nodelist, task_cnt, tres_alloc)
        SELECT $1, seq - 1, 'lmp', 3, $4 + 10 * (seq - 1), $4 + 10 * seq, 1, 'n1', 8, '1=8,4=1' FROM $(numbers 1 "$3");
        INSERT INTO summary (cluster, job_db_inx, id_step, step_het_comp, job_id, start_time, status, settled,
            lost_share, detail_version, detail)
        SELECT 'sandbox', $1, id_step, step_het_comp, $1, time_start, 'complete', 1, id_step % 100 / 200e0, 1,
            JSON_OBJECT('job_id', $1, 'step_id', CONCAT(id_step), 'status', 'complete', 'ranks', 8,
                'elapsed_seconds', 10, 'lost_share', id_step % 100 / 200e0, 'lost_seconds', id_step % 100 / 17.5e0)
        FROM slurm_acct_db.sandbox_step_table WHERE job_db_inx = $1"
}

# planted_parts FIRST COUNT: that many jobs of the past, each with two steps whose parts wait.
planted_parts() {
    local start=1740787200
    sql "SET sql_mode = ''; USE slurm_acct_db;
        INSERT INTO sandbox_job_table (job_db_inx, id_job, id_user, state, time_submit, time_eligible, time_start,
            time_end, nodes_alloc, nodelist, tres_alloc, het_job_offset)
        SELECT seq, seq, 0, 3, $start, $start, $start, $start + 600, 1, 'n1', '1=128,4=1', 4294967294
        FROM $(numbers "$1" $(($1 + $2 - 1)));
        INSERT INTO sandbox_step_table (job_db_inx, id_step, state, time_start, time_end, nodes_alloc, nodelist, tres_alloc)
        SELECT job_db_inx, seq, 3, time_start, time_end, 1, 'n1', tres_alloc
        FROM sandbox_job_table JOIN $(numbers 0 1) WHERE id_job BETWEEN $1 AND $1 + $2 - 1"
    mkdir -p spool
    "$top/build/fill-spool" spool "$start" steps "$1" $((2 * $2))
    sed "s|_dir:.*|_dir: $PWD/spool|" "$WORKVIZ_CONF" | sed -E "s|(password_file: )([^/])|\1${WORKVIZ_CONF%/*}/\2|" >shipper.yaml
    workviz-node --once --node n1 --config shipper.yaml
}

unplant_jobs() {
    sql "DELETE FROM slurm_acct_db.sandbox_step_table WHERE job_db_inx IN
             (SELECT job_db_inx FROM slurm_acct_db.sandbox_job_table WHERE id_job > 900000);
         DELETE FROM slurm_acct_db.sandbox_job_table WHERE id_job > 900000;
         DELETE FROM slurm_acct_db.sandbox_assoc_table WHERE id_assoc > 900000;
         ALTER TABLE slurm_acct_db.sandbox_assoc_table AUTO_INCREMENT = 1;
         DELETE FROM part WHERE job_id > 900000;
         DELETE FROM summary WHERE job_id > 900000; DELETE FROM digest_due WHERE job_id > 900000;
         ALTER TABLE slurm_acct_db.sandbox_job_table AUTO_INCREMENT = 1"
}
