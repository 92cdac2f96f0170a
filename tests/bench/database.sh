#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# scua on a million steps in slurmdbd's tables, against the sacct call that SCUA starts with.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

start_sandbox
# 500,000 jobs of two steps each, over a month. Every fourth step has a summary.
mariadb --defaults-file=sandbox/etc/my.cnf slurm_acct_db <<'EOF'
SET sql_mode = '';
SET @from = UNIX_TIMESTAMP('2025-03-01');
INSERT INTO sandbox_job_table (job_db_inx, id_job, id_user, account, `partition`, job_name, state,
    time_submit, time_eligible, time_start, time_end, nodes_alloc, nodelist, tres_alloc, id_array_task, het_job_offset)
SELECT seq, seq, 5000 + seq % 499, CONCAT('e', seq % 89), 'standard', 'job', 3, @from + 5 * seq, @from + 5 * seq,
    @from + 5 * seq, @from + 5 * seq + 2 * (60 + seq % 3001), 1 + seq % 16, 'n[1-2]',
    CONCAT('1=', 8 + 8 * (seq % 16), ',2=4000,4=', 1 + seq % 16), 4294967294, 4294967294
FROM seq_1_to_500000;
INSERT INTO sandbox_step_table (job_db_inx, id_step, step_name, state, nodes_alloc, nodelist, task_cnt,
    time_start, time_end, tres_alloc, consumed_energy, req_cpufreq)
SELECT job_db_inx, seq, ELT(1 + id_job % 7, 'vasp_std', 'lmp', 'gmx_mpi', 'python3', 'cp2k.psmp', 'wrf.exe',
        CONCAT('mine_', id_job % 3001)), 3, nodes_alloc, nodelist, 8 * nodes_alloc,
    time_start + seq * (60 + id_job % 3001), time_start + (seq + 1) * (60 + id_job % 3001), tres_alloc,
    nodes_alloc * (60 + id_job % 3001) * (250 + 400 * RAND(1)), 2000000
FROM sandbox_job_table STRAIGHT_JOIN seq_0_to_1 ORDER BY job_db_inx, seq;
INSERT INTO workviz.summary (cluster, job_db_inx, id_step, step_het_comp, job_id, status, lost_share, detail)
SELECT 'sandbox', 2 * seq, 0, 4294967294, 2 * seq, 'complete', RAND(2) / 3, '{}' FROM seq_1_to_250000;
EOF
{ echo Project,Area && seq 0 88 | awk '{ print "e" $1 ",Area " $1 % 8 }'; } >projects.csv

period=(-S 2025-03-01T00:00 -E 2025-04-01T00:00)
for round in {1..5}; do
    measure scua scua -w -t -a projects.csv -c "${period[@]}"
    grep -q '^Overall,.*,1000000,' scua_CodeSize.csv || die "not every step was counted"
    grep -q '23.5% a lost-time' output || die "not every summary was joined"
    ((round == 2)) || continue
    measure sacct sacct -a -P "${period[@]}" \
        -o JobIDRaw,JobName%30,User,Account,NNodes,NTasks,ElapsedRaw,State,ConsumedEnergyRaw,MaxRSS,AveRSS,ReqCPUFreq
    (($(wc -l <output) > 1500000)) || die "sacct did not list every step"
done

printf 'sacct: %.1f s, %.0f MiB. scua: %.2f s.\n' "$(median sacct)" "$(median sacct 2)" "$(median scua)"
verdict "1M steps from the database: times faster than sacct" "$(median sacct) / $(median scua)" ">=" 30
verdict "1M steps from the database: MiB" "$(median scua 2)" "<=" 100
