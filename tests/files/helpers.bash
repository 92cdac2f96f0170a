# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# For tests of the reporter on files, with no Slurm, database or configuration. They run the build
# with sanitizers, whose findings end it with status 99; `tests/run quick` names the plain build.
load ../helpers

mkdir -p "$BATS_RUN_TMPDIR/bin"
for name in workviz scua scua.py; do
    ln -sf "$top/build/${FILE_TESTS_RUN:-workviz-sanitized}" "$BATS_RUN_TMPDIR/bin/$name"
done
export PATH=$BATS_RUN_TMPDIR/bin:$PATH TZ=UTC ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99
unset WORKVIZ_CONF SLURM_CONF SCUA_BASE
data=$top/../shared/data

needs_shared_data() {
    [[ -d $data ]] || skip "there is no ../shared/data"
}

# report OPTION... <DUMP: sets $json, with each table's rows also by name, as in .rows.VASP.
report() {
    json=$(workviz report --input - --format json "$@" 2>stderr)
    json=$(jq '. + { all: .tables[0].overall,
        rows: (.tables[0].rows | map({ key: ([.group, .subgroup // empty] | join(" ")), value: . }) | from_entries) }' <<<"$json")
}

# steps ROW...: writes dump.csv. A row is ExeName,User,Account,Nodes,NTasks,Runtime,Energy.
steps() {
    echo JobID,ExeName,User,Account,Nodes,NTasks,Runtime,State,Energy,MaxRSS,MeanRSS,CPUFreq,SubJobID >dump.csv
    printf '%s\n' "$@" | awk -F, -v OFS=, 'NF { print NR, $1, $2, $3, $4, $5, $6, "COMPLETED", $7, "1K,1K,2G,0" }' >>dump.csv
}

# cells TABLE ROW COLUMN...: prints cells of a table that scua saved.
cells() {
    awk -F, -v row="$2" -v columns="${*:3}" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        $1 == row { n = split(columns, names, " ")
                    for (i = 1; i <= n; i++) printf "%s%s", (names[i] in at ? $at[names[i]] : "?"), i < n ? "," : "\n" }' "scua_$1.csv"
}

# same EXPECTED ACTUAL
same() {
    [[ $1 == "$2" ]] || {
        printf 'expected: %s\n  actual: %s\n' "$1" "$2"
        return 1
    }
}

# code FILE NAME PATTERN LANGUAGE MOTIFS: writes one of SCUA's definitions.
code() {
    mkdir -p codes
    printf '[code info]\nName = %s\nregexp: %s\n\n[metadata]\nprimary language: %s\ncode type: %s\n' "${@:2}" >"codes/$1.code"
}
