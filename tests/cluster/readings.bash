# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What the tests of energy, network, findings and top share.

load ../cluster/helpers

build_troubled() {
    mpicc.openmpi -D_GNU_SOURCE -O1 -g -rdynamic -pthread -o "$BATS_FILE_TMPDIR/troubled" \
        "$workloads/troubled.c"
    export PATH=$BATS_FILE_TMPDIR:$PATH
}

# hang SRUN-ARGUMENT...: starts a step, and returns once it hangs. Sets $job.
hang() {
    rm -rf copy out
    timeout 100 srun --workviz --workviz-output=copy --workviz-wait=30 "$@" >out 2>/dev/null 3>&- &
    eventually grep hanging out
    job=$(last_job)
}

copy_is_whole() {
    show copy && step_holds '.status == "complete"'
}

# Cancels $job, and sets $json.
kill_and_look() {
    scancel --signal=KILL "$job"
    eventually copy_is_whole
}

# finds KIND PATTERN: the step has that finding, with a text that matches.
finds() {
    step_holds "any(.findings[]; .kind == \"$1\" and (.text | test(\"$2\")))"
}

finds_only() {
    finds "$@"
    step_holds '.findings | length == 1'
}

# plant_rdma_port NODE: a simulated InfiniBand port that is active and idle. Sets $counters.
plant_rdma_port() {
    local file port=$SANDBOX/var/$1/sys/class/infiniband/mlx5_0/ports/1
    counters=$port/counters
    mkdir -p "$counters"
    echo '4: ACTIVE' >"$port/state"
    for file in port_{xmit,rcv}_{data,packets} symbol_error link_downed; do
        echo 1000 >"$counters/$file"
    done
}

# Other sandboxes use the loopback interface too.
hide_loopback() {
    rm "$SANDBOX"/var/n[12]/sys/class/net/lo
}

# restart_node NODE [SETTING...]: restarts its workviz-node with more lines under `node:`.
restart_node() {
    local setting conf=$SANDBOX/etc/workviz.yaml
    cp -n "$conf" "$conf.plain"
    cp "$conf.plain" "$conf"
    for setting in "${@:2}"; do
        sed -i "/^  ${setting%%:*}:/d; /^node:/a\\  $setting" "$conf"
    done
    "$top/etc/sandbox" stop "$SANDBOX" "workviz-node-$1"
    "$top/etc/sandbox" start "$SANDBOX" "workviz-node-$1"
    [[ $* == *publish_watts* ]] || eventually test -s "$SANDBOX/run/$1/watts"
}

teardown() {
    local node conf=$SANDBOX/etc/workviz.yaml
    squeue -h -o %A | xargs -r scancel --signal=KILL --full
    rm -rf "$SANDBOX"/var/n[12]/sys/class/{infiniband,powercap/intel-rapl:1}
    chmod 644 "$SANDBOX/var/n1/sys/cray/pm_counters/energy"
    for node in n1 n2; do
        : >"$SANDBOX/run/$node/fault"
        ln -sfn /sys/class/net/lo "$SANDBOX/var/$node/sys/class/net/lo"
    done
    if [[ -f $conf.plain ]]; then
        mv "$conf.plain" "$conf"
        "$top/etc/sandbox" stop "$SANDBOX" workviz-node
        "$top/etc/sandbox" start "$SANDBOX" workviz-node
    fi
}
