-- SPDX-License-Identifier: GPL-2.0-or-later
-- The accounts that each cluster uses, so that one's migrate does not lock another out.
CREATE TABLE IF NOT EXISTS cluster_account (
    id            INT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
    cluster       VARCHAR(64) NOT NULL,
    user          VARCHAR(128) NOT NULL,
    host          VARCHAR(255) NOT NULL,
    password_file TEXT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_general_ci;

-- A row for each cluster that has ever been merged. A merge locks it while it runs.
CREATE TABLE IF NOT EXISTS merge_lock (
    cluster VARCHAR(64) NOT NULL PRIMARY KEY
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_general_ci;

INSERT IGNORE INTO merge_lock SELECT DISTINCT cluster FROM summary;

-- The step's part of its job's allocation, as reports count it, and what its ledger needs. MySQL
-- has no IF NOT EXISTS for a column, so this comes last, and migrate takes a duplicate for success.
ALTER TABLE summary ADD COLUMN node_seconds DOUBLE, ADD COLUMN stalled_share DOUBLE,
    ADD COLUMN waiting_share DOUBLE, ADD COLUMN mpi_io_share DOUBLE, ADD COLUMN working_share DOUBLE;
