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
    run -0 srun -N2 -n4 imbalanced fixed 0 0
    [[ $output == "4 ranks, checksum 336" ]]
    summarise
    [[ -z $(ls -A) && -z $(find "$WORKVIZ_COPIES" -name "workviz-$job.*") ]]
}

@test "a script that tidies up after each srun works, and its steps are found by their job" {
    mkdir work && cd work
    batch --workviz --export=NONE --array=7 -n2 -o ../batch.out <<X
source $SANDBOX/env
set -e
for run in 1 2; do
    mkdir scratch
    (cd scratch; HOME=\$PWD srun --export=ALL imbalanced fixed 1 0 >log.\$run; cp ./* ..)
    rm -r scratch
    workviz show --wait 30 workviz-\$SLURM_JOB_ID.\$((run - 1)) >/dev/null
done
srun --workviz --workviz-output=none /bin/true
echo done
X
    cat ../batch.out
    [[ $(cat ../batch.out) == "done" && $(find . -mindepth 1 | sort | xargs) == "./log.1 ./log.2" ]]
    show "$job"
    holds '[.steps[] | select(.ranks == 2) | [.step_id, .status]] == [["0", "complete"], ["1", "complete"]]'
    show "${job}_7.1"
    holds "[.steps[] | [.job_label, .step_id]] == [[\"${job}_7\", \"1\"]]"
    fails_with 1 "has no copy of it" workviz show "$job.2"
    eventually bash -c "workviz job $job | grep 'your own copy: workviz show $job '"
}

@test "a step with nothing to show leaves no folder" {
    mkdir work && cd work
    batch --workviz -w n1 -o ../batch.out <<'EOF'
for step in {1..6}; do srun --mpi=none true; done
srun --mpi=none --workviz --workviz-wait=30 true
EOF
    [[ $(cat ../batch.out) == *"no MPI program ran"* ]]
    summarise 8
    # An overloaded machine may take over a second for one, which then has energy to show.
    local long
    long=$(jq '[.steps[] | select(.step_id != "batch" and .elapsed_seconds >= 0.99)] | length' <<<"$json")
    (($(find . "$WORKVIZ_COPIES" -name "workviz-$job.*" | wc -l) <= long && long < 7))
}

@test "the wait is bounded, and nothing arrives in srun's directory after it" {
    mkdir work && cd work
    "$top/etc/sandbox" stop "$SANDBOX" workviz-node
    run -0 srun --workviz --workviz-wait=1 imbalanced fixed 0 0
    [[ ${#lines[@]} == 2 && ${lines[1]} == *"later, run: workviz show"* ]]
    local later=${lines[1]#*run: }
    run -0 srun --workviz --workviz-wait=1 --workviz-output=named imbalanced fixed 0 0
    plugin_arguments wait=0
    run -0 srun --workviz imbalanced fixed 0 0
    [[ ${#lines[@]} == 1 ]]

    "$top/etc/sandbox" start "$SANDBOX" workviz-node
    job=$(last_job)
    $later --wait 30 | grep imbalanced
    workviz show --wait 30 "$((job - 1))" | grep imbalanced
    workviz show --wait 30 "workviz-$job.0" | grep imbalanced
    [[ -z $(ls -A) ]]
}

@test "a folder named to srun is full when it returns, and one named to sbatch stays where that ran" {
    plugin_arguments wait=30
    run -0 srun --workviz-output=a/b -N2 -n2 imbalanced fixed 0 0
    [[ ${#lines[@]} == 1 && $(find a/b -name '*.part' | wc -l) == 2 ]]

    batch --workviz-output=kept <<<'mkdir scratch; (cd scratch; srun imbalanced fixed 0 0); rmdir scratch'
    workviz show --wait 30 --job "$job.0" kept | grep imbalanced
    [[ ! -e scratch ]]
}

@test "a copy that cannot be written is explained, and changes neither exit status nor accounting" {
    EXIT_STATUS=3 run -3 srun --workviz --workviz-wait=30 --workviz-output=/proc/x -n2 imbalanced fixed 0 0
    [[ $output == *"cannot write /proc/x: No such file"*"More: workviz show $WORKVIZ_COPIES/"* ]]

    WORKVIZ_COPIES=/proc/y run -0 srun --workviz --workviz-wait=1 --workviz-output=/proc/x -n2 imbalanced fixed 0 0
    [[ $output == *"your copy cannot be written: /proc"* && $output != *reported* ]]
    summarise
    step_holds '.status == "complete"'
    eventually grep "no copy of job $job for its user: /proc/" "$SANDBOX"/log/workviz-node-n?.log

    mkdir gone
    run -0 env -C gone srun --workviz --workviz-wait=30 sh -c "rmdir $PWD/gone; cd /; imbalanced fixed 0 0"
    [[ $output == *"your copy stays in"* && ! -e gone ]]

    # As where the nodes have no home folders.
    WORKVIZ_COPIES=/proc/y measure -N2 -n2 imbalanced fixed 0 0
    step_holds '.status == "complete"'
}

@test "an srun with a private folder gets its copy there, and the host's folder of that name none" {
    unshare -m true || skip "it takes root to mount"
    mkdir tmp
    # shellcheck disable=SC2016 # for the shell inside
    run -0 unshare -m sh -c 'mount -t tmpfs private tmp && cd tmp &&
        srun --workviz --workviz-wait=30 --chdir=/ imbalanced fixed 0 0 && ls workviz-*/*.part &&
        WORKVIZ_COPIES=/proc/y srun --workviz --workviz-wait=1 --chdir=/ imbalanced fixed 0 0'
    eventually grep "no copy of job $(last_job) " "$SANDBOX"/log/workviz-node-n?.log
    [[ -z $(ls -A tmp) ]]
}

@test "on a disk with room for the part alone, the part is kept and the traces' loss explained" {
    unshare -m true || skip "it takes root to mount"
    mkdir small
    run -0 unshare -m sh -c 'mount -t tmpfs -o size=32k small small &&
        workviz run -q --trace -o small/copy -- mpirun.mpich -n 12 imbalanced-mpich fixed 0 0 >/dev/null &&
        workviz show small/copy'
    [[ $output == *"could not write all of your traces in small/copy: No space left"*"12 ranks"* ]]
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
