# SPDX-License-Identifier: GPL-2.0-or-later
# Full folders, leftovers, and merges that meet.
load site

# A pass of workviz-node on n1, with this added to its settings.
pass_with() {
    workviz-node --once --node n1 --config "$(conf_with "s/^node:/&\n  $1/")"
}

tickets_closed() {
    local ticket
    for ticket in "$SANDBOX"/run/n1/*.ticket; do
        flock -n -s "$ticket" true || return
    done
}

forget_drops() {
    rm -f "$SANDBOX"/run/n1/dropped "$SANDBOX"/var/n1/spool/dropped
    sql "DELETE FROM drop_count"
}

setup() {
    forget_drops
}

teardown_file() {
    forget_drops
    unplant_jobs
}

@test "a full run directory and a full spool drop what does not fit, count it, and harm no job" {
    # What an earlier test has left on the node would take some of the room.
    node_is_clear() {
        [[ -z $(find "$SANDBOX/run/n1" "$SANDBOX/var/n1/spool" -name '*.ticket' -o -name '*.part') ]]
    }
    eventually node_is_clear
    rm -f "$SANDBOX"/var/n1/spool/*.damaged
    service stop workviz-node-n1
    plugin_arguments most_steps=6
    # The script's own step takes a ticket too.
    # shellcheck disable=SC2016 # for the script
    batch -w n1 <<<'for i in {1..8}; do srun --workviz --workviz-wait=0 --mpi=none echo "$i"; done'
    [[ $(paste -s batch.out) == $'1\t2\t3\t4\t5\t6\t7\t8' ]]
    eventually tickets_closed
    no_node_drained

    # Six steps, and room for two parts.
    run -0 pass_with "spool_most_mib: 0.008"
    [[ $output == *"at its cap"* ]]
    sql_gives "SELECT COUNT(*) FROM part WHERE job_id = $job" 2
    [[ -z $(find "$SANDBOX/run/n1" -name '*.board') ]]
    pass_with "spool_most_mib: 1"
    sql_gives "SELECT node, kind, total FROM drop_count ORDER BY kind" $'n1\tboard\t3\nn1\tpart\t4'

    run -1 workviz doctor
    [[ $output == *"n1 has dropped 3 boards"* && $output == *"n1 has dropped 4 parts"* ]]
}

@test "ranks that find their board full, or whose board is of another release, leave a partial step" {
    cat >poke <<'X'
board=$(env | sed -n 's/^WORKVIZ_BOARD_[0-9]*=//p')
printf "$2" | dd of="$board" bs=1 seek="$1" conv=notrunc status=none
X
    local ranks='mpirun.mpich -n 1 imbalanced-mpich once 0 0'
    measure_here -- sh -c "sh poke 25 '\177' && $ranks" # the count of claimed slots
    step_holds 'unknown("lost_seconds") and (.reason | startswith("imbalanced-mpich found no room"))'
    measure_here -- sh -c "$ranks && sh poke 8 '\2'" # the version
    step_holds '.status == "partial" and unknown("lost_seconds")'
}

@test "what crashes leave behind is swept, and a running step's files are not" {
    local run_dir=$SANDBOX/run/n1 spool=$SANDBOX/var/n1/spool
    service stop workviz-node-n1
    job=$(sbatch --parsable --workviz -w n1 -o out --wrap 'echo started; sleep 120')
    eventually grep started out
    echo "of another release" >"$run_dir/3.0.1.ticket"
    touch -d '2 days ago' "$run_dir"/{1.0.1.board,2.0.1.{board,draft},3.0.1.{board,ticket},"$job".*}
    touch -d '40 days ago' "$spool"/{1.0.1.part.draft,2.0.1.part.damaged}
    touch "$run_dir"/4.0.1.{board,draft} "$spool/4.0.1.part.damaged"

    service start workviz-node-n1
    eventually test ! -e "$spool/2.0.1.part.damaged"
    [[ -z $(find "$run_dir" "$spool" -name '[123].0.1.*') ]]
    ls "$run_dir/$job".*.{board,ticket}
    rm "$run_dir"/4.0.1.{board,draft} "$spool/4.0.1.part.damaged"
    eventually sql_gives "SELECT kind, total FROM drop_count" $'board\t1'
}

@test "of merges that start together, just one writes each summary" {
    batch -N2 -n2 <<<'for i in {1..6}; do srun --workviz --workviz-wait=0 --mpi=none true; done'
    eventually sql_gives "SELECT COUNT(*) FROM part WHERE job_id = $job" 13
    eventually accounting_is_complete
    sql "DELETE FROM part WHERE job_id != $job"
    local i merges=()
    for i in 1 2 3 4; do
        workviz merge >"merge.$i" &
        merges+=($!)
    done
    for i in "${merges[@]}"; do wait "$i"; done
    [[ $(cut -d' ' -f3 merge.? | sort | paste -sd' ') == "0 0 0 7" ]]
    sql_gives "SELECT COUNT(*), MAX(nodes) FROM summary WHERE job_id = $job" $'7\t2'
}

@test "one merge clears a backlog of several batches, with every job's digest" {
    local first=950001
    planted_parts "$first" 520
    workviz merge
    sql_gives "SELECT COUNT(*) FROM summary WHERE job_id >= $first AND status = 'complete' AND settled" 1040
    sql_gives "SELECT COUNT(*) FROM part WHERE job_id >= $first" 0
    sql_gives "SELECT COUNT(*) FROM digest_due WHERE job_id >= $first" 0
    sql_gives "SELECT COUNT(*) FROM slurm_acct_db.sandbox_job_table
        WHERE id_job >= $first AND admin_comment LIKE 'workviz:1 lost=%' AND admin_comment LIKE '% 0=0,128,%'
        AND admin_comment LIKE '% 1=0,128,%'" 520
}
