# SPDX-License-Identifier: GPL-2.0-or-later
# What earlier releases stored, which every later one must read. Never change a fixture: add one.
# tests/cluster/database.bats reads those of the schema, and tests/unit/formats.c the others.
load helpers

fixtures=$top/tests/fixtures

@test "every version of every format has a fixture" {
    local name newest version count=0
    while read -r name newest; do
        for ((version = 1; version <= newest; version++, count++)); do
            compgen -G "$fixtures/$name-$version*" || { echo "no fixture of $name $version" && false; }
        done
    done < <(workviz --version | grep -E '^(Formats|Database):' | grep -oE '(part|trace|summary|digest|dump|schema) [0-9]+')
    ((count >= 8))
}

@test "parts of version 1 give the figures that their release gave" {
    json=$(jq -s 'map(.steps[0])' "$fixtures/summary-1.json" <(workviz show "$fixtures/part-1" --format json))
    # shellcheck disable=SC2016 # jq's variables
    holds '[("ranks", "elapsed_seconds", "lost_seconds", "lost_share", "communication_seconds", "mpi_calls",
        "energy_joules", "mean_node_watts", "load_balance") as $key | .[0][$key] as $old | .[1][$key] | is($old)] | all'
    holds '.[1].status == "complete" and .[0].culprits == (.[1].culprits | map(del(.thread))) and .[0].calls == .[1].calls'
}

@test "findings that 0.2 and 0.3 stored as text still show" {
    workviz show "$fixtures/summary-1-findings.json" | tr -s ' \n' ' ' | grep -F "imbalanced+0x1733. That rank has 100% of the blame. Give it less work"
    json=$(workviz show "$fixtures/summary-1-findings.json" --format json)
    holds '.steps[0].findings[0] | .kind == "straggler" and (.text | test("^For 1.3 s")) and unknown("core_seconds")'
    holds '.steps[0].places[0].label == "before MPI_Allreduce"'
}

@test "parts of version 2, and traces of version 1" {
    json=$(workviz show "$fixtures/part-2" --format json)
    holds '.steps[0] | unknown("suspended_seconds")'
    holds '.steps[0] | .status == "complete" and .ranks == 4 and .mpi_calls == 56 and .culprits[0].rank == 2'
    holds '.steps[0] | (.lost_seconds | is(1.311980328)) and (.energy_joules | is(1743.681184))'
    cp "$fixtures"/part-2/* "$fixtures"/trace-1/* .
    json=$(workviz show . --format perfetto)
    holds '[.traceEvents[] | select(.name == "MPI_Allreduce")] | length == 48'
}

@test "parts of version 3, of an array task that was suspended and met an obstacle" {
    json=$(workviz show "$fixtures/part-3" --format json)
    holds '.steps[0] | .status == "complete" and .job_label == "1_7" and (.node_hours | is(10 / 3600))'
    holds '.steps[0] | (.suspended_seconds | is(4.122019535)) and (.elapsed_seconds | is(4.515713128))'
    holds '.steps[0] | (.lost_seconds | is(2.13265797)) and (.cpu_wait_seconds | is(0.06846733509))'
    holds '.steps[0].findings[1] | .kind == "unmeasured" and (.text | test("sleep .*LD_PRELOAD"))'
}

@test "a dump of version 1; a newer one is refused by name" {
    report <"$fixtures/dump-1.csv"
    holds '.all | .steps == 1 and (.lost_percent | is(49.64747387)) and (.kwh | is(1571.929224 / 3.6e6))'
    sed 's/,1$/,99/' "$fixtures/dump-1.csv" >newer.csv
    fails_with 1 "version 99" workviz report --input newer.csv
}
