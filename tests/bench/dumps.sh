#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# scua.py on a million rows and on ten copies of them, and workviz report on a million of sacct's.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

generator=$top/../shared/tools/gen_dump.py
[[ -f $generator ]] || { echo "Skipped: there is no $generator" && exit; }
need_packages python3
python3 "$generator" 1000000 1 >1m.csv
python3 "$generator" --projects >projects.csv
{ cat 1m.csv && for _ in {2..10}; do tail -n +2 1m.csv; done; } >10m.csv
awk -v rows=1000000 -f "$top/tests/bench/sacct_dump.awk" >1m.sacct
ln -s "$build/workviz" scua.py
scua=(./scua.py --power --motif --projects projects.csv --csv)

for round in {1..15}; do
    measure md5 md5sum 1m.csv
    measure small "${scua[@]}" 1m.csv
    measure sacct-md5 md5sum 1m.sacct
    measure funder "$build/workviz" report --input 1m.sacct --month 2026-03 --by application,motif,area,account --projects projects.csv --format html
    measure sacct "$build/workviz" report --input 1m.sacct
    ((round % 5 != 3)) || measure large "${scua[@]}" 10m.csv
done
grep -q '^Overall,.*,1000000,' scua_CodeSize.csv || die "not every row was counted"
grep -q '^## Use of core-hours' output || die "the report has no ledger"

printf 'md5sum: %.2f s. scua.py: %.2f s for 1M rows, %.2f s for 10M.\n' "$(median md5)" "$(median small)" "$(median large)"
verdict "1M rows: time over md5sum's" "$(median small) / $(median md5)" "<=" 4
verdict "1M rows: MiB" "$(median small 2)" "<=" 100
verdict "10M rows: time over that of 1M" "$(median large) / $(median small)" "<=" 11
verdict "10M rows: memory over that of 1M" "$(median large 2) / $(median small 2)" "<=" 11
printf 'md5sum: %.2f s. workviz report: %.2f s for 1M rows of sacct.\n' "$(median sacct-md5)" "$(median sacct)"
verdict "1M rows of sacct: time over md5sum's" "$(median sacct) / $(median sacct-md5)" "<=" 4
verdict "1M rows of sacct: MiB" "$(median sacct 2)" "<=" 100
verdict "the funder's report on them: time over md5sum's" "$(median funder) / $(median sacct-md5)" "<=" 5
verdict "the funder's report on them: MiB" "$(median funder 2)" "<=" 100
