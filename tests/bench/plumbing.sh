#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The reports' own sort, splitter, table and reader of times stay only while they beat a library's.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

quietly make -C "$build" plumbing-cost
TZ=Europe/London "$build/plumbing-cost" | while read -r ratio what; do
    verdict "$what" "$ratio" ">=" 1.5
done
