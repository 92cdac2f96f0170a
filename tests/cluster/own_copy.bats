# SPDX-License-Identifier: GPL-2.0-or-later
# The user's own copy of a step, and the lines that srun prints from it.
load helpers

@test "srun --workviz ends with a few lines, and leaves a folder named for the step" {
    run -0 --separate-stderr srun --workviz --workviz-wait=30 -N2 --ntasks-per-node=2 imbalanced fixed 2 1
    local folder
    folder=$PWD/workviz-$(last_job).0
    [[ $output == "4 ranks, checksum 336" ]]
    [[ $stderr == *"Lost "*"node-hours"*"rank 2 on n2"*"in iterate (imbalanced.c:"*"Energy: "*"workviz show $folder"* ]]
    ((${#stderr_lines[@]} <= 14))
    [[ $(stat -c %a "$folder" "$folder"/*.part | xargs) == "700 600 600" ]]
}

@test "site-wide mode prints nothing and leaves nothing" {
    plugin_arguments default=on
    mkdir empty && cd empty
    [[ $(srun -N2 -n4 imbalanced fixed 0 0 2>&1) == "4 ranks, checksum 336" ]]
    summarise
    [[ -z $(ls) ]]
}

@test "steps that inherit the option leave a copy and print nothing" {
    batch --workviz --export=NONE <<X
source $SANDBOX/env
srun /bin/true
srun --workviz --workviz-output=none /bin/true
echo next
srun --workviz --workviz-wait=20 /bin/true
X
    [[ $(cat batch.out) == $'next\n'*"Not measured"* ]]
    [[ $(echo workviz-*) == "workviz-$job.0 workviz-$job.2" ]]
}

@test "the wait is bounded, and can be turned off" {
    "$top/etc/sandbox" stop "$SANDBOX" workviz-node
    run -0 srun --workviz --workviz-wait=1 true
    [[ ${#lines[@]} == 1 && $output == *"workviz show"* ]]
    run -0 srun --workviz --workviz-wait=0 true
    [[ -z $output ]]
    plugin_arguments wait=0
    run -0 srun --workviz true
    [[ -z $output ]]
}

@test "a folder that cannot be written changes neither the exit status nor the accounting" {
    EXIT_STATUS=3 run -3 srun --workviz --workviz-wait=1 --workviz-output=/proc/x -n2 imbalanced fixed 0 0
    [[ $output == *"2 ranks, checksum 144"* ]]
    summarise
    step_holds '.status == "complete"'
    grep "no copy of job $job for its user: /proc/x" "$SANDBOX"/log/workviz-node-n?.log
}

# Sets $json to the events of copy/, in order.
events() {
    json=$(workviz show copy --format perfetto | jq '[.traceEvents[] | select(.ph == "X")]')
}

@test "a trace keeps each event, up to its cap, and says what it dropped" {
    measure --workviz=trace -N2 -n2 imbalanced fixed 1 1.5
    events
    holds 'length == 2 * 14 and ([.[] | select(.name == "MPI_Allreduce").dur] | add > 1.3e6 and add < 2e6)'

    measure --workviz=trace --workviz-events=5 -N2 -n2 imbalanced fixed 1 0
    step_holds '.mpi_calls == 2 * 14'
    events
    holds 'length == 2 * 5'
    workviz show copy | grep -E '\b18\b.*dropped|dropped.*\b18\b'
}

@test "a wait by polling is a few events, not one for each poll" {
    measure_here --trace -- mpirun.mpich -n 2 imbalanced-mpich polling 1 1
    step_holds '.calls[] | select(.name == "MPI_Test").count > 20000'
    events
    holds '[.[] | select(.name == "MPI_Test")] | length < 5000 and (map(.dur) | add > 0.3e6)'
}
