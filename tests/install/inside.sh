#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The stages of tests/install/run, inside its root. The commands are the manual's own where it has any.
set -euo pipefail
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin HOME=/root MAKEFLAGS=-j2
# shellcheck source=etc/lib/setup.sh
source /given/repository/etc/lib/setup.sh
cd /root
[[ -s /etc/hosts ]] || echo '127.0.0.1 localhost site' >/etc/hosts
tarball=$(echo /given/workviz-*.tar.gz)
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

# commands PAGE HEADING [BLOCK]: the shell commands under a heading, or in its BLOCKth block of them.
commands() {
    awk -v heading="$2" -v block="${3:-0}" '
        /^```/ { inside = $0 == "```sh"; fenced = !fenced; count += inside && wanted; next }
        !fenced && /^#/ { wanted = substr($0, index($0, " ") + 1) == heading }
        wanted && inside && (!block || count == block)' "$top/$1" | grep .
}

follow() {
    local script
    script=$(commands "$@")
    bash -ec "$script"
}

clone() {
    need_packages git
    rm -rf clone
    git clone -q "$top" clone
    cd clone
}

try_reporter() {
    local package wanted=()
    for package in "${build_packages[@]}"; do
        [[ $package =~ slurm|mariadb|microhttpd|curl|munge|criterion|^auto|libtool ]] || wanted+=("$package")
    done
    need_packages "${wanted[@]}"
    [[ $(dpkg-query -W) != *@(slurm|mariadb|mysql|openmpi|mpich)* ]] || die "this stage needs a new root"
    rm -rf workviz-*/
    tar -xf "$tarball"
    (cd workviz-*/ && quietly follow doc/install.md "Only the reporter")
    rm -r workviz-*/
    (
        PATH=$HOME/.local/bin:$PATH
        workviz --version
        workviz report --input "$top/tests/fixtures/dump-1.csv" --format csv | grep '^application,Overall,,1,'
        workviz worst --input "$top/tests/fixtures/dump-1.csv" | grep '^ *1\.0 '
        workviz show "$top/tests/fixtures/part-1" | grep 'rank 2'
        workviz diff "$top"/tests/fixtures/part-1{,} >/dev/null
        workviz classify lmp | grep LAMMPS
        workviz run --quiet --output measured true
        scua.py "$top/tests/fuzz/inputs/dump/scua.csv" | grep LAMMPS
        { workviz merge || true; } 2>&1 | grep "without Slurm"
    )
    rm -r .local measured
}

try_readme() {
    clone
    etc/demo >../demo.out
    grep -q 'Lost time by research area' ../demo.out
    rm -rf /tmp/cluster
    follow README.md "Try it" 2 | tee ../readme.out
    grep -q 'rank 2 on' ../readme.out
    rm -rf /tmp/cluster
    etc/sandbox up /tmp/cluster
    (try_tutorial)
    etc/sandbox down /tmp/cluster
}

try_tutorial() {
    # shellcheck source=/dev/null
    source /tmp/cluster/env
    cd "$(mktemp -d)"
    sed -n '/^# A liquid/,/^run /p' "$top/doc/tutorial.md" >in.slab
    follow doc/tutorial.md "1. Measure a run" 2>&1 | grep 'Waited for: rank 0'
    follow doc/tutorial.md "2. Look closer" >/dev/null
    sed -i "/^run /i $(grep '^balance ' "$top/doc/tutorial.md")" in.slab
    follow doc/tutorial.md "3. Fix it, and compare" | grep -E -- ' -[0-9]+% +lost$'
}

try_rpm() {
    need_packages "${build_packages[@]}" rpm
    # Its build dependencies have Red Hat's names.
    quietly rpmbuild --nodeps -tb "$tarball"
    rpm -qlp rpmbuild/RPMS/*/workviz-node-[0-9]*.rpm | grep slurm/workviz.so
    ls rpmbuild/RPMS/*/
}

