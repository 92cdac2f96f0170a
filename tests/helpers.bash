# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What all bats tests share.

bats_require_minimum_version 1.5.0
top=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
cd "${BATS_TEST_TMPDIR:-$BATS_RUN_TMPDIR}" || exit

# holds FILTER: asserts something of $json. `is` is within rounding and `near` within 10%. `about`,
# within 25%, is for a delay that only has to be recognised, on a machine that may be busy.
holds() {
    jq -e "def near(\$x): . != null and (. / \$x - 1 | fabs) <= 0.1;
        def about(\$x): . != null and (. / \$x - 1 | fabs) <= 0.25;
        def is(\$x): . != null and (. - \$x | fabs) <= 1e-8 * (\$x | fabs); $1" <<<"${json:-(nothing)}" >/dev/null || {
        echo "does not hold: $1"
        jq -c . <<<"$json"
        return 1
    }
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
