# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What the benchmarks share: a scratch folder, a sandbox on demand, and a way to compare commands.
set -euo pipefail
# shellcheck source=etc/lib/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../etc/lib/setup.sh"

need_packages time
work=$(mktemp -d /tmp/workviz-bench.XXXXXX)
trap '[[ ! -f $work/sandbox/env ]] || "$top/etc/sandbox" down "$work/sandbox"; rm -rf "$work"' EXIT
cd "$work"

start_sandbox() {
    "$top/etc/sandbox" up "$work/sandbox" 2>/dev/null
    # shellcheck source=/dev/null
    source "$work/sandbox/env"
}

# measure NAME COMMAND...: notes one run's seconds and MiB. Commands that are to be compared take
# turns, so that the machine's noise falls on them alike.
measure() {
    local name=$1 start=$EPOCHREALTIME
    shift
    command time -f %M -o kib "$@" >output 2>errors || die "failed: $*: $(cat errors)"
    awk -v start="$start" -v end="$EPOCHREALTIME" '{ print end - start, $1 / 1024 }' kib >>"$name.runs"
}

# median NAME [COLUMN]
median() {
    awk -v column="${2:-1}" '{ print $column }' "$1.runs" | sort -g |
        awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

# verdict WHAT VALUE RELATION LIMIT: the value is an awk expression.
verdict() {
    awk -v what="$1" -v aim="$3 $4" "BEGIN { value = $2
        printf \"%-62s %9.2f   aim %-8s %s\\n\", what, value, aim, (value $3 $4) ? \"met\" : \"MISSED\" }"
}
