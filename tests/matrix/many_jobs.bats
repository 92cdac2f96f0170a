# SPDX-License-Identifier: GPL-2.0-or-later
# A seeded mix of 200 jobs. SEED=N tries another.
load ../cluster/site

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cc -O2 -o burn "$workloads/burn.c"
    enrol "$(id -un)" u20
    export began
    began=$(date +%FT%T)
    RANDOM=${SEED:-14}
    local scripts=('./burn 0.1 1' 'srun ./burn 0.05 1 10 0.2' 'srun imbalanced once 0 0.5' 'sleep 1; exit 1'
        'srun -N1 -n1 sleep 1; srun true' 'srun -N1 -n1 --exact sleep 1 & srun -N1 -n1 --exact sleep 2; wait' 'srun sh -c "sleep 1; kill -9 \$\$"')
    local shapes=(-n1 -n2 '-N2 -n2' '-n1 -c2' '-n1 --gpus=1' '-n2 --mem=1G') modes=(on off) i
    for ((i = 0; i < 200; i++)); do
        # shellcheck disable=SC2086 # a shape is several options
        sbatch -Q -A u20 -o /dev/null --workviz="${modes[RANDOM % 2]}" --workviz-wait=0 ${shapes[RANDOM % 6]} --wrap "${scripts[RANDOM % 7]}"
    done
    while [[ $(squeue -h) ]]; do sleep 1; done
    eventually accounting_is_complete
    eventually sh -c 'workviz merge | grep "written: 0 .*waiting: 0"'
}

@test "the ledgers of the jobs, of the report and of the views each add up to sreport's total" {
    local jobs view seconds day=2025-05-21
    jobs=$(for job in $(sacct -nXP -A u20 -S "$began" -o JobID); do workviz job "$job" --format json; done | jq -s 'map(.job.ledger)')
    view=$(sql "SELECT 3600 * SUM(working_core_hours + busy_core_hours + lost_core_hours + waiting_core_hours + stalled_core_hours +
        io_core_hours + idle_core_hours + unused_core_hours + unknown_core_hours) FROM sandbox_steps WHERE account = 'u20'")
    move_to_the_past "'u20'" "$began" "$day"
    sql "SET @t = $(date -d "$day" +%s);
        INSERT INTO slurm_acct_db.sandbox_event_table (time_start, time_end, tres, reason) VALUES (@t - 99999, @t + 199999, '1=16', '')"
    sacctmgr -i rollup "$day" 2025-05-22
    seconds=$(sreport -nP -t seconds cluster AccountUtilizationByUser account=u20 start="$day" end=2025-05-22 format=Used | head -n 1)
    json=$(workviz report -A u20 -S "$day" -E "${day}T23:00" --format json | jq --argjson jobs "$jobs" '{ jobs: $jobs,
        report: [.tables[0].overall | to_entries[] | select(.key | test("^(?!wasted).*_core_hours")).value * 3600] }')
    holds "(.jobs | length == 200) and ([.jobs[][]] | add | is($seconds)) and (.report | add | is($seconds)) and ($view | is($seconds))"
    # shellcheck disable=SC2016 # for jq
    holds '.jobs | all(("working", "busy", "lost", "io", "idle", "unused") as $class | map(.[$class]) | add; . > 0)'
}
