# SPDX-License-Identifier: GPL-2.0-or-later
# Ways of starting ranks.
# shellcheck disable=SC2016 # single quotes are for other shells
load helpers
load delays

# measured COUNT FILTER: so many steps are complete, and the filter holds of each.
measured() {
    holds "[.steps[] | select(.status == \"complete\")] | length == $1 and all($2)"
}

# late_rank_3 [COUNT]: so many steps found the delay that take_delay has read, evenly shared.
late_rank_3() {
    measured "${1:-1}" ".ranks == 4 and (.culprits[0] |
        .rank == 3 and .node == \"n2\" and (.seconds | about(${delays[3]} / ${1:-1})))"
}

# Two steps are complete. In one rank 0 was late, as 0.log has it, and in the other rank 1.
one_step_for_each_log() {
    measured 2 '.ranks == 2'
    for rank in 0 1; do
        take_delay "$rank.log"
        holds ".steps[].culprits[0] | select(.rank == $rank).seconds | about($delay)"
    done
}

# As on a real cluster, the launcher finds itself on the job's first node.
on_n1='unshare -ru sh -c '\''hostname n1 && exec "$@"'\'' -'

@test "mpirun and Hydra in a batch script" {
    batch --workviz -N2 --ntasks-per-node=2 <<'X'
mpirun.openmpi imbalanced once 3 1
mpirun.mpich imbalanced-mpich once 3 1
X
    summarise 3
    take_delay
    late_rank_3 2
}

@test "a run is counted once where its first node's ranks are in the batch step" {
    unshare -ru true || skip "there are no user namespaces"
    batch --workviz -N2 --ntasks-per-node=2 <<<"$on_n1 mpirun.openmpi imbalanced once 3 1"
    summarise 2
    take_delay
    late_rank_3
    holds '.steps[] | select(.step_id == "batch").reason == "its ranks are counted in step 0"'
    show --wait 30 "workviz-$job".*
    late_rank_3

    batch --workviz -N2 --ntasks-per-node=2 <<<"$on_n1 mpirun.mpich imbalanced-mpich once 3 1"
    summarise 2
    take_delay
    late_rank_3
}

@test "runs of Hydra side by side are told apart" {
    measure_here -- sh -c 'for late in 0 1; do WORK_LOG=$late.log mpirun.mpich -n 2 imbalanced-mpich once $late 1 & done; wait'
    take_delay 0.log
    local first=$delay
    take_delay 1.log
    step_holds ".status == \"complete\" and .runs == 2 and .ranks == 4 and (.lost_rank_seconds | about($first + $delay))"
}

@test "wrapper scripts and --multi-prog" {
    printf '%s\n' '#!/bin/sh' 'cd / && "$@"' >wrapper
    chmod +x wrapper
    printf '%s\n' '0-1 imbalanced once 3 1' '2-3 ./wrapper imbalanced once 3 1' >programs
    measure -N2 --ntasks-per-node=2 --multi-prog programs
    take_delay
    late_rank_3
}

@test "the components of a heterogeneous step, and of a heterogeneous job, are one run" {
    # Slurm 22.05's srun can hang at the end of one, with or without workviz.
    local half='-N1 -n2 imbalanced once 3 1'
    batch --workviz -N2 --ntasks-per-node=2 <<<"timeout -k 1 20 srun -w n1 $half : -w n2 $half"
    summarise 3
    take_delay
    late_rank_3
    show --wait 30 "workviz-$job.0"
    late_rank_3

    # shellcheck disable=SC2086 # several words
    run timeout -k 1 20 srun --workviz --workviz-wait=10 -w n1 $half : -w n2 $half
    [[ $output == *"4 ranks, checksum"* ]]
    ((status == 124 || status == 137)) || [[ $status == 0 && $output == *"rank 3 on n2"* ]]
    job=$(($(last_job) - 1))
    show --wait 30 "workviz-$job.0"
    take_delay
    late_rank_3

    # srun tells the plugin of just one component, which may be either. Here the folder is shared.
    # If srun hung, that one's parts are still in the folder that has srun's id after its name.
    mkdir shared
    find "$WORKVIZ_COPIES" ./ \( -path "*/workviz-$job.0*/*.part" -o -path "*/workviz-$((job - 1)).0/*.part" \) -exec cp -t shared {} +
    run -0 workviz show --brief --job "$((job + 1)).0" shared
    [[ $output == "Step $job.0: "*"rank 3 on n2"*"Step $((job + 1)).0"*"More: workviz show --job $job.0 "* ]]
    [[ $output == "$(workviz show --brief --job "$job.0" shared)" ]]
    show --job "$((job + 1)).0" shared
    holds ".steps | map(.job_id) == [$job + 1]"
}

