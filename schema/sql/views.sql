-- SPDX-License-Identifier: GPL-2.0-or-later
-- `workviz db migrate` runs this for its cluster, if Slurm's tables are on the same server.

-- Every step of Slurm's, with its summary if it has one. The merge stores a summarised step's
-- node-seconds as reports count them. For other steps this follows reporter/usage/ as far
-- as one query can. Slurm's columns are unsigned, so they become doubles before any subtraction.
-- Without the CAST, MariaDB 10.11 puts all accounts in one group under GROUP BY account.
CREATE OR REPLACE SQL SECURITY INVOKER VIEW `{cluster}_steps` AS
SELECT job_id, id_step, step_het_comp, job_db_inx, uid, user, account, `partition`, job_name,
    step_name, time_start, time_end, nodes, node_hours, node_hours * lost_share AS lost_node_hours,
    status, executable, ranks, elapsed_seconds, lost_seconds, lost_fraction, lost_share,
    energy_joules, mean_node_watts, energy_simulated, application, motif, area, {ledger}
    ledger_wasted / 3600 AS wasted_core_hours, wasted_node_seconds / 3600 AS wasted_node_hours,
    wasted_joules / 3.6e6 AS wasted_kwh, {wasted_cost} AS wasted_cost
FROM (
    SELECT r.*, COALESCE(node_seconds, node_part * GREATEST(0, CASE
        WHEN id_step = -4 THEN 0
        -- In a job of so many steps, comparing each with each would take too long.
        WHEN EXISTS (SELECT 1 FROM `{slurm}`.`{cluster}_step_table` o
            WHERE o.job_db_inx = r.job_db_inx AND o.id_step = 200)
        THEN IF(id_step < 0, 0, seconds * IF(launcher, nodes, LEAST(nodes, job_nodes * cpus / job_cpus)))
        -- A script has the time that no step ran, or all of a job that ran none.
        WHEN id_step < 0 THEN (
            SELECT IF(COUNT(o.id_step) = 0, job_nodes * seconds,
                seconds - SUM(IF(o.time_end, o.time_end, ended) - 0e0 - o.time_start))
            FROM `{slurm}`.`{cluster}_step_table` o
            WHERE o.job_db_inx = r.job_db_inx AND o.id_step >= 0 AND o.step_name != 'workviz-top')
        WHEN launcher THEN nodes * seconds
        -- A step shares with the others that run beside it, on average.
        ELSE nodes * seconds * (
            SELECT IFNULL(LEAST(1, IF(job_nodes = 1, cpus, job_nodes) * (ended - r.time_start) / SUM(
                (LEAST(IF(o.time_end, o.time_end, ended), ended) - GREATEST(o.time_start, r.time_start))
                * IF(job_nodes = 1, SUBSTRING_INDEX(SUBSTRING(o.tres_alloc, 3), ',', 1), o.nodes_alloc))), 1)
            FROM `{slurm}`.`{cluster}_step_table` o
            WHERE o.job_db_inx = r.job_db_inx AND o.id_step >= 0 AND o.time_start < ended
                AND (o.time_end = 0 OR o.time_end > r.time_start)
                AND (o.id_step = r.id_step OR o.step_name NOT IN ({launchers}, 'workviz-top')))
        END)) / 3600e0 AS node_hours
    FROM (
        SELECT t.*,
            -- What ended while suspended has a Unix time in place of the length of that.
            ended - time_start - IF(suspended > time_start / 2, GREATEST(time_end - suspended, 0),
                suspended) AS seconds
        FROM (
            SELECT j.id_job AS job_id, s.id_step, s.step_het_comp, j.job_db_inx, j.id_user AS uid,
                a.user, CAST(IF(j.account != '', j.account, a.acct) AS CHAR(255)) AS account,
                j.`partition`, j.job_name, s.step_name,
                s.step_name IN ({launchers}) AS launcher,
                -- From Slurm 23.11, mpirun's steps have their job's start and resources.
                IF(s.step_name IN ({launchers}) AND s.time_start <= j.time_start
                        AND SUBSTRING_INDEX(s.tres_alloc, ',', 1) = SUBSTRING_INDEX(j.tres_alloc, ',', 1),
                    COALESCE(m.start_time, (
                        SELECT MAX(o.time_end) FROM `{slurm}`.`{cluster}_step_table` o
                        WHERE o.job_db_inx = s.job_db_inx AND o.id_step = s.id_step - 1
                            AND o.time_end BETWEEN 1 AND s.time_end), s.time_start),
                    s.time_start) AS time_start,
                NULLIF(s.time_end, 0) AS time_end,
                -- State 8192 ends a row of a job that is resized, and not its steps.
                IF(j.time_end = 0 OR j.state = 8192, NULLIF(s.time_end, 0),
                    IF(s.time_end, LEAST(s.time_end, j.time_end), j.time_end)) + 0e0 AS ended,
                s.time_suspended + 0e0 AS suspended,
                -- Open MPI leaves the first node out of its step.
                s.nodes_alloc + (s.step_name IN ('orted', 'prted') AND s.nodes_alloc < j.nodes_alloc)
                    AS nodes,
                j.nodes_alloc AS job_nodes,
                SUBSTRING_INDEX(SUBSTRING(s.tres_alloc, 3), ',', 1) + 0e0 AS cpus,
                SUBSTRING_INDEX(SUBSTRING(j.tres_alloc, 3), ',', 1) + 0e0 AS job_cpus,
                IF(j.nodes_alloc = 1, IFNULL(LEAST(1,
                    SUBSTRING_INDEX(SUBSTRING(j.tres_alloc, 3), ',', 1) / ({cores})), 1), 1) AS node_part,
                m.node_seconds, m.status, m.executable, m.ranks, m.elapsed_seconds, m.lost_seconds,
                m.lost_fraction, m.lost_share, m.energy_joules, m.mean_node_watts, m.energy_simulated,
                m.application, m.motif, m.area, {ledger_columns}
                m.ledger_wasted, m.wasted_node_seconds, m.wasted_joules
            FROM `{slurm}`.`{cluster}_step_table` s
            JOIN `{slurm}`.`{cluster}_job_table` j ON j.job_db_inx = s.job_db_inx
            LEFT JOIN `{slurm}`.`{cluster}_assoc_table` a ON a.id_assoc = j.id_assoc
            LEFT JOIN summary m ON m.cluster = {cluster_text} AND m.job_db_inx = s.job_db_inx
                AND m.id_step = s.id_step AND m.step_het_comp = s.step_het_comp
                AND m.job_id = j.id_job
        ) t
    ) r
) v;

-- Those of them that have a lost-time measurement.
CREATE OR REPLACE SQL SECURITY INVOKER VIEW `{cluster}_measured_steps` AS
SELECT * FROM `{cluster}_steps` WHERE status = 'complete' AND lost_share IS NOT NULL;

GRANT SELECT ON `{cluster}_steps` TO {read};
GRANT SELECT ON `{cluster}_measured_steps` TO {read};
