# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# shellcheck disable=SC2154 # etc/sandbox sets dir
# The sandbox's simulated sensors.

rapl_range=262143328850

# n1 has Cray's counter, and n2 RAPL's. The core zone lies within its package. Both
# nodes have the machine's own loopback interface. n2 has two GPUs, which draw nothing.
write_sensor_trees() {
    local zone folder
    mkdir -p "$dir/var/n1/sys/cray/pm_counters"
    echo 1 >"$dir/var/n1/sys/cray/pm_counters/startup"
    mkdir -p "$dir/var/n2/gpus"
    (umask 0 && touch "$dir"/var/n2/gpus/{device,work}{0,1})
    for folder in "$dir"/var/n{1,2}/sys/class/net; do
        mkdir -p "$folder"
        ln -sfn /sys/class/net/lo "$folder/lo"
    done
    for zone in 0=package-0 0:0=core 0:1=dram; do
        folder=$dir/var/n2/sys/class/powercap/intel-rapl:${zone%=*}
        mkdir -p "$folder"
        echo "${zone#*=}" >"$folder/name"
        echo "$rapl_range" >"$folder/max_energy_range_uj"
    done
}

# n1 draws 400 W, and n2 300 W: 260 in its package and 40 in memory.
start_sensors() {
    local cray=$dir/var/n1/sys/cray/pm_counters
    local rapl=$dir/var/n2/sys/class/powercap/intel-rapl
    launch sensors "$dir/lib/simulated-sensors" \
        "$cray/energy" 400 1000000000000000 ' J @' \
        "$cray/freshness" 100 1000000000000000 '' \
        "$rapl:0/energy_uj" 260e6 "$rapl_range" '' \
        "$rapl:0:0/energy_uj" 200e6 "$rapl_range" '' \
        "$rapl:0:1/energy_uj" 40e6 "$rapl_range" ''
    await sensors test -s "$rapl:0:1/energy_uj"
}
