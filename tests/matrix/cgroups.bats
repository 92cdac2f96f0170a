# SPDX-License-Identifier: GPL-2.0-or-later
# The kernel's own cgroups, laid out by hand as Slurm lays out a step's: the sandbox's Slurm makes none.
load ../cluster/helpers

# counted_in CPU-FOLDER MEMORY-FOLDER PATH: runs a job that joins PATH under both, and leaves behind a
# process of another session, which only a cgroup can tell of. It also fills the page cache.
counted_in() {
    local own=workviz-test-$$ folder
    mkdir -p "$1/$own/$3" "$2/$own/$3" 2>/dev/null || skip "cgroups cannot be made in $1"
    cc -O2 -o burn "$workloads/burn.c"
    # Until it runs another program, the task has slurmstepd's name.
    printf '#!/bin/bash\necho $$ >%s/cgroup.procs; echo $$ >%s/cgroup.procs\n%s\n' "$1/$own/$3" "$2/$own/$3" \
        'setsid -f ./burn 1 3 100; head -c 300M /dev/zero >cached; sleep 5' >task
    chmod +x task
    sed -i "s|sysfs_root:.*|sysfs_root: $PWD/sys|" "$WORKVIZ_CONF"
    mkdir -p sys/fs && ln -s "$4" sys/fs/cgroup
    "$top/etc/sandbox" stop "$SANDBOX" workviz-node
    "$top/etc/sandbox" start "$SANDBOX" workviz-node
    srun -n1 ./task >out
    sed -i "s|sysfs_root:.*|sysfs_root: $SANDBOX/var/%n/sys|" "$WORKVIZ_CONF"
    job=$(last_job)
    eventually sh -c "workviz merge && workviz job $job --format json | jq -e .steps[0].unprofiled"
    json=$(workviz job "$job" --format json)
    "$top/etc/sandbox" stop "$SANDBOX" workviz-node
    for folder in "$1" "$2"; do
        [[ ! -d $folder/$own ]] || find "$folder/$own" -depth -type d -exec rmdir {} +
    done
    step_holds ".cpu_seconds > $(cut -d' ' -f1 out) and .cpu_seconds < 3"
}

@test "version 1 counts CPU time and memory, without the page cache" {
    counted_in /sys/fs/cgroup/cpuacct "/sys/fs/cgroup/memory" job_1/step_0/task_0 /sys/fs/cgroup
    step_holds '.peak_memory_bytes / 1048576 | near(105)'
}

@test "version 2 counts CPU time" {
    local root
    root=$(findmnt -n -t cgroup2 -o TARGET | head -n 1)
    counted_in "$root" "$root" job_1/step_0/user/task_0 "$root"
}
