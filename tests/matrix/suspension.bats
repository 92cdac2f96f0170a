# SPDX-License-Identifier: GPL-2.0-or-later
# A suspension under each launcher, some of which stop two seconds after their ranks.
load ../cluster/readings

setup_file() {
    build_troubled
}

# suspended_under LAUNCHER...
suspended_under() {
    local stopped
    job=$(sbatch --parsable --workviz -N2 --ntasks-per-node=2 -o out --wrap "$* troubled metered $PWD/enough")
    eventually grep hanging out
    sleep 2
    scontrol suspend "$job"
    sleep 5
    scontrol resume "$job"
    sleep 1
    touch enough
    eventually job_ended "$job"
    read -r _ stopped < <(grep -E '^[0-9.]+ [0-9.]+$' out)
    show --wait 30 "$job"
    holds "[.steps[] | select(.ranks == 4)] | all((.suspended_seconds - $stopped | fabs) < 1)"
}

@test "under srun, it lasts as long as the ranks were stopped" {
    suspended_under srun
}

@test "under Open MPI's mpirun too" {
    suspended_under mpirun.openmpi --bind-to none
}
