# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What all bats tests share.

bats_require_minimum_version 1.5.0
top=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
cd "${BATS_TEST_TMPDIR:-$BATS_RUN_TMPDIR}" || exit

# `is` is within rounding and `near` within 10%. `about`, within 25%, is for a delay that only has to
# be recognised. `unknown("name")` is a field that is there and null. `all` needs something to look at.
# shellcheck disable=SC2016 # for jq
jq_words='def within($x; $share): (. - $x | fabs) <= $share * ($x | fabs);
    def is($x): within($x; 1e-8);
    def near($x): within($x; 0.1);
    def about($x): within($x; 0.25);
    def unknown($name): has($name) and .[$name] == null;
    def all(items; f): [items | f] | length > 0 and (map(select(not)) | length == 0);
    def all(f): all(.[]; f);
    def all: all(.);'

# holds FILTER: asserts that it gives something of $json, and that all it gives is true.
# To jq null is less than any number, so each side of an ordering is multiplied by 1, which null fails.
holds() {
    local filter
    filter=$(sed -E 's/ ([<>]=?) / * 1 \1 1 * /g' <<<"$1")
    jq -e "$jq_words [$filter] | all" <<<"${json:-(nothing)}" >/dev/null || {
        echo "does not hold: $1"
        jq -c . <<<"$json"
        return 1
    }
}

# conda_prefix NAME PACKAGE...: prints the folder that has these packages of conda-forge's, which
# are installed at first use. For tests/matrix.
conda_prefix() {
    local prefix=$top/build/conda/$1
    [[ -d $prefix/conda-meta ]] || micromamba create -q -y -p "$prefix" -c conda-forge "${@:2}" >&2 || return
    echo "$prefix"
}

# fails_with STATUS PATTERN COMMAND...: the command prints just one line, on standard error.
fails_with() {
    run --separate-stderr "${@:3}"
    # shellcheck disable=SC2053 # a pattern
    [[ $status == "$1" && -z $output && ${#stderr_lines[@]} == 1 && $stderr == *$2* ]] || {
        echo "status $status; output '$output'; standard error '$stderr'"
        return 1
    }
}
