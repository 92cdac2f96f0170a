-- SPDX-License-Identifier: GPL-2.0-or-later
-- `workviz db migrate` runs this after the migrations, with the accounts of workviz.yaml.

GRANT INSERT ON part TO {node};

GRANT SELECT, UPDATE, DELETE ON part TO {merge};
GRANT SELECT, INSERT, UPDATE, DELETE ON summary TO {merge};
GRANT SELECT ON migration TO {merge};

GRANT SELECT ON summary TO {read};
GRANT SELECT ON migration TO {read};
