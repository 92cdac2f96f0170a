-- SPDX-License-Identifier: GPL-2.0-or-later
-- MySQL cannot roll back a change of schema, so every migration must be safe to run twice.

CREATE TABLE IF NOT EXISTS part (
    id        BIGINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
    hash      BINARY(16) NOT NULL UNIQUE,
    cluster   VARCHAR(64) NOT NULL,
    job_id    INT UNSIGNED NOT NULL,
    step_id   INT NOT NULL,
    uid       INT UNSIGNED NOT NULL,
    node      VARCHAR(128) NOT NULL,
    opened_ns BIGINT NOT NULL,
    received  TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
    -- kept: in a partial summary that late parts may complete. aside: unusable; note says why.
    state     ENUM('new', 'kept', 'aside') NOT NULL DEFAULT 'new',
    note      TEXT,
    body      MEDIUMBLOB NOT NULL,
    KEY by_job (cluster, job_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_general_ci;

-- job_db_inx, id_step and step_het_comp are the key of Slurm's <cluster>_step_table.
CREATE TABLE IF NOT EXISTS summary (
    cluster           VARCHAR(64) NOT NULL,
    job_db_inx        BIGINT UNSIGNED NOT NULL,
    id_step           INT NOT NULL,
    step_het_comp     INT UNSIGNED NOT NULL,
    job_id            INT UNSIGNED NOT NULL,
    uid               INT UNSIGNED NOT NULL,
    account           VARCHAR(255),
    start_time        BIGINT NOT NULL,
    status            ENUM('complete', 'partial', 'not_measured') NOT NULL,
    settled           BOOLEAN NOT NULL,
    executable        TEXT,
    nodes             INT UNSIGNED,
    ranks             INT UNSIGNED,
    elapsed_seconds   DOUBLE,
    lost_seconds      DOUBLE,
    lost_fraction     DOUBLE,
    lost_rank_seconds DOUBLE,
    lost_share        DOUBLE,
    energy_joules     DOUBLE,
    mean_node_watts   DOUBLE,
    energy_simulated  BOOLEAN NOT NULL,
    detail_version    SMALLINT UNSIGNED NOT NULL,
    detail            MEDIUMTEXT NOT NULL,
    PRIMARY KEY (cluster, job_db_inx, id_step, step_het_comp),
    KEY by_job (cluster, job_id),
    KEY by_time (start_time)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_general_ci;
