#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What a backlog in the spool adds to the spooling of each step, with the database down.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

steps=100
backlog=60000
start_sandbox
sandbox=$work/sandbox
"$top/etc/sandbox" stop "$sandbox" workviz-node-n1
sbatch -Q --wait -w n1 -o /dev/null --workviz --workviz-output=none --wrap "for step in \$(seq $steps); do srun --mpi=none true; done"
cp -a "$sandbox/run/n1" ended
"$top/etc/sandbox" stop "$sandbox" mysql
mkdir empty full
seq -f 'full/old.%.0f.part' "$backlog" | xargs touch

# pass SPOOL RUN-DIRECTORY: it fails, for want of the database.
pass() {
    rm -rf run
    find "$1" -name '[0-9]*.part' -delete
    cp -a "$2" run
    sed "s|run_dir:.*|run_dir: $work/run|; s|spool_dir:.*|spool_dir: $work/$1|" "$WORKVIZ_CONF" >"$sandbox/etc/bench.yaml"
    measure "$1-$2" sh -c "workviz-node --once --node n1 --config $sandbox/etc/bench.yaml || true"
}

mkdir idle
for _ in 1 2 3 4 5; do
    for spool in empty full; do
        pass "$spool" idle
        pass "$spool" ended
    done
done
(($(find full -name '[0-9]*.part' | wc -l) > steps)) || die "the steps were not spooled"
verdict "spooling $steps steps behind $backlog parts / behind none" \
    "($(median full-ended) - $(median full-idle)) / ($(median empty-ended) - $(median empty-idle))" '<' 2
