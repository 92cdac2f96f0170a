#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# From the parts of made-up runs of 1,024 to 102,400 ranks to a page, and from there to the screen.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

need_packages chromium
build_project make-parts
"$top/tests/page/tools"
sizes=(1024 10240 102400)
for ranks in "${sizes[@]}"; do
    "$build/make-parts" "$ranks" --ranks "$ranks" --slow-rank $((ranks - 100))
done
for _ in {1..5}; do
    for ranks in "${sizes[@]}"; do
        measure "$ranks" "$build/workviz" show "$ranks" --html "$ranks.html"
        grep -q "rank $((ranks - 100)) on" output || die "the slow rank of $ranks was not found"
    done
done

for ranks in "${sizes[@]}"; do
    node "$top/tests/page/drawn.js" "$ranks.html" 5 >"drawn-$ranks.runs"
    printf '%d ranks: %.2f s and %.0f MiB to write the page, and %.2f s of CPU to open it.\n' \
        "$ranks" "$(median "$ranks")" "$(median "$ranks" 2)" "$(median "drawn-$ranks" 2)"
    ((ranks == sizes[0])) ||
        verdict "$ranks ranks: time over that of a tenth as many" "$(median "$ranks") / $(median $((ranks / 10)))" "<=" 11
    verdict "$ranks ranks: the page's MB" "$(wc -c <"$ranks.html") / 1e6" "<" 5
    verdict "$ranks ranks: seconds until it is drawn" "$(median "drawn-$ranks")" "<=" 1
done
