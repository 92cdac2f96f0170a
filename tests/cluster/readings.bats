# SPDX-License-Identifier: GPL-2.0-or-later
# Energy and network counters, through workviz-node. Sensors, GPUs and RDMA ports are simulated.
load readings

@test "a step of one second has its energy within 1%, a peak, a timeline and what it covers" {
    measure -w n1 sleep 1
    step_holds '(.energy_joules / .elapsed_seconds / 400 - 1 | fabs) < 0.01' # load cannot blur stamps
    step_holds '.energy_covers == "node" and .energy_coverage == 1 and (.peak_node_watts | near(400))'
    step_holds '.watts_timeline | length == 48 and (add / 48 | near(400))'
    measure -w n2 sleep 1
    step_holds '.energy_covers == "cpu+memory" and (.mean_node_watts | near(300))'
    workviz show copy | grep 'simulated rapl: processors and memory only'
}

@test "the energy of lost time is its share of the step's" {
    build_troubled
    measure -N2 -n4 troubled late 2
    step_holds '.lost_seconds > 1 and (.lost_energy_joules / .lost_share / .elapsed_seconds | near(700))'
    step_holds '.energy_source == "pm_counters+rapl" and .energy_covers == "cpu+memory,node"'
}

@test "a counter that wraps between two of the site's samples is read often enough" {
    local zone=$SANDBOX/var/n2/sys/class/powercap/intel-rapl:1 writer
    mkdir "$zone"
    echo package-1 >"$zone/name"
    echo 1000000000 >"$zone/max_energy_range_uj"
    timeout 30 "$SANDBOX/lib/simulated-sensors" "$zone/energy_uj" 700e6 1000000000 '' 3>&- &
    writer=$!
    eventually test -s "$zone/energy_uj"
    restart_node n2 'sample_seconds: 30'
    measure -w n2 sleep 4
    kill "$writer"
    step_holds '.mean_node_watts | near(1000)'
}

@test "GPUs add to RAPL, and a library that hangs costs only their figure" {
    cc -shared -fPIC -DHANG_FILE="\"$PWD/hang\"" -o nvml.so "$workloads/simulated-nvml.c"
    restart_node n2 "nvml_library: $PWD/nvml.so"
    [[ $(workviz-node --node n2 --sensors) == *"energy: rapl (cpu+memory)"*"energy: nvml (gpu)"*"port: lo"* ]]
    measure -w n2 sleep 1
    step_holds '.energy_source == "nvml+rapl" and (.mean_node_watts | near(800))'
    step_holds '.gpu_energy_joules / .elapsed_seconds | near(500)'

    touch hang
    measure -w n2 sleep 1
    step_holds '.energy_source == "rapl" and (.mean_node_watts | near(300))'
    step_holds '.gpu_energy_joules == null and .ip_sent_bytes != null'
}

@test "a counter that restarts during a step leaves its energy unknown" {
    measure -w n1 sh -c "sleep 0.7; echo \$RANDOM\$\$ >$SANDBOX/var/n1/sys/cray/pm_counters/startup; sleep 2"
    step_holds '.energy_joules == null and .mean_node_watts == null and .energy_coverage < 0.9'
    workviz show copy | grep 'Energy: unknown, as the sensors gave too few readings'
}

@test "without a sensor's figure, Slurm's is shared out, and an absurd one left out" {
    batch -w n1 -n8 <<<'srun --exact -n6 true; srun --exact -n2 true; srun -n1 true'
    eventually accounting_is_complete
    # The sandbox has no energy plugin, so these stand in for one's: two steps side by side, then one.
    sql "UPDATE slurm_acct_db.sandbox_job_table SET time_start = time_start - 20, time_submit = time_submit - 20
         WHERE id_job = $job;
         UPDATE slurm_acct_db.sandbox_step_table s JOIN slurm_acct_db.sandbox_job_table j USING (job_db_inx)
         SET s.time_start = j.time_start + IF(id_step = 2, 10, 0), s.time_end = j.time_start + IF(id_step = 2, 20, 10),
             consumed_energy = IF(id_step = 2, 1e12, 4000) WHERE id_job = $job"
    json=$(workviz job "$job" --format json)
    sql "DELETE s FROM slurm_acct_db.sandbox_step_table s JOIN slurm_acct_db.sandbox_job_table j
         USING (job_db_inx) WHERE id_job = $job AND id_step >= 0;
         UPDATE slurm_acct_db.sandbox_job_table SET time_start = time_start + 20, time_submit = time_submit + 20
         WHERE id_job = $job"
    holds '[.steps[:2][].energy_joules] | sort == [1000, 3000]'
    holds '.steps[:2] | all(.energy_source == "slurm" and .energy_estimated and .mean_node_watts == 400)'
    holds '.steps[2] | .step_id == "2" and .energy_joules == null and .mean_node_watts == null'
}

@test "ucx_perftest, which has no MPI, shows the traffic that it reports" {
    local port=$((30010 + RANDOM % 2500)) before after reported
    cat >pair <<EOF
#!/bin/bash
export UCX_TLS=tcp UCX_NET_DEVICES=lo
test=(-p $port -t tag_bw -s 1000000 -n 300 -w 0 -f)
((SLURM_PROCID)) || LD_PRELOAD=$SANDBOX/lib/loopback.so exec ucx_perftest "\${test[@]}"
until [[ \$(ss -Htln "sport = :$port") ]]; do sleep 0.1; done
exec ucx_perftest 127.0.0.1 "\${test[@]}"
EOF
    chmod +x pair
    before=$(</sys/class/net/lo/statistics/tx_bytes)
    measure -w n1 -n2 --mpi=none ./pair
    after=$(</sys/class/net/lo/statistics/tx_bytes)
    reported=$(awk '$1 ~ /^[0-9]+$/ { print $1 "000000" }' <<<"$output")
    ((reported == 300000000))

    # Whatever else used the interface meanwhile is in the figure too.
    step_holds '.status == "not_measured" and .network_scope == "node" and .ports[0].name == "lo"'
    step_holds ".ports[0] | .sent_bytes >= $reported and .sent_bytes <= $((after - before))"
    step_holds '.ports[0] | .sent_packets > 4000 and .errors == 0 and .node == "n1"'
    workviz show copy | grep 'Network, node-wide: sent'
}

@test "an RDMA port's words are bytes, and its rising errors a finding" {
    plant_rdma_port n1
    measure -w n1 sh -c "sleep 1; cd $counters; echo 251000 >port_xmit_data; echo 1040 >symbol_error"
    step_holds '.ports[0] | .name == "mlx5_0/1" and .sent_bytes == 1000000 and .received_bytes == 0'
    step_holds '.rdma_sent_bytes == 1000000 and .port_errors == 40'
    step_holds '.findings[0] | .kind == "slow_transport" and (.text | contains("of n1 during the step (symbol_error +40)"))'
}
