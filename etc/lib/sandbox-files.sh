# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# shellcheck disable=SC2154 # etc/sandbox sets top, dir and build
# Writes the sandbox's programs and configuration into $dir.

# Seven ports in a row that nothing uses, below the range that the kernel hands out.
free_ports() {
    local used first
    used=$(ss -Htan | awk '{ sub(/.*:/, "", $4); print $4 }')
    for _ in {1..100}; do
        first=$((10000 + RANDOM % 3000 * 7))
        grep -qxFf <(seq "$first" $((first + 6))) <<<"$used" || {
            echo "$first"
            return
        }
    done
    die "found no free ports"
}

secret() {
    od -An -N16 -tx1 /dev/urandom | tr -d ' '
}

write_private() {
    (umask 077 && cat >"$1")
}

# Passes over the wrappers of any sandbox on the PATH.
real_program() {
    type -ap "$1" | xargs grep -La '^exec .*loopback\.so' | head -n 1
}

install_programs() {
    local loader client
    quietly make -C "$build" install-exec install-slurmpluginLTLIBRARIES \
        install-shimLTLIBRARIES prefix="$dir" exec_prefix="$dir" libdir="$dir/lib" \
        bindir="$dir/bin" sbindir="$dir/sbin"
    cp "$build"/sandbox/{loopback.so,simulated-sensors} "$dir/lib/"
    cp "$build"/sandbox/simulated-gpus.so "$dir/lib/nvml-n2.so"
    cp "$build"/sandbox/{imbalanced*,simulated-gpu-work} "$dir/bin/"

    # These clients listen too. Unlike LD_PRELOAD, the loader's option does not reach their tasks.
    loader=$(ldd "$dir/bin/workviz" | awk '$1 ~ /^\/.*ld-linux/ { print $1 }')
    for client in srun salloc sattach; do
        printf '#!/bin/bash\nexec %q --preload %q %q "$@"\n' "$loader" "$dir/lib/loopback.so" \
            "$(real_program "$client")" >"$dir/bin/$client"
        chmod +x "$dir/bin/$client"
    done
}

write_mysql_conf() {
    cat >"$dir/etc/my.cnf" <<EOF
[mysqld]
user=$USER
datadir=$dir/var/mysql
tmpdir=$dir/tmp
socket=$dir/run/mysql.sock
bind-address=127.0.0.1
port=$1
skip-name-resolve
innodb_log_file_size=32M
innodb_flush_log_at_trx_commit=2

[client]
user=$USER
socket=$dir/run/mysql.sock
EOF
}

write_slurm_conf() {
    local port=$1
    write_private "$dir/etc/slurmdbd.conf" <<EOF
AuthType=auth/munge
AuthInfo=socket=$dir/run/munge.sock
DbdHost=localhost
DbdAddr=127.0.0.1
DbdPort=$((port + 1))
SlurmUser=$USER
PidFile=$dir/run/slurmdbd.own.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StoragePort=$port
StorageUser=slurm
StoragePass=$(cat "$dir/etc/slurm.password")
StorageLoc=slurm_acct_db
EOF
    cat >"$dir/etc/slurm.conf" <<EOF
ClusterName=sandbox
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$((port + 2))
SlurmUser=$USER
SlurmdUser=$USER
AuthType=auth/munge
AuthInfo=socket=$dir/run/munge.sock
StateSaveLocation=$dir/var/slurmctld
SlurmdSpoolDir=$dir/var/%n/slurmd
TmpFS=$dir/tmp/%n
SlurmctldPidFile=$dir/run/slurmctld.own.pid
SlurmdPidFile=$dir/run/slurmd-%n.own.pid
SlurmdLogFile=$dir/log/slurmd-%n.log
PlugStackConfig=$dir/etc/plugstack.conf
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=task=1
MpiDefault=pmix
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=400
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
DebugFlags=NO_CONF_HASH
KillWait=5
GresTypes=gpu
AccountingStorageTRES=gres/gpu
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePort=$((port + 1))
AccountingStoragePass=$dir/run/munge.sock
NodeName=n1 NodeHostname=n1 NodeAddr=127.0.0.1 Port=$((port + 3)) CPUs=8 RealMemory=4000
NodeName=n2 NodeHostname=n2 NodeAddr=127.0.0.1 Port=$((port + 4)) CPUs=8 RealMemory=4000 Gres=gpu:2
PartitionName=standard Nodes=n1,n2 Default=YES MaxTime=INFINITE State=UP
EOF
    echo "NodeName=n2 Name=gpu File=$dir/var/n2/gpus/device[0-1]" >"$dir/etc/gres.conf"
    echo "optional $dir/lib/slurm/workviz.so run_dir=$dir/run/%n command=$dir/bin/workviz" \
        "shim=$dir/lib/workviz/libworkviz-shim.so" >"$dir/etc/plugstack.conf"
}

