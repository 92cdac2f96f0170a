# SPDX-License-Identifier: GPL-2.0-or-later
# workviz-node beside other jobs, and through its own troubles. Sensors are simulated: n1 draws 400 W.
load readings

# hold NAME SRUN-ARGUMENT...: starts a step on n1 that runs until it is released. Its copy goes in NAME/.
hold() {
    timeout 100 srun -w n1 --workviz --workviz-wait=30 --workviz-output="$1" "${@:2}" \
        sh -c "touch $1.began; until test -e $1.end; do sleep 0.1; done" >/dev/null 2>&1 3>&- &
    held=$!
    eventually test -e "$1.began"
}

release() {
    touch "$1.end"
    wait "$held"
    show "$1"
}

node_pid() {
    cat "$SANDBOX/run/workviz-node-n1.pid"
}

@test "nothing that a user sets moves a neighbour's energy" {
    # Its steps would claim none of its six CPUs, or one, or twelve.
    job=$(sbatch --parsable -w n1 -n6 -J workviz-top -o /dev/null --export=ALL,WORKVIZ_WATCHER=1 --wrap '
        srun --exact -n1 sh -c "touch one; until test -e next; do sleep 0.1; done"
        srun --overlap sleep 60 & srun --overlap sh -c "touch two; sleep 60"')
    eventually test -e one
    measure -w n1 -n1 -c2 sleep 1
    step_holds '.energy_joules / .elapsed_seconds | near(100)'
    touch next
    eventually test -e two
    measure -w n1 -n1 -c2 sleep 1
    step_holds '.energy_joules / .elapsed_seconds | near(100)'
}

is_stopped() {
    [[ $(ps -o stat= -p "$1") == T* ]]
}

@test "a suspended job has no energy meanwhile, and the job that runs then has it all" {
    local task began_at suspended_at resumed_at run_seconds
    # shellcheck disable=SC2016 # for the task
    job=$(sbatch --parsable -w n1 -n1 -o /dev/null --workviz --wrap \
        'srun bash -c "echo \$\$ \$EPOCHREALTIME >began; until test -e end; do sleep 0.1; done; echo \$EPOCHREALTIME >ended"')
    eventually test -s began
    read -r task began_at <began
    sleep 1
    scontrol suspend "$job"
    eventually is_stopped "$task"
    suspended_at=$EPOCHREALTIME
    measure -w n1 -n1 -c2 sleep 2
    step_holds '(.energy_estimated | not) and (.energy_joules / .elapsed_seconds | near(400))'
    resumed_at=$EPOCHREALTIME
    scontrol resume "$job"
    sleep 1
    touch end

    show --wait 30 "$job.0"
    step_holds '.energy_coverage > 0.99 and (.energy_joules / .elapsed_seconds | near(400))'
    # Without the suspension, give or take how long the step took to start and end.
    run_seconds=$(jq -n "$(cat ended) - $began_at - ($resumed_at - $suspended_at)")
    step_holds ".elapsed_seconds - $run_seconds | fabs < 0.6 * ($resumed_at - $suspended_at)"
}

@test "a step's energy outlasts a workviz-node that is killed, and then has no descriptors" {
    local soft
    hold copy
    sleep 1.5
    kill -KILL "$(node_pid)"
    "$top/etc/sandbox" stop "$SANDBOX" workviz-node-n1
    rm "$SANDBOX/run/n1/watts"
    "$top/etc/sandbox" start "$SANDBOX" workviz-node-n1
    eventually test -s "$SANDBOX/run/n1/watts"

    soft=$(prlimit --pid "$(node_pid)" --nofile --output SOFT --noheadings)
    prlimit --pid "$(node_pid)" --nofile=3:
    eventually grep "Too many open files" "$SANDBOX/run/n1/fault"
    sleep 1
    prlimit --pid "$(node_pid)" --nofile="$((soft)):"
    release copy
    step_holds '.status == "not_measured" and .energy_coverage > 0.99 and .ip_sent_bytes != null'
    step_holds '.energy_joules / .elapsed_seconds | within(400; 0.02)'
    run workviz doctor
    [[ $output == *"WARN  fault"*"on n1"*"Too many open files"* ]]
}

@test "a part that cannot be read stays in the spool, and holds nothing up" {
    local spool=$SANDBOX/var/n1/spool
    ln -s /proc/self/mem "$spool/unread.part" # reading it gives EIO
    echo nonsense >"$spool/wrong.part"
    profile -w n1 --workviz-wait=0 true
    eventually grep "unread.part: Input/output error" "$SANDBOX/run/n1/fault"
    run workviz doctor
    rm "$spool/unread.part" "$spool/wrong.part.damaged"
    [[ $output == *"WARN  set aside"*"spool of n1"*"WARN  fault"*"Input/output error"* ]]
}

@test "where the site does not publish watts, users see no power or energy, and staff do" {
    ((EUID == 0)) || skip "only root can be another user"
    local as=(setpriv --reuid nobody --regid nogroup --clear-groups env -C /)
    restart_node n1 'publish_watts: false'
    profile -w n1 --workviz-wait=30 --workviz-output=copy sleep 1
    [[ $stderr != *" W a node"* && ! -e $SANDBOX/run/n1/watts ]]
    step_holds '.mean_node_watts | near(400)'
    show copy
    step_holds 'unknown("energy_joules") and unknown("mean_node_watts") and unknown("peak_node_watts")'
    run -0 "${as[@]}" workviz top --once --node n1
    [[ $output == *"Power  unknown"* ]]
    run -0 "${as[@]}" workviz job "$job" --format json
    json=$output
    step_holds 'unknown("energy_joules") and unknown("mean_node_watts")'
}
