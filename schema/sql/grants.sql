-- SPDX-License-Identifier: GPL-2.0-or-later
-- `workviz db migrate` runs this after the migrations, with the accounts of workviz.yaml.

GRANT INSERT ON part TO {node};
GRANT INSERT ON drop_count TO {node};

GRANT SELECT, UPDATE, DELETE ON part TO {merge};
GRANT SELECT, INSERT, UPDATE, DELETE ON summary TO {merge};
GRANT SELECT, INSERT, DELETE ON digest_due TO {merge};
GRANT SELECT, DELETE ON drop_count TO {merge};
GRANT SELECT, INSERT, UPDATE ON merge_lock TO {merge};
GRANT SELECT ON migration TO {merge};
GRANT SELECT, INSERT, DELETE ON roll_span TO {merge};
GRANT SELECT, INSERT ON roll_piece TO {merge};

GRANT SELECT (id, cluster, job_id, step_id, node, received, state, note) ON part TO {read};
GRANT SELECT ON summary TO {read};
GRANT SELECT ON digest_due TO {read};
GRANT SELECT ON drop_count TO {read};
GRANT SELECT ON merge_lock TO {read};
GRANT SELECT ON migration TO {read};
GRANT SELECT ON roll_span TO {read};
GRANT SELECT ON roll_piece TO {read};
