# SPDX-License-Identifier: GPL-2.0-or-later
# Two ordinary users, neither of whom is trusted.
load site

setup() {
    needs_users
}

setup_file() {
    enrol "$alice" u01
    enrol "$bob" u02
}

# submit USER OPTION... <SCRIPT: starts a profiled job on n1, in which $board is the script's board.
submit() {
    # shellcheck disable=SC2016 # for the script
    { printf '%s\n' '#!/bin/bash' 'board=$(env | sed -n "s/^WORKVIZ_BOARD_[0-9]*=//p")' && cat; } |
        as "$1" sbatch --parsable --workviz -w n1 -o "$1.out" "${@:2}"
}

peak_kib() {
    awk '$1 == "VmHWM:" { print $2 }' "/proc/$1/status"
}

@test "a user can neither read nor alter another's board, ticket, part, copy or summary" {
    # shellcheck disable=SC2016 # for the script
    job=$(submit "$alice" -A u01 -n2 <<<'srun --workviz-wait=30 --workviz-output=copy imbalanced fixed 1 0.2; echo "$board" >board; sleep 60')
    eventually test -s board
    eventually compgen -G 'copy/*.part'
    local board path
    board=$(cat board)
    as "$alice" test -w "$board"
    for path in "$board" "${board%.board}.ticket" copy/*.part "$SANDBOX"/etc/*.password; do
        test -f "$path"
        run -1 as "$bob" test -r "$path" -o -w "$path"
    done
    run -1 as "$alice" test -r "${board%.board}.ticket" -o -w "${board%.board}.ticket"
    for path in "$SANDBOX/run/n1" "$SANDBOX/var/n1/spool" copy; do
        run -1 as "$bob" test -r "$path" -o -w "$path"
    done
    run -1 as "$bob" test -x "$SANDBOX/var/n1/spool"

    run -1 as "$bob" workviz show copy
    for command in merge "db purge --older-than 1" "report --source sql"; do
        # shellcheck disable=SC2086 # several words
        fails_with 1 "password: Permission denied" as "$bob" workviz $command
    done
    run -1 as "$bob" sacctmgr -i modify job "jobid=$job" set AdminComment=workviz:1
    run -1 as "$alice" sacctmgr -i modify job "jobid=$job" set SystemComment=workviz:1
}

@test "a record goes to the job and account that ran it, whatever its user's variables say" {
    local other
    # shellcheck disable=SC2016 # for the script
    other=$(submit "$alice" -A u01 <<<'echo "$board" >board; while test ! -e stop; do sleep 0.2; done')
    eventually test -s board
    job=$(submit "$bob" -A u02 -n2 <<EOF
srun --mpi=pmix env SLURM_JOB_ID=$other SLURM_JOBID=$other SLURM_JOB_ACCOUNT=u01 SLURM_JOB_UID=$(id -u "$alice") \
    WORKVIZ_BOARD_1=$(cat board) imbalanced fixed 1 0.2
touch stop
EOF
    )
    eventually has_summaries "$job" 2
    eventually has_summaries "$other" 1
    sql_gives "SELECT job_id, uid, account, ranks FROM summary WHERE status = 'complete' AND job_id >= $other" \
        "$job"$'\t'"$(id -u "$bob")"$'\tu02\t2'
    sql_gives "SELECT status, account FROM summary WHERE job_id = $other" $'not_measured\tu01'
}

@test "a board of noise, cut short or grown costs only its own figures" {
    local node before
    node=$(cat "$SANDBOX/run/workviz-node-n1.pid")
    before=$(peak_kib "$node")
    cat >spoil <<'EOF'
#!/bin/bash
board=$(env | sed -n 's/^WORKVIZ_BOARD_[0-9]*=//p')
imbalanced fixed 0 0
case $1 in
noise) head -c 8M /dev/urandom | dd of="$board" conv=notrunc status=none ;;
ones) head -c 8M /dev/zero | tr '\0' '\377' | dd of="$board" conv=notrunc status=none ;;
cut) truncate -s 70000 "$board" ;;
empty) truncate -s 0 "$board" ;;
grown) truncate -s 1T "$board" ;;
closed) chmod 0 "$board" ;;
esac
EOF
    chmod +x spoil
    job=$(submit "$bob" -A u02 -n8 <<'EOF'
for how in noise ones cut empty grown closed; do
    srun -J "$how" --workviz-output=none --overlap -n1 ./spoil "$how" &
done
wait
srun -J sound --workviz-output=none -n2 imbalanced fixed 1 0.3
EOF
    )
    summarise 8
    json=$(jq '.steps | map({ key: .name, value: . }) | from_entries' <<<"$json")
    holds '[.noise, .ones, .cut, .empty] | all(.status != "complete" and .reason != null and unknown("lost_seconds"))'
    holds '[.grown, .closed, .sound] | all(.status == "complete")'
    [[ $(cat "$SANDBOX/run/workviz-node-n1.pid") == "$node" ]]
    (($(peak_kib "$node") - before < 16 * 1024))
    eventually bash -c "cd $SANDBOX/run/n1 && ! compgen -G '$job.*'"
}

@test "a link in the output folder gains nothing" {
    mkdir -m 700 private
    echo untouched >private/file
    mkdir -m 700 hers
    chown "$alice" hers
    as "$bob" ln -s private to-root
    as "$bob" ln -s hers to-her
    # The last step puts a link where its part is about to be written.
    job=$(submit "$bob" -A u02 <<'EOF'
srun --workviz-wait=30 --workviz-output=to-root imbalanced fixed 0 0
srun --workviz-wait=30 --workviz-output=to-her imbalanced fixed 0 0
srun sh -c 'imbalanced fixed 0 0
    opened=$(env | sed -n "s/^WORKVIZ_BOARD_[0-9]*=.*\.\([0-9]*\)\.board$/\1/p")
    own=$WORKVIZ_COPIES/workviz-$SLURM_JOB_ID.2
    mkdir "$own" && ln -s "$PWD/private/file" "$own/n1.$SLURM_JOB_ID.$opened.part"'
EOF
    )
    summarise 4
    local own=$WORKVIZ_COPIES/workviz-$job.2
    eventually bash -c "find $own -type f -name '*.part' | grep ."
    [[ $(find "$own" -mindepth 1 -printf '%y %u %m') == "f $bob 600" ]]
    [[ $(find private hers -mindepth 1) == private/file && $(cat private/file) == untouched ]]
    grep "to-root.*Permission denied" "$bob.out"
    grep "to-her.*Permission denied" "$bob.out"
}

@test "no password is in a log, a command line or an environment" {
    local node
    cat "$SANDBOX"/etc/{node,merge,read}.password >passwords
    { workviz db migrate && workviz merge && workviz doctor; } >said 2>&1 || true
    grep -q "Summaries written" said
    for node in n1 n2; do
        cat "/proc/$(cat "$SANDBOX/run/workviz-node-$node.pid")"/{cmdline,environ} >>said
    done
    run -1 grep -rlaFf passwords said "$SANDBOX/log" "$SANDBOX/env" "$SANDBOX/etc/workviz.yaml"
}
