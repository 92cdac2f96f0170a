-- SPDX-License-Identifier: GPL-2.0-or-later
-- What the server reads in place of the jobs that ended on one day, or in one month. The merge makes
-- whatever is missing, so any row may be deleted.
CREATE TABLE IF NOT EXISTS roll_span (
    id            BIGINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
    cluster       VARCHAR(64) NOT NULL,
    is_month      BOOLEAN NOT NULL,
    time_from     BIGINT NOT NULL,
    time_until    BIGINT NOT NULL,
    first_start   BIGINT NOT NULL,
    -- A hash of the release, the catalog and the settings that it was made with.
    rules         CHAR(64) NOT NULL,
    -- These tell when Slurm has added or purged rows: how many of its jobs ended then, and how many
    -- steps one of them had.
    job_rows      BIGINT NOT NULL,
    witness       BIGINT UNSIGNED NOT NULL,
    witness_steps BIGINT NOT NULL,
    UNIQUE KEY by_time (cluster, time_from, is_month)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_general_ci;

-- Some of a span's jobs, which all started on the day, or in the month, that begins at started_from.
CREATE TABLE IF NOT EXISTS roll_piece (
    id           BIGINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
    span         BIGINT UNSIGNED NOT NULL,
    kind         TINYINT NOT NULL,
    started_from BIGINT NOT NULL,
    body         LONGBLOB NOT NULL,
    KEY by_span (span, kind, started_from),
    FOREIGN KEY (span) REFERENCES roll_span (id) ON DELETE CASCADE
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_general_ci;
