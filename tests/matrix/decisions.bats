# SPDX-License-Identifier: GPL-2.0-or-later
# Scaling against real programs' own timings, and billing against Slurm's own figures.
load ../cluster/site

setup_file() {
    # shellcheck source=etc/lib/setup.sh
    (source "$top/etc/lib/setup.sh" && need_packages gromacs gromacs-data)
}

# scales_as_timed NAME SECONDS SECONDS: as the program timed itself on one node and on two. Slurm's
# times add start-up, and are whole seconds.
scales_as_timed() {
    summarise
    eventually accounting_is_complete
    json=$(workviz scaling --name "$1" --format json)
    holds "[.sizes[].nodes] == [1, 2] and (.sizes[0].seconds - $2 | . > -1 and . < 3) and (.sizes[1].seconds - $3 | . > -1 and . < 3)"
    holds '.sizes[1] | (.growth | add) + .efficiency | is(1)'
    echo "# $1: a speed-up of $(jq '.sizes[1].speedup' <<<"$json"), and of $(jq -n "$2 / $3") by its own timings" >&3
}

@test "LAMMPS scales as its loop time does" {
    sed 's/^run.*/run 4000/' /usr/share/lammps/examples/melt/in.melt >in.melt
    for nodes in 1 2; do
        srun -J melt --workviz -N"$nodes" lmp -in in.melt -log none | awk '/^Loop time/ { print $4 }' >>timings
    done
    job=$(last_job)
    scales_as_timed melt "$(head -n 1 timings)" "$(tail -n 1 timings)"
}

@test "GROMACS scales as its wall time does" {
    printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spc.itp"' '[system]' water '[molecules]' >topol.top
    printf '%s\n' nsteps=3000 coulombtype=PME rcoulomb=0.9 rvdw=0.9 >grompp.mdp
    gmx -quiet solvate -cs spc216 -box 3.6 -o conf.gro -p topol.top
    gmx -quiet grompp -maxwarn 1
    for nodes in 1 2; do
        srun -J water --workviz -N"$nodes" gmx_mpi -quiet mdrun -ntomp 1 -pin off -nobackup -notunepme
        awk '$1 == "Time:" { print $3 }' md.log >>timings
    done
    job=$(last_job)
    scales_as_timed water "$(head -n 1 timings)" "$(tail -n 1 timings)"
}

@test "billing-hours are those of sshare, and with no usage factor those of sreport" {
    local began account day=2025-05-20
    sed -i '/^PartitionName=standard/s/$/ TRESBillingWeights=CPU=3,GRES\/gpu=20/; /^PriorityType/d' "$SLURM_CONF"
    # Only under limits does Slurm add a job's usage as soon as it ends.
    printf '%s\n' AccountingStorageEnforce=limits PriorityType=priority/multifactor PriorityDecayHalfLife=0 PriorityUsageResetPeriod=NONE >>"$SLURM_CONF"
    sacctmgr -i add qos dear usagefactor=2.5 >/dev/null
    enrol "$(id -un)" b01
    enrol "$(id -un)" b02
    sacctmgr -i modify user "$(id -un)" set qos+=dear >/dev/null
    service stop slurmctld
    service start slurmctld
    began=$(date +%FT%T)
    srun -A b01 -N2 -n5 sleep 4
    srun -A b01 -n1 --gpus 1 sleep 3
    srun -A b02 -q dear -n2 sleep 4
    eventually accounting_is_complete
    for account in b01 b02; do
        json=$(workviz report -S "$began" -A "$account" --unit billing-hours --format json)
        holds ".tables[0].overall.billing_hours * 3600 | . > 50 and (. - $(sshare -nP -A "$account" -o RawUsage | tail -n 1) | fabs) < 1"
    done

    move_to_the_past "'b01', 'b02'" "$began" "$day"
    sql "SET @t = $(date -d "$day" +%s); INSERT INTO slurm_acct_db.sandbox_event_table (time_start, time_end, tres, reason)
        VALUES (@t - 99999, @t + 199999, '1=16,5=88', '')"
    sacctmgr -i rollup "$day" 2025-05-21
    json=$(workviz report -S "$day" -E 2025-05-21 -A b01 --unit billing-hours --format json)
    holds ".tables[0].overall.billing_hours * 3600 |
        is($(sreport -nP -t seconds -T billing cluster AccountUtilizationByUser account=b01 start="$day" end=2025-05-21 format=Used | head -n 1))"
}
