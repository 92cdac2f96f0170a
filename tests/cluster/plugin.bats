# SPDX-License-Identifier: GPL-2.0-or-later
# Which steps are profiled, and that no fault harms a job.
load helpers

# shellcheck disable=SC2016 # for the task's shell
show_preload=(sh -c 'echo "${LD_PRELOAD-unset}"')
shim=$SANDBOX/lib/workviz/libworkviz-shim.so

runs_unprofiled() {
    run -0 srun --workviz --workviz-wait=0 -N2 -n2 "${show_preload[@]}"
    [[ $output == $'unset\nunset' ]]
    batch --workviz -n2 <<<"srun imbalanced fixed 0 0"
    [[ $(cat batch.out) == "2 ranks, checksum 144" ]]
    no_node_drained
}

@test "--workviz is in the help of srun, sbatch and salloc" {
    for client in srun sbatch salloc; do
        "$client" --help | grep -e '--workviz'
    done
}

@test "a wrong value is refused at once" {
    run ! srun --workviz=maybe true
    [[ $output == *"--workviz takes on|off"*"not 'maybe'"* ]]
    run ! srun --workviz=trace --workviz-events=2000001 true
    [[ $output == *"--workviz-events takes 1..2000000"* ]]
    run ! srun --workviz --workviz-wait=-1 true
    [[ $output == *"--workviz-wait takes 0..600"* ]]
}

@test "steps are not profiled unless someone asks" {
    [[ $(srun "${show_preload[@]}") == unset ]]
    [[ $(srun --workviz "${show_preload[@]}") == "$shim" ]]
    [[ $(WORKVIZ=on srun "${show_preload[@]}") == "$shim" ]]
    [[ $(WORKVIZ=on srun --workviz=off "${show_preload[@]}") == unset ]]
}

@test "default=on profiles everyone, unless they opt out" {
    plugin_arguments default=on
    [[ $(srun --workviz=off "${show_preload[@]}") == unset ]]
    [[ $(WORKVIZ=off srun "${show_preload[@]}") == unset ]]
    srun -N2 -n4 imbalanced fixed 1 0.3
    summarise
    step_holds '.status == "complete"'
}

@test "sbatch and salloc pass the option to their steps" {
    batch --workviz -N2 -n4 <<<"srun imbalanced fixed 1 0.3"
    summarise 2
    holds '[.steps[] | [.step_id, .status]] == [["0", "complete"], ["batch", "not_measured"]]'

    job=
    salloc --workviz -N2 -n4 srun imbalanced fixed 1 0.3
    summarise
    step_holds '.status == "complete"'
}

@test "the user's LD_PRELOAD is kept, and an inherited shim is not" {
    LD_PRELOAD=libm.so.6 batch --workviz <<'EOF'
srun sh -c 'echo $LD_PRELOAD'
srun --workviz=off sh -c 'echo $LD_PRELOAD $(env | grep -c WORKVIZ_BOARD) boards'
EOF
    [[ $(cat batch.out) == "$shim:libm.so.6"$'\n'"libm.so.6 0 boards" ]]
}

@test "with a bad plugstack argument, jobs run as usual" {
    plugin_arguments defualt=on
    runs_unprofiled
    grep "workviz: step not profiled: bad argument 'defualt=on'" "$SANDBOX/log/slurmd-n1.log"
}

@test "with a run directory that is missing, unwritable or unsafe, jobs run as usual" {
    mkdir -m 777 open
    for run_dir in /nonexistent /proc "$PWD/open"; do
        plugin_arguments "run_dir=$run_dir"
        runs_unprofiled
        grep "workviz: step not profiled: run directory $run_dir" "$SANDBOX/log/slurmd-n1.log"
    done
}

@test "with the shim missing, jobs run as usual" {
    plugin_arguments shim=/nonexistent/libworkviz-shim.so
    runs_unprofiled
}

@test "the plugin exports only its entry points, and it and the shim need only libc" {
    local plugin=$SANDBOX/lib/slurm/workviz.so
    nm -Dj --defined-only "$plugin" >names
    grep -x slurm_spank_exit names
    run -1 grep -vE '^(slurm_spank_|plugin_|spank_plugin_version)' names
    for library in "$shim" "$plugin"; do
        [[ $(objdump -p "$library" | awk '$1 == "NEEDED" && $2 !~ /^ld-/ { print $2 }') == libc.so.6 ]]
    done
}

@test "a site can limit default=on by partition, account and executable, and users can still ask" {
    local account
    account=$(srun printenv SLURM_JOB_ACCOUNT) || skip "this user has no account"
    preloads() {
        plugin_arguments default=on "$1"
        run -0 --separate-stderr srun "${@:3}" "${show_preload[@]}"
        [[ $output == "$2" ]]
    }
    preloads 'partitions=gpu,stand* accounts=a,'"$account"' executables=!python*' "$shim"
    batch <<<"${show_preload[*]@Q}"
    [[ $(cat batch.out) == "$shim" ]]
    preloads partitions=gpu unset
    preloads 'partitions=!standard' unset
    preloads "accounts=*,!$account" unset
    preloads 'executables=!sh' unset
    preloads 'executables=lmp*,pw.x' unset
    preloads partitions=gpu "$shim" --workviz --workviz-wait=0
}

@test "a full run directory costs the measurement, and is counted" {
    plugin_arguments most_steps=0
    local dropped=$SANDBOX/run/n1/dropped before=0
    [[ ! -f $dropped ]] || before=$(stat -c %s "$dropped")
    [[ $(srun -w n1 --workviz --workviz-wait=0 "${show_preload[@]}") == unset ]]
    srun -w n1 true
    (($(stat -c %s "$dropped") == before + 1))
    rm "$dropped"
}
