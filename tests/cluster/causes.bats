# SPDX-License-Identifier: GPL-2.0-or-later
# What the late rank was doing, and the names that are stored for it.
load site
load delays

setup_file() {
    mpicc.openmpi -O2 -g -o "$BATS_FILE_TMPDIR/computing" "$workloads/computing.c"
}
computing=$BATS_FILE_TMPDIR/computing

can_sample() {
    (($(cat /proc/sys/kernel/perf_event_paranoid 2>/dev/null || echo 9) <= 2)) && grep -q 'Seccomp:.0' /proc/self/status &&
        [[ $(ulimit -l) == unlimited || $(ulimit -l) -ge 8192 ]]
}

@test "a slow function comes first among busier ones; where sampling is refused, the summary says so once" {
    measure_here sh -c "ulimit -l 64; mpirun.openmpi -n 2 $computing sleeping 0.3"
    step_holds '.samples_refused and .hot_functions == [] and .places[0].function == "poll_with_pauses"'
    [[ $(workviz show copy | grep -c 'functions took the time') == 1 ]]

    can_sample || skip "this machine does not allow sampling"
    measure_here mpirun.openmpi -n 2 "$computing" hot 0.5
    step_holds '.hot_functions[0] | .name == "planted" and (.seconds | about(0.5)) and (.file | endswith("computing.c"))'
    [[ $stderr == *"Slower in:  planted (computing.c:"* ]]
}

@test "polling is waiting, with sleeps or yields between the polls" {
    for pause in sleeping yielding; do
        measure_here mpirun.openmpi -n 2 "$computing" "$pause" 0.8
        take_delay
        step_holds ".culprits[0] | .rank == 1 and (.seconds | about(${delays[1]}))"
    done
}

@test "a place in Python names the script's file, function and line" {
    measure -n2 /usr/bin/python3 "$workloads/late.py"
    step_holds '.places | any(.name == "before MPI_Barrier in Solver.étape (late.py:12)" and .seconds > 0.4) and
        any(.name | test("^before MPI_(Test|Barrier) in <module> \\(late.py:(19|21)\\)$"))'
}

@test "names are found as the job's user and stored, so they outlast the program" {
    needs_users
    enrol "$alice" u30
    cp "$programs/imbalanced" own
    cp own hidden
    chmod 711 hidden
    job=$(as "$alice" sbatch --parsable --workviz --workviz-wait=0 -o /dev/null -n2 --wrap 'srun ./own once 1 0.3; srun ./hidden once 1 0.3')
    summarise 3
    rm own
    json=$(workviz job "$job" --format json)
    holds '.steps[0] | .names_stored and (.places[0] | .function == "iterate" and .line > 0)'
    # Root could read that one, but opens no user's file.
    holds '.steps[1].places[0] | unknown("function") and (.name | contains("at hidden+0x"))'
    sql "UPDATE summary SET detail = JSON_REMOVE(detail, '$.names_stored') WHERE job_id = $job"
    json=$(workviz job "$job" --format json)
    holds '.steps[1].places[0] | unknown("function")'
}
