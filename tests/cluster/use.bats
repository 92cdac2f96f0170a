# SPDX-License-Identifier: GPL-2.0-or-later
# What workviz-node measures of real jobs, against what their programs print. The jobs run side by
# side, once. How busy a CPU is depends on the machine's load, so the rules that go by that are in
# tests/files/use.bats.
load ../page/helpers
load site

# submit NAME SCRIPT OPTION...: its id is then in $NAME, and its output in NAME.out.
submit() {
    export "$1=$(sbatch --parsable -J "$1" -o "$1.out" "${@:3}" --wrap "$2")"
}

all_are_merged() {
    workviz merge
    sql_gives "SELECT COUNT(*) FROM slurm_acct_db.sandbox_job_table j
        LEFT JOIN slurm_acct_db.sandbox_step_table s USING (job_db_inx) LEFT JOIN summary m USING (job_db_inx, id_step)
        WHERE j.id_job >= $planted AND (j.time_end = 0 OR j.account IS NULL OR m.job_id IS NULL)" 0 &&
        sql_gives "SELECT COUNT(*) FROM digest_due WHERE job_id >= $planted" 0
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export PATH=$PWD:$PATH
    cc -O2 -o burn "$workloads/burn.c"
    ln burn gmx && ln burn cp2k.psmp
    cp "$SANDBOX/bin/imbalanced" nemo && cp nemo xios_server.exe
    printf '0-2 nemo once 0 1\n3 xios_server.exe once 0 1\n' >coupled.conf
    printf 'import time\nwhile time.process_time() < 0.6: pass\n' >gpaw.py
    cat >orphans.sh <<'SCRIPT'
(burn 0.6 3 &)
(
    burn 0.6 100 &
    until read -ra stat <"/proc/$!/stat" && ((stat[13] + stat[14] >= 57)); do sleep 1; done
    sleep 3
    kill -9 $! $BASHPID
) >/dev/null
until grep -q '^0\.' orphans.out; do sleep 1; done
sleep 1
SCRIPT
    enrol "$(id -un)" u07
    printf 'Project,Area\nu07,Optics\n' >projects.csv
    echo "report: { projects: $PWD/projects.csv, cost_per_node_hour: 3 }" >>"$WORKVIZ_CONF"
    workviz db migrate >/dev/null

    submit planted 'sleep 2; srun -n2 --exact burn 0.5 20 100 3' -w n1 -n8 -A u07
    submit gpu 'srun simulated-gpu-work 80 8' -n1 -c2 --gpus 1
    submit starved 'simulated-gpu-work 10 8' -n1 --gpus 1
    submit orphans 'bash orphans.sh' -w n2 -n1
    submit several 'gmx 0.9 0; cp2k.psmp 0.3 0; python3 -m gpaw' -w n2 -n1 -A u07
    submit coupled 'srun --workviz --workviz-wait=0 --multi-prog coupled.conf' -w n2 -n4 -A u07
    submit half 'srun -n1 simulated-gpu-work 90 6' -n2 --gpus 2
    submit writer 'srun --workviz --workviz-wait=0 imbalanced writing 1 4' -w n2 -n3
    submit served 'srun --workviz --workviz-wait=0 imbalanced served 3 3' -w n2 -n4
    # shellcheck disable=SC2016 # for the tasks' shells
    submit idle_node 'srun sh -c "[ \$SLURM_NODEID = 1 ] && exec sleep 6; burn 0.5 6"' -N2
    eventually job_ended "$idle_node" || eventually job_ended "$idle_node"
    eventually all_are_merged || eventually all_are_merged
}

teardown_file() {
    sed -i '/^report:/d' "$WORKVIZ_CONF"
    workviz db migrate >/dev/null
}

# look_up NAME [OPTION...]: sets $json to the job, with its steps and the sums of what burn printed.
look_up() {
    json=$(workviz job "${!1}" --format json "${@:2}" | jq --argjson own \
        "$(awk '/^[-0-9. ]+$/ { for (i = 1; i <= 3; i++) sum[i] += $i } END { printf "[%f, %f, %f]", sum[1], sum[2], sum[3] }' "$BATS_FILE_TMPDIR/$1.out")" \
        '.job + { steps, burnt: $own[0], blocked: $own[1], written: $own[2], found: [.job.findings[] | .kind + "/" + .cause] }')
}

report() {
    json=$(workviz report -A u07 -S "$(date -d '-1 hour' +%FT%T)" --unit core --format json "$@")
}

@test "planted busy, io, idle and unused time each read within 5% of the allocation, with no shim" {
    look_up planted
    # shellcheck disable=SC2016 # for jq
    holds '.core_seconds as $all | [.ledger.busy - .burnt, .ledger.io - .blocked,
        .ledger.idle - (40 - .burnt - .blocked), .ledger.unused - ($all - 40)] | all(fabs < 0.05 * $all)'
    holds '(.cpu_seconds - .burnt | fabs) < 0.3 and (.ledger.io - .blocked | fabs) < 0.3 + 0.25 * .blocked and .ledger.io > 0'
    holds '(.written_bytes / .written | near(1)) and (.peak_memory_bytes / 1048576 | near(220))'
    # shellcheck disable=SC2016
    holds '.steps[0] | .unprofiled and .energy_joules > 0 and [.node_use[].node] == ["n1"] and .elapsed_seconds as $length |
        (.busy_timeline | add * $length / 48) / .cpu_seconds | about(1)'
    holds '.steps[0].blocked_timeline | (.[:36] | add) > 0 and (.[44:] | add) == 0'
    run -0 workviz job "$planted"
    [[ $output == *"It kept 0."?" of its 2 CPUs busy"* && $output != *"Not measured"* ]]
}

