# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# shellcheck disable=SC2154 # etc/sandbox sets dir
# The sandbox's simulated sensors.

rapl_range=262143328850

# n1 has Cray's counter, and n2 RAPL's. The core zone lies within its package.
write_sensor_trees() {
    local zone folder
    mkdir -p "$dir/var/n1/sys/cray/pm_counters"
    for zone in 0=package-0 0:0=core 0:1=dram; do
        folder=$dir/var/n2/sys/class/powercap/intel-rapl:${zone%=*}
        mkdir -p "$folder"
        echo "${zone#*=}" >"$folder/name"
        echo "$rapl_range" >"$folder/max_energy_range_uj"
    done
}

# n1 draws 400 W, and n2 300 W: 260 in its package and 40 in memory.
start_sensors() {
    local rapl=$dir/var/n2/sys/class/powercap/intel-rapl
    launch sensors "$dir/lib/simulated-sensors" \
        "$dir/var/n1/sys/cray/pm_counters/energy" 400 1000000000000000 ' J' \
        "$rapl:0/energy_uj" 260e6 "$rapl_range" '' \
        "$rapl:0:0/energy_uj" 200e6 "$rapl_range" '' \
        "$rapl:0:1/energy_uj" 40e6 "$rapl_range" ''
    await sensors test -s "$rapl:0:1/energy_uj"
}
