#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# From the Caliper traces of 12 ranks to a page.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

archive=$top/../shared/data/cali/two-stalled-of-12-ranks.tar.xz
[[ -f $archive ]] || { echo "Skipped: there is no $archive" && exit; }
need_packages xz-utils
tar -xf "$archive" --strip-components 1

for _ in {1..21}; do
    measure md5 md5sum data-*.cali
    measure page "$build/workviz" show data-*.cali --html page.html
done
grep -q 'Lost 24.20 s' output || die "the lost time is wrong"

printf 'md5sum: %.3f s for %d MB. workviz show --html: %.3f s, for a page of %d kB.\n' \
    "$(median md5)" $(($(cat data-*.cali | wc -c) / 1000000)) "$(median page)" $(($(wc -c <page.html) / 1000))
verdict "time over md5sum's" "$(median page) / $(median md5)" "<=" 8
verdict "MiB" "$(median page 2)" "<=" 50
