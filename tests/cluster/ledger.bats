# SPDX-License-Identifier: GPL-2.0-or-later
# The ledger of real jobs. How busy a CPU is depends on the machine's load, so the rules that go by
# that are in tests/files/ledger.bats.
load helpers

setup_file() {
    cc -O2 -o "$BATS_FILE_TMPDIR/burn" "$workloads/burn.c"
}

setup() {
    PATH=$BATS_FILE_TMPDIR:$PATH
}

# submit NAME OPTION... <SCRIPT: its output is in NAME.out.
submit() {
    { echo '#!/bin/bash' && cat; } | sbatch --parsable -J "$1" -o "$1.out" "${@:2}"
}

has_ended_rows() {
    job_ended "$1" && accounting_is_complete && [[ $(sacct -nP -j "$1" -o End,JobName) != *@(Unknown|allocation)* ]]
}

# ledger JOB [OUTPUT]: sets $json to the job's report, with the CPU time that burn printed as .burnt.
ledger() {
    eventually has_ended_rows "$1"
    json=$(workviz job "$1" --format json | jq --argjson burnt "$(awk '{ sum += $1 } END { print sum + 0 }' "${2-/dev/null}")" \
        '.job + { burnt: $burnt, kinds: [.job.findings[].kind] }')
    holds "(.core_seconds | is($(sacct -nXP -j "$1" -o CPUTimeRaw | awk '{ sum += $1 } END { print sum }'))) and (.core_seconds as \$all | [.ledger[]] | add | is(\$all))"
}

# shellcheck disable=SC2016 # for jq
is_planted='(.ledger.busy - .burnt | fabs) < 0.05 * .core_seconds and (.cpu_seconds - .burnt | fabs) < 0.3'

@test "with no plugin at work, busy, idle and unused time are what was planted, from Slurm or its dumps" {
    local script node asleep source
    plugin_arguments run_dir=/none
    script=$(submit script -n4 <<<'burn 1 4')
    asleep=$(submit asleep -n2 --mem=600M <<<'srun burn 0.5 4 100')
    node=$(submit node -N2 -n2 <<<'srun -N1 -n1 burn 1 4')

    ledger "$script" script.out
    holds "$is_planted"' and .verdict == "wasteful" and .ledger.idle == 0 and .ledger.unused > 0.8 * .core_seconds'
    ledger "$asleep" asleep.out
    holds "$is_planted and (.ledger.idle + .burnt - $(sacct -nP -j "$asleep.0" -o CPUTimeRaw) | fabs) < 0.3"
    holds '.kinds == ["idle_cpus"]'
    holds '.peak_memory_bytes > 200 * 1048576 and .peak_memory_bytes < 250 * 1048576 and .memory_bytes == 600 * 1048576'
    ledger "$node" node.out
    holds "$is_planted"' and (.findings[] | select(.kind == "unused_nodes") | .change == "#SBATCH --nodes=1")'
    run -0 workviz job "$node"
    [[ ${lines[0]} == "Job $node (node): completed, "*", 2 nodes, 2 CPUs" && ${lines[1]} == "  Wasteful: "* ]]

    sacct -P -j "$script,$asleep,$node" -o JobID,JobName,State,Start,End,NNodes,NCPUS,ReqCPUS,NTasks,NodeList,TotalCPU,TRESUsageInTot,AllocTRES >sacct.txt
    workviz dump -S "$(date -d '-1 hour' +%FT%T)" >dump.csv
    for job in "$script" "$asleep" "$node"; do
        for source in sacct.txt dump.csv; do
            json=$(jq -s 'map(.job)' <(workviz job "$job" --format json) <(workviz job "$job" --input "$source" --format json))
            holds '.[0].verdict == .[1].verdict and (map([.findings[].kind]) | .[0] == .[1])'
            holds 'map([.ledger[]]) | transpose | all(.[0] - .[1] | fabs < 0.01)'
        done
    done
}

@test "a profiled step's waits are classes of their own, for staff and from the digest" {
    profile -n2 imbalanced fixed 1 2
    json=$(jq '.job + { step: .steps[0] }' <<<"$json")
    # Slurm's whole seconds can make the step shorter than it was.
    holds '(.ledger.lost / ([.step.lost_rank_seconds, .step.lost_share * .step.node_hours * 3600 * 8] | min) | within(1; 0.05)) and .ledger.working > 0 and .ledger.stalled == 0'
    holds '.step | .working_share + .waiting_share + .lost_share + .mpi_io_share | . > 0.6 and . < 1.01'
    local staff=$json
    eventually sh -c "workviz merge && sacct -nXP -j $job -o AdminComment | grep -q workviz"
    json=$(jq -s . <(echo "$staff") <(WORKVIZ_CONF=$(conf_with '/read:/d') workviz job "$job" --format json | jq .job))
    holds 'map([.ledger[]]) | transpose | all(.[0] - .[1] | fabs < 0.05)'
}

@test "a job that fails at once says so, a short one is left alone, and an array has one report" {
    local failed array
    failed=$(submit failed <<<'exit 3')
    # shellcheck disable=SC2016 # for the job's shell
array=$(submit array --array=1-3 <<<'sleep 2; exit $((SLURM_ARRAY_TASK_ID == 2))')
    ledger "$failed"
    holds '.state == "FAILED" and .verdict == "unknown" and .kinds == ["failed_at_once"]'
    ledger "$array"
    holds ".members == 3 and .state == \"COMPLETED\" and [.outliers[].id] == [\"${array}_2\"] and .kinds == [\"idle_cpus\"]"
}

@test "a running job's CPU time is unknown, and it gets no advice" {
    job=$(submit running -n2 <<<'srun sleep 60')
    has_run_a_while() {
        json=$(workviz job "$job" --format json) && holds '.job.elapsed_seconds > 2 and (.steps | length) > 0'
    }
    eventually has_run_a_while
    holds '.job | .state == "RUNNING" and .verdict == "unknown" and .ledger.idle == 0 and unknown("cpu_seconds") and .findings == []'
}
