#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What workviz-node costs beside 128 ranks, with simulated RAPL, GPUs and two RDMA ports; and what a
# refresh of workviz top costs beside 8 ranks and beside 128.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

seconds=30
start_sandbox
sandbox=$work/sandbox
mpicc.openmpi -D_GNU_SOURCE -O1 -rdynamic -pthread -o troubled "$top/tests/workloads/troubled.c"
cc -shared -fPIC -o nvml.so "$top/tests/workloads/simulated-nvml.c"
for port in "$sandbox"/var/n2/sys/class/infiniband/mlx5_{0,1}/ports/1; do
    mkdir -p "$port/counters"
    echo '4: ACTIVE' >"$port/state"
    echo 0 | tee "$port"/counters/{port_{xmit,rcv}_{data,packets},symbol_error,link_downed} >/dev/null
done
sed -i "s|nvml_library:.*|nvml_library: $work/nvml.so|" "$WORKVIZ_CONF"
"$top/etc/sandbox" stop "$sandbox" workviz-node-n2
"$top/etc/sandbox" start "$sandbox" workviz-node-n2
daemon=$(cat "$sandbox/run/workviz-node-n2.pid")

# start RANKS MODE: sets $job.
start() {
    rm -f out
    srun --workviz -w n2 --overcommit -n "$1" ./troubled "$2" >out 2>errors &
    until grep -qs hanging out; do
        kill -0 $! || die "the job failed: $(cat errors)"
        sleep 0.5
    done
    job=$(squeue -h -t running -o %A)
}

finish() {
    scancel --signal=KILL "$job"
    wait $! || true
    while [[ $(squeue -h) ]]; do sleep 0.2; done
}

cpu_ns() {
    awk '{ sum += $1 } END { printf "%.0f", sum }' /proc/"$1"/task/*/schedstat
}

percent_of_a_core() {
    local before
    before=$(cpu_ns "$1")
    sleep "$seconds"
    echo "($(cpu_ns "$1") - $before) / $seconds / 1e7"
}

# Prints the CPU time of the viewer itself for each refresh, and the size of a node's answer.
watch_job() {
    local viewer before
    mkfifo keys
    TERM=xterm script -qc "echo \$\$ >viewer; exec workviz top --interval 0.5 $job" /dev/null <keys >screen &
    exec 7>keys
    sleep 5
    viewer=$(cat viewer)
    before=$(cpu_ns "$viewer")
    sleep 10
    echo -n "$((($(cpu_ns "$viewer") - before) / 20)) "
    echo q >&7
    exec 7>&-
    wait $!
    rm keys
    grep -q 'Lost so far' screen || die "top showed no step"
    echo | workviz top --probe "$job" | wc -c
}

export SLURMD_NODENAME=n2
start 8 steady
read -r small_ns small_bytes < <(watch_job)
finish
start 128 steady
working=$(percent_of_a_core "$daemon")
read -r large_ns large_bytes < <(watch_job)
finish
start 128 deadlock
hung=$(percent_of_a_core "$daemon")
finish
sleep 3

verdict "workviz-node, 128 ranks at work: % of a core" "$working" "<" 0.15
verdict "workviz-node, 128 ranks hung: % of a core" "$hung" "<" 0.15
verdict "workviz-node, with making their parts: peak MiB" \
    "$(awk '/^VmHWM/ { print $2 / 1024 }' "/proc/$daemon/status")" "<" 16
echo "top, for each refresh of a node: $((small_ns / 1000)) us and $small_bytes bytes at 8 ranks," \
    "$((large_ns / 1000)) us and $large_bytes bytes at 128."
verdict "top, 16 times the ranks: the viewer's CPU time, over that at 8" "$large_ns / $small_ns" "<=" 2
verdict "top, 128 ranks: KiB from a node" "$large_bytes / 1024" "<=" 8
