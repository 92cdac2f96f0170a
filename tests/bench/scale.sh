#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# A national machine's load on shipping and merging, with made-up parts in real MariaDB and slurmdbd.
# shellcheck source=tests/bench/site.bash
source "$(dirname "$0")/site.bash"

steps=8000
jobs=$((steps / 2))
nodes=5860

# Two nodes ship half each, at the same time.
fill_spools() {
    "$build/fill-spool" "$spool" "$start" steps 1 $((steps / 2))
    "$build/fill-spool" "${spool/n1/n2}" "$start" steps $((1 + jobs / 2)) $((steps / 2))
    sync
}

slurm_rows 1 "$jobs" 2 1 n1
{ cat "$WORKVIZ_CONF" && echo 'merge: { digest: off }'; } >sandbox/etc/no-digest.yaml
for conf in no-digest workviz; do
    sql "TRUNCATE summary"
    fill_spools
    part_kib=$(find "$spool" -name '*.part' -printf '%s\n' | awk '{ sum += $1 } END { print sum / NR / 1024 }')
    measure "ship-$conf" bash -c 'workviz-node --once --node n1 & workviz-node --once --node n2 && wait $!'
    measure "merge-$conf" workviz merge --config "sandbox/etc/$conf.yaml"
    expect "SELECT COUNT(*) FROM summary WHERE status = 'complete' AND ranks = 128 AND lost_share > 0.1" "$steps"
done
expect "SELECT COUNT(*) FROM slurm_acct_db.sandbox_job_table WHERE admin_comment LIKE 'workviz:1 lost%'" "$jobs"
printf '%d steps of 128 ranks, in %d jobs and parts of %.0f KiB; merged in %.0f MiB.\n' \
    "$steps" "$jobs" "$part_kib" "$(median merge-workviz 2)"
verdict "One-node steps shipped, a second" "$steps / $(median ship-no-digest)" ">=" 500
verdict "One-node steps merged, a second" "$steps / $(median merge-no-digest)" ">=" 500
verdict "One-node steps shipped and then merged, a second" \
    "$steps / ($(median ship-no-digest) + $(median merge-no-digest))" ">=" 500
verdict "One-node steps merged, with their jobs' digests, a second" "$steps / $(median merge-workviz)" ">=" 500
sql "ANALYZE TABLE summary" >/dev/null
echo "Each has all of its lists full, and is $(sql 'SELECT ROUND(AVG(LENGTH(detail)) / 1024, 1) FROM summary') KiB as JSON."
verdict "A summary as stored, with its row and indexes: KiB" "$(sql "SELECT (data_length + index_length) / 1024
    FROM information_schema.tables WHERE table_schema = 'workviz' AND table_name = 'summary'") / $steps" "<" 4

slurm_rows 1000000 1000000 1 "$nodes" "c[0-$((nodes - 1))]"
"$build/fill-spool" "$spool" "$start" run 1000000 "$nodes"
run_mib=$(du -sm "$spool" | cut -f1)
measure ship-run workviz-node --once --node n1
measure run workviz merge
workviz job 1000000 --format json | jq -e ".steps[0] | .status == \"complete\" and .ranks == 128 * $nodes
    and .culprits[0].node == \"c$((nodes / 2))\"" >/dev/null || die "the large run was not merged rightly"
echo "A run of $nodes nodes x 128 ranks: $run_mib MiB of parts."
verdict "That run: seconds to merge" "$(median run)" "<" 30
verdict "That run: MiB" "$(median run 2)" "<" 200
