-- SPDX-License-Identifier: GPL-2.0-or-later
-- Synthetic history in the sandbox's tables: a job for each row of the table `numbers`, one every
-- @gap seconds after @from, with ids from 900001. Each has a script and two steps, and one step in
-- four has a summary. 499 users each keep to one account, two codes and three sizes. One job in a
-- hundred runs for days.
SET sql_mode = '';
INSERT INTO slurm_acct_db.sandbox_job_table (job_db_inx, id_job, id_user, account, `partition`, job_name, state,
    time_submit, time_eligible, time_start, time_end, nodes_alloc, nodelist, cpus_req, timelimit, tres_alloc,
    id_array_task, het_job_offset)
SELECT 900000 + seq, 900000 + seq, IF(who < 3, who, 5000 + who), CONCAT('e', who % 89),
    ELT(1 + who % 3, 'standard', 'standard', 'large'), CONCAT('run', seq % 1000), ELT(1 + dice % 13 DIV 6, 3, 3, 5),
    start - dice % 7200, start - dice % 7200, start, start + 2 * half, nodes, 'n[1-2]', 8 * nodes, 6000,
    CONCAT('1=', 8 * nodes, ',2=', 3000 * nodes, ',4=', nodes, ',5=', 16 * nodes), 4294967294, 4294967294
FROM (SELECT seq, who, dice, FLOOR(@from + @gap * seq) AS start, 1 << who % 4 + dice DIV 13 % 3 AS nodes,
        60 + dice DIV 39 % IF(seq % 100, 5000, 150000) AS half
    FROM (SELECT seq, CRC32(seq) % 499 AS who, CRC32(CONCAT(seq, 'd')) AS dice FROM numbers) AS drawn) AS shaped;

INSERT INTO slurm_acct_db.sandbox_step_table (job_db_inx, id_step, step_name, state, nodes_alloc, nodelist, task_cnt,
    time_start, time_end, tres_alloc, consumed_energy, user_sec)
SELECT job_db_inx, step, IF(step < 0, 'batch', ELT(1 + (id_user + 3 * (id_job % 2)) % 7, 'vasp_std', 'lmp', 'gmx_mpi',
        'python3', 'cp2k.psmp', 'wrf.exe', CONCAT('mine_', id_user))),
    state, IF(step < 0, 1, nodes_alloc), IF(step < 0, 'n1', nodelist), IF(step < 0, 1, cpus_req),
    time_start + (step = 1) * (time_end - time_start) DIV 2, time_end - (step = 0) * (time_end - time_start) DIV 2,
    IF(step < 0, '1=8,4=1', tres_alloc),
    IF(step < 0, 0, nodes_alloc * (time_end - time_start) / 2 * (250 + id_user % 300 + 60 * RAND(1))),
    IF(step < 0, 1, cpus_req * (time_end - time_start) / 2 * (1 - id_user % 10 / 10 * RAND(2)))
FROM slurm_acct_db.sandbox_job_table STRAIGHT_JOIN JSON_TABLE('[-5, 0, 1]', '$[*]' COLUMNS (step INT PATH '$')) AS steps
WHERE job_db_inx > 900000;

INSERT INTO workviz.summary (cluster, job_db_inx, id_step, step_het_comp, job_id, start_time, status, settled,
    lost_share, detail_version, detail)
SELECT 'sandbox', job_db_inx, 0, 4294967294, id_job, time_start, 'complete', 1, RAND(3) / 3, 1, '{"status": "complete"}'
FROM slurm_acct_db.sandbox_job_table WHERE job_db_inx > 900000 AND id_job % 4 > 0;
