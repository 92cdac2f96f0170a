# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The delay that a workload really had, from its own log: see tests/workloads/work_log.h.

export WORK_LOG=${BATS_TEST_TMPDIR:-$BATS_RUN_TMPDIR}/work.log

# take_delay [LOG]: sets $delay to the seconds lost, and ${delays[RANK]} to each rank's share of
# them. It removes the log, which may hold several runs of one size if they do not overlap.
take_delay() {
    local log=${1:-$WORK_LOG} changes
    changes=$(awk '{ print $4, 1, $0; print $5, -1, $0 }' "$log")
    read -r delay delays < <(LC_ALL=C sort -n <<<"$changes" | awk '
        workers > 0 && 2 * workers <= size && !others {
            lost += $1 - last
            for (rank in works) blame[rank] += works[rank] * ($1 - last) / workers
        }
        $5 == "working" { works[$3] += $2; workers += $2 }
        $5 != "working" { others += $2 }
        { last = $1; size = $4 }
        END { printf "%f", lost; for (rank = 0; rank < size; rank++) printf " %f", blame[rank]; print "" }')
    read -ra delays <<<"$delays"
    rm "$log"
    echo "the workload lost $delay s; by rank: ${delays[*]}"
    [[ $delay != 0.000000 ]]
}

# finds_delay RANK [LOG]: the first step in $json lost what the workload did, and most for this rank.
finds_delay() {
    take_delay "${2-}"
    step_holds ".lost_seconds | near($delay)"
    step_holds ".culprits[0] | .rank == $1 and (.seconds | near(${delays[$1]}))"
}
