#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# A national machine's load on shipping and merging, with made-up parts in real MariaDB and slurmdbd.
# shellcheck source=tests/bench/site.bash
source "$(dirname "$0")/site.bash"

steps=4000
nodes=5860

slurm_rows 1 $((steps / 2)) 2 1 n1
"$build/fill-spool" "$spool" "$start" steps "$steps"
part_kib=$(find "$spool" -name '*.part' -printf '%s\n' | awk '{ sum += $1 } END { print sum / NR / 1024 }')
measure ship workviz-node --once --node n1
{ cat "$WORKVIZ_CONF" && echo 'merge: { digest: off }'; } >sandbox/etc/no-digest.yaml
measure merge workviz merge --config sandbox/etc/no-digest.yaml
sql "INSERT INTO digest_due (cluster, job_id, job_db_inx) SELECT DISTINCT cluster, job_id, job_db_inx FROM summary"
measure digests workviz merge
expect "SELECT COUNT(*) FROM summary WHERE status = 'complete' AND ranks = 128 AND lost_share > 0.1" "$steps"
expect "SELECT COUNT(*) FROM slurm_acct_db.sandbox_job_table WHERE admin_comment LIKE 'workviz:1 lost%'" $((steps / 2))
printf '%d steps of 128 ranks, in parts of %.0f KiB: shipped in %.1f s, merged in %.1f s.\n' \
    "$steps" "$part_kib" "$(median ship)" "$(median merge)"
printf 'The digests of their %d jobs took %.1f s more.\n' $((steps / 2)) "$(median digests)"
verdict "One-node steps shipped, a second" "$steps / $(median ship)" ">=" 500
verdict "One-node steps merged, a second" "$steps / $(median merge)" ">=" 500
verdict "One-node steps shipped and then merged, a second" "$steps / ($(median ship) + $(median merge))" ">=" 500
sql "ANALYZE TABLE summary" >/dev/null
echo "Each has all of its lists full, and is $(sql 'SELECT ROUND(AVG(LENGTH(detail)) / 1024, 1) FROM summary') KiB as JSON."
verdict "A summary as stored, with its row and indexes: KiB" "$(sql "SELECT (data_length + index_length) / 1024
    FROM information_schema.tables WHERE table_schema = 'workviz' AND table_name = 'summary'") / $steps" "<" 4

slurm_rows 1000000 1000000 1 "$nodes" "c[0-$((nodes - 1))]"
"$build/fill-spool" "$spool" "$start" run "$nodes"
run_mib=$(du -sm "$spool" | cut -f1)
measure ship-run workviz-node --once --node n1
measure run workviz merge
workviz job 1000000 --format json | jq -e ".steps[0] | .status == \"complete\" and .ranks == 128 * $nodes
    and .culprits[0].node == \"c$((nodes / 2))\"" >/dev/null || die "the large run was not merged rightly"
echo "A run of $nodes nodes x 128 ranks: $run_mib MiB of parts."
verdict "That run: seconds to merge" "$(median run)" "<" 30
verdict "That run: MiB" "$(median run 2)" "<" 200