write_workviz_conf() {
    cat >"$dir/etc/workviz.yaml" <<EOF
cluster: sandbox
database:
  host: localhost
  port: $1
  socket: $dir/run/mysql.sock
  node: { password_file: node.password, from: localhost }
  merge: { password_file: merge.password, from: localhost }
  read: { password_file: read.password, from: localhost }
  admin: { user: $USER }
node:
  run_dir: $dir/run/%n
  spool_dir: $dir/var/%n/spool
  sysfs_root: $dir/var/%n/sys
  nvml_library: $dir/lib/nvml-%n.so
  simulated_sensors: true
  ship_jitter_seconds: 0
  ship_retry_seconds: 1
findings: { least_seconds: 2 }
partitions: { standard: { cores: 8, memory_gib: 3.9 } }
serve:
  user: $serve_user
  listen: 127.0.0.1
  port: $(($1 + 5))
  munge_socket: $dir/run/munge.sock
  proxy_socket: $dir/run/serve/socket
  proxy_user: $proxy_user
EOF
}

# Root gives the server and its proxy users of their own, which every Debian has, if those can reach
# the folder.
choose_web_users() {
    serve_user=$USER proxy_user=$USER
    if ((EUID == 0)) && setpriv --reuid proxy --regid proxy --clear-groups test -x "$dir/etc"; then
        serve_user=proxy proxy_user=www-data
    fi
}

# Every user of this machine logs in with the one password in web.password.
write_proxy_conf() {
    getent passwd | awk -F: -v password="$(cat "$dir/etc/web.password")" '{ print $1 ":{PLAIN}" password }' |
        write_private "$dir/etc/web.users"
    chown "$proxy_user" "$dir/etc/web.users"
    cat >"$dir/etc/nginx.conf" <<EOF
$( ((EUID != 0)) || echo "user $proxy_user;")
daemon off;
pid $dir/run/nginx.own.pid;
events {}
http {
    access_log off;
$(for kind in client_body proxy fastcgi uwsgi scgi; do echo "    ${kind}_temp_path $dir/var/nginx;"; done)
    server {
        listen 127.0.0.1:$1;
$(sed "s|/etc/workviz/|$dir/etc/|; s|/run/workviz-serve/|$dir/run/serve/|" "$top/etc/nginx.conf")
    }
}
EOF
}

write_env() {
    cat >"$dir/env" <<EOF
export WORKVIZ_SLURM=$slurm_prefix
export PATH=$dir/bin:$dir/sbin:${slurm_prefix:+$slurm_prefix/bin:$slurm_prefix/sbin:}\$PATH
export SLURM_CONF=$dir/etc/slurm.conf
export WORKVIZ_CONF=$dir/etc/workviz.yaml
export WORKVIZ_URL=http://127.0.0.1:$(($1 + 5))
export WORKVIZ_PAGES=http://127.0.0.1:$(($1 + 6))/workviz/
export WORKVIZ_COPIES=$dir/var/copies
export SIMULATED_GPUS=$dir/var/n2/gpus
# Both nodes are this machine: MPI talks over loopback, and gives way while it waits.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_osc=pt2pt
export OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_hwloc_base_binding_policy=none
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export PMIX_MCA_gds=hash
# Over UCX's TCP, MPICH 4.0 can hang in MPI_Finalize.
export UCX_TLS=self,posix HYDRA_IFACE=lo
export OMP_NUM_THREADS=1
EOF
}

write_files() {
    local port account serve_user proxy_user
    choose_web_users
    port=$(free_ports) || exit
    for account in slurm node merge read web; do
        secret | write_private "$dir/etc/$account.password"
    done
    head -c 128 /dev/urandom | write_private "$dir/etc/munge.key"
    chown "$serve_user" "$dir/etc/read.password" "$dir/run/serve"
    write_proxy_conf $((port + 6))
    write_mysql_conf "$port"
    write_slurm_conf "$port"
    write_workviz_conf "$port"
    write_sensor_trees
    write_env "$port"
}
