#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# One job's look-up among a busy month's steps, against that among a few. It needs 20 GiB of disk.
# shellcheck source=tests/bench/site.bash
source "$(dirname "$0")/site.bash"

many=${LOOKUP_STEPS:-5000000}
few=5000

# fill SANDBOX STEPS: jobs of ten steps, each with a copy of one summary that was really merged.
fill() (
    cd "$1/.."
    # shellcheck source=/dev/null
    source sandbox/env
    slurm_rows 1 1 1 1 n1
    "$build/fill-spool" sandbox/var/n1/spool "$start" steps 1 1
    workviz-node --once --node n1
    workviz merge >/dev/null
    sql "CREATE TABLE model AS SELECT detail FROM summary"
    for ((first = 0; first < $2; first += 50000)); do
        last=$((first + 50000 < $2 ? first + 49999 : $2 - 1))
        slurm_rows $((2 + first / 10)) $((2 + last / 10)) 10 1 n1
        sql "INSERT INTO summary (cluster, job_db_inx, id_step, step_het_comp, job_id, start_time, status, settled,
                 lost_share, detail_version, detail)
             SELECT 'sandbox', 2 + seq DIV 10, seq % 10, 4294967294, 2 + seq DIV 10, $start + seq, 'complete',
                 1, 0.2, 1, detail FROM model STRAIGHT_JOIN seq_${first}_to_$last"
    done
    expect "SELECT COUNT(*) FROM summary" $(($2 + 1))
)

# look_up SANDBOX STEPS
look_up() {
    measure "among-$2" env SLURM_CONF="$1/etc/slurm.conf" WORKVIZ_CONF="$1/etc/workviz.yaml" \
        workviz job $((2 + (RANDOM << 15 | RANDOM) % ($2 / 10))) --format json
    [[ $(jq '[.steps[] | select(.status == "complete")] | length' output) == 10 ]] || die "a look-up missed steps"
}

# A second server, so that the two can take turns.
small=$work/few/sandbox
trap '"$top/etc/sandbox" down "$small"; "$top/etc/sandbox" down "$work/sandbox"; rm -rf "$work"' EXIT
"$top/etc/sandbox" up "$small" 2>/dev/null
"$top/etc/sandbox" stop "$small" workviz-node
fill "$small" "$few"
fill "$work/sandbox" "$many"
for _ in {1..31}; do
    look_up "$small" "$few"
    look_up "$work/sandbox" "$many"
done

printf 'workviz job, for a random job of ten steps: %.3f s among %d steps, %.3f s among %d.\n' \
    "$(median "among-$few")" "$few" "$(median "among-$many")" "$many"
echo "The larger table of summaries takes $(du -m sandbox/var/mysql/workviz/summary.ibd | cut -f1) MiB."
verdict "A look-up among $many steps: time over that among $few" "$(median "among-$many") / $(median "among-$few")" "<=" 2
