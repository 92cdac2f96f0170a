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

-- What a step's ledger needs; then, for the views, its usage, its ledger in core-seconds and its
-- labels, as reports have them. MySQL has no IF NOT EXISTS for a column, so this comes last, and
-- migrate takes a duplicate for success.
ALTER TABLE summary ADD COLUMN (
    stalled_share DOUBLE, waiting_share DOUBLE, mpi_io_share DOUBLE, working_share DOUBLE,
    cpu_seconds DOUBLE, blocked_seconds DOUBLE, runnable_seconds DOUBLE, holder_blocked_share DOUBLE,
    idle_nodes DOUBLE, read_bytes DOUBLE, written_bytes DOUBLE, peak_memory_bytes DOUBLE,
    node_memory_bytes DOUBLE, gpu_busy_seconds DOUBLE, gpus_used DOUBLE, gpus_simulated DOUBLE,
    role_share DOUBLE, threads DOUBLE, thread_wait_share DOUBLE, programs TEXT,
    node_seconds DOUBLE, ledger_working DOUBLE, ledger_busy DOUBLE, ledger_lost DOUBLE,
    ledger_waiting DOUBLE, ledger_stalled DOUBLE, ledger_io DOUBLE, ledger_idle DOUBLE,
    ledger_unused DOUBLE, ledger_unknown DOUBLE, ledger_wasted DOUBLE,
    wasted_node_seconds DOUBLE, wasted_joules DOUBLE,
    application TEXT, motif TEXT, area TEXT);