@test "several runs in one step, overlapping steps, and an srun inside a task" {
    batch --workviz --export=NONE -N2 -n4 <<X
source $SANDBOX/env
export SLURM_EXPORT_ENV=ALL
WORK_LOG=several.log srun --workviz-output=several -N1 -n1 sh -c 'for late in 0 1; do mpirun.mpich -launcher fork -hosts localhost -n 2 imbalanced-mpich once \$late 0.5; done'
for late in 0 1; do WORK_LOG=\$late.log srun --overlap --workviz-output=beside -N2 -n2 imbalanced once \$late 1 & done; wait
WORK_LOG=inner.log srun --overlap -N1 -n1 srun --overlap --workviz-output=inner -N2 -n2 sh -c 'echo \$LD_PRELOAD; exec imbalanced once 1 1'
X
    (($(grep -cx "$SANDBOX/lib/workviz/libworkviz-shim.so" batch.out) == 2))
    show --wait 30 several
    take_delay several.log
    measured 1 ".runs == 2 and .ranks == 2 and (.lost_rank_seconds | about($delay))"
    show --wait 30 beside
    one_step_for_each_log
    show --wait 30 inner
    take_delay inner.log
    measured 1 ".ranks == 2 and (.culprits[0].seconds | about($delay))"
}

@test "each task of an array has its own summary" {
    batch --workviz --array=0-1 -n2 <<<'WORK_LOG=$SLURM_ARRAY_TASK_ID.log srun imbalanced once $SLURM_ARRAY_TASK_ID 1'
    for task in 0 1; do
        take_delay "$task.log"
        late() {
            workviz merge >/dev/null && json=$(workviz job "${job}_$task" --format json) &&
                measured 1 ".culprits[0] | .rank == $task and (.seconds | about($delay))"
        }
        eventually late
    done
}

@test "each run of a requeued job has its own summary" {
    job=$(sbatch --parsable --workviz --requeue -n2 -o out --wrap '
        late=${SLURM_RESTART_COUNT:-0}
        WORK_LOG=$late.log srun imbalanced once $late 1
        [ -n "$SLURM_RESTART_COUNT" ] || { scontrol requeue $SLURM_JOB_ID; sleep 30; }')
    pending() {
        [[ $(squeue -h -j "$job" -o %T) == PENDING ]]
    }
    eventually grep REQUEUE out
    eventually pending
    sleep 2 # slurmd refuses a job that restarts in the second of its end
    # An idle slurmctld is slow to start it again.
    restarted() {
        scontrol update "JobId=$job" StartTime=now
        job_ended "$job"
    }
    eventually restarted
    summarise 4
    one_step_for_each_log
    holds '[.steps[].culprits[0].rank | values] == [0, 1]'
}

@test "a job that reaches its time limit has its summary" {
    mpicc.openmpi -o ways "$workloads/ways.c"
    srun --workviz --workviz-output=copy --time=5 -n1 ./ways sleep 0 >out 2>errors 3>&- &
    eventually grep sleeping out
    scontrol update "JobId=$(last_job)" EndTime=now+1
    show --wait 60 copy # Slurm looks at time limits twice a minute
    eventually grep "TIME LIMIT" errors
    step_holds '.status == "complete" and .unfinished_ranks == 1 and .mpi_calls == 2'
}
