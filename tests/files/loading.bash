# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Running a command with and without the shim, by workviz run.
load ../helpers

workloads=$top/tests/workloads
shim=$top/build/.libs/libworkviz-shim.so

# A program that says which libraries it was handed, and exits with 5.
teller='char *getenv(const char *); int puts(const char *), fflush(void *); void _exit(int);
    int main(void) { puts(getenv("LD_PRELOAD") ? getenv("LD_PRELOAD") : "none"); fflush(0); _exit(5); }'

# unchanged STATUS COMMAND...: it exits so and prints the same either way. Sets $output and $json.
unchanged() {
    run "-$1" --separate-stderr "${@:2}"
    local plain="$output|$stderr"
    rm -rf copy
    run "-$1" --separate-stderr "$top/build/workviz" run --quiet --output copy -- "${@:2}"
    [[ "$output|$stderr" == "$plain" ]] || {
        printf '%s\nwithout: %s\n   with: %s\n' "${*:2}" "$plain" "$output|$stderr"
        return 1
    }
    json=$("$top/build/workviz" show copy --format json)
}

# because TEXT: the step was not measured, for a reason that starts so.
because() {
    holds ".steps[0] | .status == \"not_measured\" and (.reason | startswith(\"$1\"))"
}

# counted CALLS: the step is whole, with so many calls of MPI.
counted() {
    holds ".steps[0] | .status == \"complete\" and .unfinished_ranks == 0 and .mpi_calls == $1"
}
