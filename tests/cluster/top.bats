# SPDX-License-Identifier: GPL-2.0-or-later
# workviz top, in a real terminal. Sensors and RDMA ports are simulated.
load readings

setup_file() {
    build_troubled
}

terminal() {
    LC_ALL=C.UTF-8 tmux -u -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@" 3>&-
}

# open_terminal COMMAND: 80 columns by 24. It ends by itself, should the test fail.
open_terminal() {
    terminal new-session -d -x 80 -y 24 "timeout --foreground 60 $1; echo status \$?; sleep 20"
}

shows() {
    terminal capture-pane -p | grep -E "$1"
}

has_colour() {
    terminal capture-pane -p -e | grep $'\e\\[3[123]m'
}

# says PATTERN: the output matches, wherever its lines were broken.
says() {
    tr -s ' \n' ' ' <<<"$output" | grep -E "$1" || {
        echo "$output"
        return 1
    }
}

probes_gone() {
    [[ $(squeue -s -h -j "$job" -o %j) != *workviz-top* ]]
}

@test "it shows a job's lost share, culprit, watts and ports; is resized; and outlives the job" {
    plant_rdma_port n1
    hang -N2 --ntasks-per-node=2 troubled lagging
    open_terminal "workviz top --interval 0.5 $job"
    eventually shows "Step 0: troubled, 4 ranks"
    eventually shows 'Waiting now .* 3 of 4: 3 in MPI_Barrier'
    eventually shows 'Holding now +rank 3 on n2, after MPI_Barrier in iterate'
    eventually shows 'Lost so far .* [4-7][0-9]% of'
    shows 'Waited for +rank 3 on n2'
    shows 'Where +before MPI_Barrier in iterate \(troubled.c:[0-9]+\)'
    eventually shows 'Power +(6[3-9]|7[0-6])[0-9] W, .*[▇█]{2}'
    shows 'n1 mlx5_0/1 +rdma +0 B +0 B +0 +▁'
    shows 'n2 lo +loopback +[0-9.]+ [kMG]?B'
    has_colour
    [[ $(scontrol show step "$job.1") == *"Nodes=2 "*"Tasks=2 Name=workviz-top"* ]]

    terminal resize-window -x 30 -y 6
    eventually shows 'arrows scroll'
    terminal send-keys NPage NPage NPage NPage NPage NPage NPage NPage NPage
    eventually shows '^n2 lo .*>$'
    terminal resize-window -x 120 -y 40
    eventually shows 'Lost so far .* of its node-hours$'

    kill_and_look
    eventually shows "Job $job has ended"
    eventually shows 'status 0'
    terminal kill-server
    # Watching took none of the job's energy.
    step_holds '(.energy_estimated | not) and (.energy_joules / .elapsed_seconds | near(700))'
}

@test "--once names a stall, in 80 plain columns, and leaves no step behind" {
    hide_loopback
    plant_rdma_port n1
    plant_rdma_port n2
    hang -N2 --ntasks-per-node=2 -J $'a\e[31mname' troubled stream
    sleep 2.5
    run -0 --separate-stderr env LC_ALL=C timeout 60 workviz top --once "$job"
    says 'STALL No rank has completed an MPI call for [0-9.]+ s. Waiting: rank 1 on n1 and 2 more in MPI_Bcast'
    says 'rank 0 on n1, last seen after MPI_Bcast in open_stream .*, using no CPU. The network is silent'
    [[ -z $stderr && $(wc -L <<<"$output") -le 80 ]]
    run -1 env LC_ALL=C grep '[^[:print:]]' <<<"$output"
    eventually probes_gone
}

@test "a healthy job shows no stall, NO_COLOR no colour, a silent node no figure, and q ends the probes" {
    job=$(sbatch --parsable --workviz -N2 --ntasks-per-node=2 -o out --wrap 'mpirun troubled steady')
    eventually grep hanging out
    open_terminal "env NO_COLOR=1 workviz top $job"
    eventually shows 'Lost so far .* [12]?[0-9]% of'
    shows 'troubled, 4 ranks'
    run -1 shows 'STALL|Quiet'
    run -1 has_colour

    probe=$(pgrep -n -f "^$SANDBOX/bin/workviz top --probe $job")
    kill -STOP "$probe"
    eventually shows 'Only 1 of 2 nodes answered'
    shows 'Lost so far +unknown'
    kill -CONT "$probe"
    eventually shows 'Lost so far .*% of'
    terminal send-keys q
    eventually shows 'status 0'
    terminal kill-server
    eventually probes_gone
    run -1 job_ended "$job"
}

# bats test_tags=heavy
@test "a heterogeneous job is watched as one" {
    job=$(sbatch --parsable -o out -n1 -w n1 : -n2 -w n2 \
        --wrap 'srun --workviz --mpi=pmi2 --het-group=0,1 imbalanced-mpich hang 2')
    eventually grep hanging out
    run -0 timeout 60 workviz top --once "$job"
    says "Job $job on 2 nodes.* 3 ranks .*Holding now rank 2 on n2.* Lost so far .*% of"
    run -0 timeout 60 workviz top --once "$job+1"
    says "Job $job.1 on 1 node.*Lost so far unknown"
}

@test "without a job it shows this node, with or without workviz-node" {
    local writer
    plant_rdma_port n2
    timeout 30 "$SANDBOX/lib/simulated-sensors" "$counters/port_xmit_data" 250e6 1000000000000000000 '' 3>&- &
    writer=$!
    eventually grep '^0' "$counters/port_xmit_data"
    run -0 workviz top --node n2
    kill "$writer"
    says 'Node n2 Power (2[6-9]|3[0-3])[0-9] W .*simulated rapl: processors and memory only'
    says 'mlx5_0/1 rdma ([89][0-9][0-9] MB|1(\.[01][0-9]?)? GB) 0 B 0'

    run -0 workviz top --once --node n1 --config "$(conf_with 's|run_dir:.*|run_dir: /nonexistent|')"
    says 'Power (3[6-9]|4[0-3])[0-9] W'
    run -0 workviz top --once --node absent
    says 'Power unknown Port .* No port could be read'
}

@test "another user watches their own job, with power from sensors that only root can read" {
    ((EUID == 0)) || skip "only root can be another user"
    local as=(setpriv --reuid nobody --regid nogroup --clear-groups env -C /)
    local counter=$SANDBOX/var/n1/sys/cray/pm_counters/energy
    job=$("${as[@]}" sbatch --parsable -w n1 -n2 -o /dev/null --wrap 'srun --workviz imbalanced hang 1')
    chmod 600 "$counter"
    holder_is_shown() {
        output=$("${as[@]}" timeout 60 workviz top --once "$job") && says 'Holding now rank 1 on n1'
    }
    eventually holder_is_shown
    says 'Power (3[6-9]|4[0-3])[0-9] W'
    scancel "$job"

    job=$(sbatch --parsable -o /dev/null --wrap 'sleep 30')
    fails_with 1 "job $job is not yours" "${as[@]}" workviz top "$job"
}

@test "a job that is not running, or a wrong call, gets one line" {
    batch <<<true
    fails_with 1 "job $job is not running, but COMPLETED" workviz top "$job"
    fails_with 1 "Slurm is not running a job 999999" workviz top 999999
    fails_with 2 "give one job" workviz top 12.0
    fails_with 2 "--interval takes" workviz top --interval 0
}