prepare_packages() {
    need_packages "${build_packages[@]}" build-essential debhelper
    rm -f ./*.deb
    cp "$tarball" .
    quietly follow doc/install.md "Build the packages" 1
    ls ./*.deb
}

prepare_source() {
    need_packages "${build_packages[@]}" git
}

# A one-node Slurm site as Debian sets it up, with no workviz yet.
add_site() {
    need_packages "${cluster_packages[@]}" systemd systemd-sysv dbus man-db openssl
    id ann >/dev/null 2>&1 || useradd --create-home ann
    mpicc.openmpi -g -o /usr/local/bin/imbalanced "$top/tests/workloads/imbalanced.c"
    echo site >/etc/hostname
    install -o slurm -m 600 /dev/stdin /etc/slurm/slurmdbd.conf <<EOF
DbdHost=localhost
SlurmUser=slurm
PidFile=/run/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageUser=slurm
StoragePass=for-this-test
EOF
    cat >/etc/slurm/slurm.conf <<EOF
ClusterName=national
SlurmctldHost=site
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
ProctrackType=proctrack/linuxproc
MpiDefault=pmix
SlurmdParameters=config_overrides
AccountingStorageType=accounting_storage/slurmdbd
NodeName=site CPUs=8
PartitionName=standard Nodes=site Default=YES
EOF
    systemctl --quiet disable slurmdbd slurmctld slurmd
}

eventually() {
    local deadline=$((SECONDS + 100))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || { journalctl -n 30 -u 'workviz*' && die "never succeeded: $*"; }
        sleep 1
    done
}

start_site() {
    echo '127.0.0.1 localhost site' >/etc/hosts
    # With no address but 127.0.0.1, Slurm's calls of getaddrinfo find nothing.
    ip address add 127.0.0.2/8 dev lo
    systemctl start munge mariadb
    mariadb -e "CREATE USER slurm@localhost IDENTIFIED BY 'for-this-test'; GRANT ALL ON slurm_acct_db.* TO slurm@localhost"
    systemctl start slurmdbd
    eventually sacctmgr -n list cluster
    systemctl start slurmctld slurmd
    eventually srun --mpi=none --immediate=5 true
}

as_ann() {
    runuser -u ann -- env -C /home/ann OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_mpi_yield_when_idle=1 \
        PMIX_MCA_gds=hash timeout 120 "$@"
}

ann_sees_her_job() {
    as_ann workviz job "$1" --format json | jq -e '.steps[0] | .status == "complete" and .culprits[0].rank == 2'
}

# try_server JOB
try_server() {
    follow doc/install.md "The server"
    eventually as_ann sh -c "WORKVIZ_COPIES=/nowhere workviz job $1 | grep 'imbalanced.c:'"
    as_ann workviz doctor | grep 'ok .*server'
    as_ann workviz report --format html >/dev/null
    workviz nodes
    workviz advise

    # The first job moves three days back, for the timer's merge to roll up.
    mariadb slurm_acct_db -e "UPDATE national_job_table SET time_start = time_start - 259200,
        time_end = time_end - 259200 ORDER BY job_db_inx LIMIT 1"
    systemctl start workviz-merge
    workviz doctor | grep 'ok .*roll-ups .* all 1 past'
    diff <(workviz report -S now-5days --format csv) <(as_ann workviz report -S now-5days --format csv)
}

# job_of_ann OPTION...: runs a batch job to its end, and prints its id.
job_of_ann() {
    as_ann sbatch --wait --parsable -n4 "$@" --wrap 'srun imbalanced fixed 2 1.5'
}

# What doc/rollout.md asks from its third stage on, as far as one node without sensors can show it.
try_rollout() {
    local job line=/etc/slurm/plugstack.conf.d/workviz.conf
    mkdir -p "${line%/*}"
    grep workviz.so /etc/slurm/plugstack.conf >"$line"
    echo 'include /etc/slurm/plugstack.conf.d/*.conf' >/etc/slurm/plugstack.conf
    workviz doctor >/dev/null
    job=$(job_of_ann --workviz)
    as_ann workviz show "$job" | grep 'Brief waits are for work of under'
    grep -- '--- workviz ---' "/home/ann/slurm-$job.out"

    sed -i 's/default=off/default=on partitions=standard/' "$line"
    job=$(job_of_ann)
    [[ $(<"/home/ann/slurm-$job.out") != *workviz* ]]
    eventually ann_sees_her_job "$job"
    workviz worst -r standard | grep "^ *$job\.0 "
    workviz report -r standard | grep 'Lost time by application'
    job=$(job_of_ann --export=ALL,WORKVIZ=off)
    eventually sh -c "workviz merge && workviz job $job --format json | jq -e '.steps[0].unprofiled'"
    [[ $(journalctl -u slurmd) != *"step not profiled"* ]]
    workviz doctor >/dev/null
}

# The main job, by an ordinary user, through the hardened units and the timer.
try_main_job() {
    local job unit
    eventually test -e /var/spool/workviz # systemctl does not wait for the daemon
    follow doc/install.md "Check it"
    as_ann srun --workviz --workviz-wait=30 -n4 imbalanced fixed 2 1.5 2>&1 | grep 'rank 2 on site'
    job=$(squeue -h -t all -u ann -o %A)
    eventually ann_sees_her_job "$job"
    sacct -XP -j "$job" -o JobID,AdminComment | grep workviz:1
    workviz job "$job" | grep 'imbalanced.c:'
    workviz report | grep Overall

    try_server "$job"
    try_rollout

    sed -i 's/# retention_days/retention_days/' /etc/workviz.yaml
    systemctl start workviz-purge workviz-report
    ls /var/lib/workviz/????-??.{html,csv}
    findmnt /run/workviz
    for unit in node merge serve; do
        systemd-analyze security "workviz-$unit.service" | tail -n 1
    done
    man -w workviz scua workviz.yaml workviz-node workviz-serve spank_workviz
}

set_up() {
    sed -i "s|/usr/share/workviz|$1/share/workviz|" steps
    bash -e steps
    try_main_job
}

guide() {
    commands doc/install.md "On the database's host"
    commands doc/install.md "On compute and login nodes"
}

try_packages() {
    start_site
    quietly follow doc/install.md "Build the packages" 2
    guide >steps
    set_up /usr
    rm /etc/slurm/plugstack.conf.d/workviz.conf
    quietly apt-get purge -y workviz workviz-node workviz-common
    srun --mpi=none echo "Jobs still run once it is removed."
}

try_source() {
    start_site
    (clone && quietly follow doc/install.md "From source")
    rm -rf clone
    guide >steps
    set_up /usr/local
}

"$1"
