-- SPDX-License-Identifier: GPL-2.0-or-later
-- `workviz db migrate` runs this for its cluster, if Slurm's tables are on the same server.

-- Every step of Slurm's, with its summary if it has one. Node-hours count whole nodes.
-- Without the CAST, MariaDB 10.11 puts all accounts in one group under GROUP BY account.
CREATE OR REPLACE SQL SECURITY INVOKER VIEW `{cluster}_steps` AS
SELECT j.id_job AS job_id, s.id_step, s.step_het_comp, j.job_db_inx, j.id_user AS uid, a.user,
    CAST(IF(j.account != '', j.account, a.acct) AS CHAR(255)) AS account,
    j.`partition`, j.job_name, s.step_name,
    s.time_start, NULLIF(s.time_end, 0) AS time_end, s.nodes_alloc AS nodes,
    s.nodes_alloc * (CAST(NULLIF(s.time_end, 0) AS SIGNED) - CAST(s.time_start AS SIGNED)
        - CAST(s.time_suspended AS SIGNED)) / 3600e0 AS node_hours,
    s.nodes_alloc * (CAST(NULLIF(s.time_end, 0) AS SIGNED) - CAST(s.time_start AS SIGNED)
        - CAST(s.time_suspended AS SIGNED)) / 3600e0 * m.lost_share AS lost_node_hours,
    m.status, m.executable, m.ranks, m.elapsed_seconds, m.lost_seconds, m.lost_fraction,
    m.lost_share, m.energy_joules, m.mean_node_watts, m.energy_simulated
FROM `{slurm}`.`{cluster}_step_table` s
JOIN `{slurm}`.`{cluster}_job_table` j ON j.job_db_inx = s.job_db_inx
LEFT JOIN `{slurm}`.`{cluster}_assoc_table` a ON a.id_assoc = j.id_assoc
LEFT JOIN summary m ON m.cluster = {cluster_text} AND m.job_db_inx = s.job_db_inx
    AND m.id_step = s.id_step AND m.step_het_comp = s.step_het_comp AND m.job_id = j.id_job;

-- Those of them that have a lost-time measurement.
CREATE OR REPLACE SQL SECURITY INVOKER VIEW `{cluster}_measured_steps` AS
SELECT * FROM `{cluster}_steps` WHERE status = 'complete';

GRANT SELECT ON `{cluster}_steps` TO {read};
GRANT SELECT ON `{cluster}_measured_steps` TO {read};
