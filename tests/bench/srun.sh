#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What the plugin adds to srun true.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

start_sandbox
plugstack=$work/sandbox/etc/plugstack.conf
line=$(cat "$plugstack")
for _ in {1..101}; do
    : >"$plugstack"
    measure without srun true
    echo "$line default=on" >"$plugstack"
    measure site srun true
    measure copy srun --workviz --workviz-wait=0 true
    measure summary srun --workviz true
done
grep -q 'Not measured' errors || die "srun printed no summary"

printf 'srun true: %.4f s without the plugin. With a copy: %.4f s; and its summary too: %.4f s.\n' \
    "$(median without)" "$(median copy)" "$(median summary)"
verdict "Percent added by default=on" "100 * ($(median site) / $(median without) - 1)" "<" 5
verdict "Percent added by --workviz with no summary" "100 * ($(median copy) / $(median without) - 1)" "<" 5
