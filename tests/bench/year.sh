#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The server on a synthetic year of 10 million steps. It takes 16 minutes and 8 GB; JOBS=N takes less.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

need_packages curl
start_sandbox
jobs=${JOBS:-3333334}
sql=(mariadb --defaults-file="$work/sandbox/etc/my.cnf" --batch --quick workviz)
sed -i 's/^partitions: { standard/partitions: { default/' "$WORKVIZ_CONF"
sed '/^  read:/d' "$WORKVIZ_CONF" >sandbox/etc/user.yaml
{
    echo "SET GLOBAL innodb_log_file_size = 1073741824; CREATE VIEW numbers AS SELECT seq FROM seq_1_to_$jobs;
        SET @from = UNIX_TIMESTAMP() - 365 * 86400, @gap = 365 * 86400 / $jobs;"
    cat "$top/tests/workloads/history.sql"
} | "${sql[@]}"
measure rolling workviz merge --roll-up
printf 'Making the roll-ups: %.0f s, %.0f MiB. They take %.0f MiB.\n' "$(median rolling)" "$(median rolling 2)" \
    "$("${sql[@]}" -N -e 'SELECT SUM(LENGTH(body)) / 1048576 FROM roll_piece')"

start=$(date -d '-366 days' +%F)
visit=(curl -sSf -u "daemon:$(cat sandbox/etc/web.password)")
declare -A views=(
    [table]="report?start=$start&format=csv"
    [tables]="report?start=$start&by=motif,account,user,month&format=csv"
    [weeks]="report?start=$start&by=week&format=csv"
    [report]="report?start=$start"
    [application]="report?start=$start&application=LAMMPS"
    [month]="report?month=last"
    [wasteful]="jobs?start=$start&allusers=1&application=LAMMPS&sort=waste"
    [mine]="jobs"
    [job]="job?id=900500"
)
measure scan sh -c '"$@" >/dev/null' - "${sql[@]}" -e "SELECT STRAIGHT_JOIN j.id_user, j.account, s.step_name, s.state,
    s.time_start, s.time_end, s.nodes_alloc, s.tres_alloc, s.consumed_energy, s.user_sec
    FROM slurm_acct_db.sandbox_job_table j JOIN slurm_acct_db.sandbox_step_table s USING (job_db_inx)"
measure sum "${sql[@]}" -e "SELECT SUM(nodes_alloc * (time_end - time_start)) FROM slurm_acct_db.sandbox_step_table"
measure direct workviz report -S "$start" --format csv
mv output direct.csv
for _ in {1..5}; do
    for view in "${!views[@]}"; do
        measure "$view" "${visit[@]}" "$WORKVIZ_PAGES${views[$view]}"
    done
    measure served workviz report -S "$start" --format csv --config sandbox/etc/user.yaml
done
paste -d '\n' direct.csv output | awk -F, 'NR == 1 { split($0, names) } NR % 2 { split($0, direct); next }
    { for (i = 1; i <= NF; i++) if (($i - direct[i]) ^ 2 > (names[i] ~ /watts/ ? 0.25 : 1e-14 * $i ^ 2)) exit 1 }' ||
    die "the server's figures are not the report's"

printf 'A scan of the steps and their jobs: %.1f s. One sum over the steps: %.1f s. workviz report: %.1f s.\n' \
    "$(median scan)" "$(median sum)" "$(median direct)"
for view in "${!views[@]}"; do
    verdict "$view, in $(printf %.2f "$(median "$view")") s: times faster than the scan" "$(median scan) / $(median "$view")" ">=" 30
done
verdict "a user's report: times faster than staff's by SQL" "$(median direct) / $(median served)" ">=" 1

# Fifty clients of five users. Memory that processes share are counted once.
server=$(cat sandbox/run/serve.pid) clients=() most=0 names=(table report application month wasteful mine job) users=(daemon bin sys games man)
for client in {0..49}; do
    curl -sSf -o /dev/null -u "${users[client % 5]}:$(cat sandbox/etc/web.password)" \
        "$WORKVIZ_PAGES${views[${names[client % ${#names[@]}]}]}" &
    clients+=($!)
done
while kill -0 "${clients[@]}" 2>/dev/null; do
    kib=$({ for pid in "$server" $(pgrep -P "$server"); do cat "/proc/$pid/smaps_rollup"; done || true; } 2>/dev/null |
        awk '$1 == "Pss:" { sum += $2 } END { print sum }')
    most=$((kib > most ? kib : most))
    sleep 0.05
done
for client in "${clients[@]}"; do
    wait "$client" || die "a client got an error"
done
verdict "50 clients at once, with no error: MiB" "$most / 1024" "<=" 200
