-- SPDX-License-Identifier: GPL-2.0-or-later
-- The jobs whose AdminComment lags behind their summaries. It is written once a job has ended.
CREATE TABLE IF NOT EXISTS digest_due (
    cluster    VARCHAR(64) NOT NULL,
    job_id     INT UNSIGNED NOT NULL,
    job_db_inx BIGINT UNSIGNED NOT NULL,
    since      TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
    PRIMARY KEY (cluster, job_id, job_db_inx)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_general_ci;

-- A node's count of the boards or parts that it had no room for, each time that it has changed.
CREATE TABLE IF NOT EXISTS drop_count (
    cluster   VARCHAR(64) NOT NULL,
    node      VARCHAR(128) NOT NULL,
    kind      ENUM('board', 'part') NOT NULL,
    last_time BIGINT NOT NULL,
    total     BIGINT UNSIGNED NOT NULL,
    PRIMARY KEY (cluster, node, kind, last_time, total)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_general_ci;

-- MariaDB keeps the JSON at a third of its size, unseen by queries. MySQL ignores this.
ALTER TABLE summary MODIFY detail MEDIUMTEXT /*M!100301 COMPRESSED */ NOT NULL;
