# SPDX-License-Identifier: GPL-2.0-or-later
# Nothing is lost or counted twice, whatever fails. FAULT_SEED=N chooses other faults.
load site

jobs=7
steps_each=30

# pause MILLISECONDS: for a random time up to that.
pause() {
    local milliseconds=$((RANDOM % $1))
    sleep "$((milliseconds / 1000)).$(printf %03d $((milliseconds % 1000)))"
}

steps_are_running() {
    [[ ! -e stop ]] && (($(find . -name 'done.*' | wc -l) < jobs))
}

kill_nodes() {
    local node
    while steps_are_running; do
        pause 1500
        node=workviz-node-n$((1 + RANDOM % 2))
        kill -KILL "$(cat "$SANDBOX/run/$node.pid")"
        echo node >>faults
        service stop "$node"
        pause 400
        service start "$node"
    done
}

# Two at once, each of which may be killed at any point in its pass.
kill_merges() {
    while steps_are_running; do
        for _ in 1 2; do
            { timeout -s KILL "0.$(printf %03d $((10 + RANDOM % 150)))" workviz merge || (($? != 137)) || echo merge >>faults; } &
        done
        wait
        pause 1200
    done
}

make_outages() {
    local outages=(mysql slurmdbd "slurmd-n$((1 + RANDOM % 2))" slurmstepd) i
    while ((${#outages[@]})); do
        i=$((RANDOM % ${#outages[@]}))
        pause 1500
        if [[ ${outages[i]} == slurmstepd ]]; then
            kill -KILL "$(cat stepd.n2)"
        else
            service stop "${outages[i]}"
            pause 1000
            service start "${outages[i]}"
        fi
        outages=("${outages[@]:0:i}" "${outages[@]:i+1}")
    done
}

nodes_are_empty() {
    [[ -z $(find "$SANDBOX"/run/n? "$SANDBOX"/var/n?/spool -name '*.ticket' -o -name '*.part') ]]
}

all_merged() {
    workviz merge --config "$overdue" &&
        sql_gives "SELECT COUNT(*) FROM part WHERE job_id >= $victim AND state != 'kept'" 0
}

teardown_file() {
    service start slurmd
}

@test "each of over 200 steps has one summary, though daemons are killed and services stopped" {
    local seed=${FAULT_SEED:-1} job loops=()
    echo "FAULT_SEED=$seed"
    # Each task notes that it ran. A step that Slurm could not launch for an outage is tried again.
    cat >script <<'EOF'
#!/bin/bash
note='echo $SLURM_JOB_ID $SLURM_STEP_ID $SLURM_STEP_NUM_NODES $0 >>ran; exec "$@"'
for ((step = 0, tries = 0; step < $1 && tries < 2 * $1; tries++)); do
    how=(--mpi=none -N1 -n1 -r $((step % 2)) sh -c "$note" plain sleep 0.35)
    ((step % 3)) || how=(--mpi=none -N2 sh -c "$note" plain sleep 0.35)
    ((step != SLURM_JOB_ID * 4 % $1)) || how=(-N2 sh -c "$note" mpi imbalanced fixed 1 0.2)
    timeout -k 1 10 srun --workviz --workviz-wait=0 --workviz-output=none --overlap "${how[@]}" && ((++step))
done
touch "done.$SLURM_JOB_ID"
EOF
    # shellcheck disable=SC2016 # for the tasks
    victim=$(sbatch --parsable -N2 -n2 -o /dev/null --wrap \
        'srun --workviz --mpi=none sh -c "echo \$PPID >stepd.\$SLURMD_NODENAME; while test ! -e stop; do sleep 0.5; done"')
    for ((job = 0; job < jobs; job++)); do
        sbatch -Q -N2 -n2 -o /dev/null script "$steps_each"
    done
    eventually test -s stepd.n2
    eventually bash -c "((\$(cut -d' ' -f1 ran | sort -u | wc -l) == $jobs))"

    (RANDOM=$seed && kill_nodes) >nodes.log 2>&1 3>&- &
    loops+=($!)
    (RANDOM=$((seed + 1000)) && kill_merges) >merges.log 2>&1 3>&- &
    loops+=($!)
    (RANDOM=$((seed + 2000)) && make_outages) 3>&-
    for job in "${loops[@]}"; do
        wait "$job"
    done
    touch stop
    scancel "$victim"
    sort faults | uniq -c
    grep -q node faults
    grep -q merge faults

    overdue=$(conf_with '' 'merge: { deadline_seconds: 0 }')
    eventually nodes_are_empty
    eventually all_merged
    sql "SELECT JSON_OBJECT('step', CONCAT(job_id, ' ', id_step), 'detail', detail) FROM summary
         WHERE job_id >= $victim" | sed 's/\\\\/\\/g' >summaries
    json=$(sort ran | uniq -c | jq -Rn --slurpfile summaries summaries --arg victim "$victim 0" '
        ($summaries | group_by(.step) | map({ key: .[0].step, value: map(.detail | fromjson) }) | from_entries) as $found
        | { victim: $found[$victim], steps: [inputs | [splits(" +")][1:] | { step: "\(.[1]) \(.[2])", kind: .[4],
            nodes: (.[3] | tonumber), whole: (.[0] == .[3]) } | .found = ($found[.step] // []
            | map({ status, reason, nodes, ranks, mpi_calls }))] }')
    holds '.steps | length >= 200 and all(.found | length == 1) and all(.found[0].nodes == .nodes)'
    holds '.steps | all(.found[0] | .status != "partial" or .reason != null)'
    holds '.steps | map(select(.whole and .kind == "plain")) | all(.found[0].status == "not_measured")'
    holds '[.steps[].found[0] | select(.status == "complete")] | length >= 7 and all(.ranks == 2 and .mpi_calls == 28)'
    holds '.victim | length == 1 and .[0].status == "partial" and (.[0].reason | contains("slurmstepd"))'
    no_node_drained
}

teardown() {
    touch stop
    squeue -h -o %A | xargs -r scancel
    for name in mysql slurmdbd workviz-node; do
        service start "$name"
    done
}