@test "a user's digest and a dump give the same ledger and findings as the database" {
    local name staff
    workviz dump -S "$(date -d '-1 hour' +%FT%T)" >dump.csv
    sed '/^  read:/d' "$WORKVIZ_CONF" >user.yaml
    for name in planted half writer; do
        look_up "$name"
        staff=$json
        for source in --config=user.yaml --input=dump.csv; do
            look_up "$name" "$source"
            json=$(jq -s . <<<"$staff $json")
            holds '(map([.verdict, .found]) | .[0] == .[1]) and (map([.ledger[], .gpu_busy_share // 0]) | transpose | all(.[0] - .[1] | fabs < 0.05))'
        done
    done
}

@test "an orphan counts, and so does a child that was killed with the parent that would have waited" {
    look_up orphans
    holds '.burnt >= 0.6 and .cpu_seconds > .burnt + 0.45 and .cpu_seconds < .burnt + 0.9'
}

@test "usage goes to each program of a script by CPU time, to a module, and to coupled models by ranks" {
    look_up several
    holds '.steps[0].programs | map([.name[:6], .script]) == [["gmx", null], ["python", "gpaw"], ["cp2k.p", null]] and (.[0].share | about(0.5))'
    look_up coupled
    holds '.steps[0].programs | map(.name) == ["nemo", "xios_server.exe"] and (.[0].share | near(0.75))'
    report --by application
    # shellcheck disable=SC2016 # for jq
    holds '.tables[0] | .overall.core_hours as $all | .rows | (map(.core_hours) | add | is($all)) and
        (map({ key: .group, value: .core_hours }) | from_entries |
         (.GROMACS / .GPAW | about(1.5)) and .CP2K > 0 and (.NEMO / .XIOS | about(3)) and (has("No srun") | not))'
}

@test "jobs gives staff and users the verdicts of job" {
    look_up starved
    local conf verdict
    verdict=$(jq -c '[.verdict, .findings[0].kind]' <<<"$json")
    for conf in "$WORKVIZ_CONF" "$(conf_with '/^  read:/d')"; do
        json=$(workviz jobs -S now-1hours --config "$conf" --format json)
        holds ".jobs[] | select(.id == \"$starved\") | [.verdict, .findings[0].kind] == $verdict"
    done
}

@test "idle cores beside a busy GPU are no waste; an unused GPU and a starved one are" {
    look_up gpu
    holds '.verdict == "good" and .found == [] and .gpus_simulated and .wasted_core_seconds < 0.1 * .core_seconds'
    holds '.steps[0].gpus | length == 1 and (.[0] | .node == "n2" and (.busy_share | about(0.8)) and .peak_memory_bytes == 4e9)'
    holds '.gpu_busy_share * .elapsed_seconds | about(6.4)'
    run -0 workviz job "$gpu"
    [[ ${lines[1]} == "  Good: "*"GPU-seconds (simulated) did work."* ]]
    look_up starved
    holds '.verdict == "wasteful" and .found == ["starved_gpus/seldom_busy"]'
    look_up half
    holds '.verdict == "wasteful" and .found == ["unused_gpus/some"] and .findings[0].change == "#SBATCH --gpus=1"'
}

@test "ranks that wait for one that writes are told so, and a node whose task does nothing is unused" {
    look_up writer
    holds '.ledger.io > 0 and (.steps[0] | .culprits[0].rank == 1 and .holder_blocked_share > 0)'
    holds '(.steps[0].holder_blocked_share * .steps[0].lost_seconds - .blocked | fabs) < 0.3 + 0.25 * .blocked'
    look_up idle_node
    holds '.steps[0].idle_nodes == 1 and (.findings[] | select(.kind == "unused_nodes") | .change == "#SBATCH --nodes=1")'
}

@test "a rank that serves the others has a role of its own, and its waiting is no uneven load" {
    look_up served
    holds '.steps[0] | .role_ranks == 1 and .role_share > 0.05 and .load_balance < 0.9'
    run -0 workviz job "$served.0"
    [[ $output == *"a role of their own"* && $output != *Unevenly* ]]
    look_up coupled
    holds '.steps[0].role_ranks == 0'
}

@test "the views have the report's ledger, waste and cost, with application, motif and area" {
    report --by account --unit node
    json=$(jq --argjson view "$(as_account read "SELECT JSON_ARRAY(SUM(busy_core_hours), SUM(io_core_hours), SUM(idle_core_hours),
            SUM(unused_core_hours), SUM(wasted_node_hours), SUM(wasted_kwh), SUM(wasted_cost)) FROM sandbox_steps WHERE account = 'u07'")" \
        '[$view, (.tables[0].overall | [.busy_core_hours, .io_core_hours, .idle_core_hours, .unused_core_hours, .wasted_node_hours, .wasted_kwh, .wasted_cost])]' <<<"$json")
    holds 'transpose | all(.[0] / .[1] | within(1; 1e-6))'
    [[ $(as_account read "SELECT CONCAT_WS('|', application, motif, area) FROM sandbox_steps WHERE job_id = $several") == "GROMACS|N-body methods, Spectral methods|Optics" ]]
}

@test "the page shows the job's ledger, over time and by node" {
    workviz job "$planted" --html job.html >text
    browse ledger job.html
}
