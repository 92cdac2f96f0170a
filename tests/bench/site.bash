# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# For the benchmarks of a site's database: a sandbox whose spool and Slurm's tables are filled by hand.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

start=$(date -d 2025-03-01 +%s)
spool=$work/sandbox/var/n1/spool

sql() {
    mariadb --defaults-file=sandbox/etc/my.cnf --batch --skip-column-names workviz -e "SET sql_mode = ''; $1"
}

# slurm_rows FIRST-JOB LAST-JOB STEPS NODES NODE-LIST
slurm_rows() {
    sql "USE slurm_acct_db;
        INSERT INTO sandbox_job_table (job_db_inx, id_job, id_user, account, \`partition\`, job_name, state, time_submit,
            time_eligible, time_start, time_end, nodes_alloc, nodelist, tres_alloc, het_job_offset)
        SELECT seq, seq, 0, CONCAT('e', seq % 89), 'standard', 'job', 3, $start, $start, $start, $start + 600, $4, '$5',
            CONCAT('1=', 128 * $4, ',4=$4'), 4294967294 FROM seq_$1_to_$2;
        INSERT INTO sandbox_step_table (job_db_inx, id_step, step_name, state, nodes_alloc, nodelist, task_cnt, time_start,
            time_end, tres_alloc)
        SELECT $1 + seq DIV $3, seq % $3, 'solver_std', 3, $4, '$5', 128 * $4, $start, $start + 600,
            CONCAT('1=', 128 * $4, ',4=$4') FROM seq_0_to_$((($2 - $1 + 1) * $3 - 1))"
}

expect() {
    [[ $(sql "$1") == "$2" ]] || die "$1 gave $(sql "$1"), not $2"
}

build_project fill-spool
start_sandbox
"$top/etc/sandbox" stop "$work/sandbox" workviz-node
# The sandbox's server is sized for tests. Any slurmdbd host has at least this.
sql "SET GLOBAL innodb_log_file_size = 1073741824"
