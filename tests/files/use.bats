# SPDX-License-Identifier: GPL-2.0-or-later
# The rules that need workviz-node's figures, on dumps of one job of an hour.
load helpers

# job JOB-FIELD=VALUE... -- STEP-FIELD=VALUE...: writes jobs.csv, and sets $json to the job's report.
# By default it has one node and eight CPUs, and so has its one step, of eight tasks.
job() {
    jq -nr '$ARGS.positional | (index("--")) as $at | [.[:$at], .[$at + 1:]] |
        map(map(capture("(?<key>\\w+)=(?<value>.*)")) | from_entries) |
        { State: "COMPLETED", Start: 1800000000, End: 1800003600, NNodes: 1, NCPUS: 8, DumpVersion: 1 } as $both |
        [$both + { JobID: 1, JobName: "a" } + .[0],
         $both + { JobID: "1.0", JobName: "app", NTasks: 8, StepSeconds: 3600, BlockedSeconds: 0 } + .[1]] |
        (add | keys) as $keys | $keys, (.[] | [.[$keys[]]]) | @csv' --args -- "$@" >jobs.csv
    json=$(workviz job 1 --input jobs.csv --format json | jq '.job + { found: [.job.findings[] | .kind + "/" + .cause] }')
    # shellcheck disable=SC2016 # for jq
    holds '.core_seconds as $all | [.ledger[]] | add | is($all)'
}

# bats test_tags=slow
@test "time blocked on files is io, not idle or work, and a step that is bound by it is told so" {
    job -- CPUSeconds=10800 BlockedSeconds=18000 ReadBytes=0 WrittenBytes=5e12
    holds '.ledger.io == 18000 and .ledger.idle == 0 and .verdict == "wasteful" and .found == ["io_bound/files"]'
    holds '.findings[0] | .core_seconds == 18000 and (.text | contains("wrote 5 TB"))'
    job -- CPUSeconds=26000 BlockedSeconds=2800
    holds '.verdict == "good" and .found == []'
    local waits=(Ranks=8 LostShare=0.7 WorkingShare=0.3 CPUSeconds=27000 BlockedSeconds=1800)
    job -- "${waits[@]}" HolderBlockedShare=0.6
    holds '.found == ["io_bound/one_rank"] and .ledger.io == 1800 and (.ledger.working | is(6840))'
    job -- "${waits[@]}" HolderBlockedShare=0.1
    holds '.found == ["mpi_waits/late_ranks"]'
}

# bats test_tags=slow
@test "a job with GPUs is judged on those, and its CPUs are excused only if it used them" {
    job NGPUS=4 -- CPUSeconds=3600 GPUBusySeconds=12960 GPUsUsed=4
    holds '.verdict == "good" and .found == [] and .gpu_busy_share == 0.9 and .wasted_core_seconds == 0'
    job NGPUS=4 -- CPUSeconds=3600 GPUBusySeconds=0 GPUsUsed=0
    holds '.verdict == "wasteful" and .found == ["unused_gpus/none", "idle_cpus/asleep"]'
    run -0 workviz job 1 --input jobs.csv
    [[ $output == *"Wasteful: 0% of its 4.00 GPU-hours did work."*"That cost 4.00 GPU-hours."* ]]
    job NGPUS=1 -- CPUSeconds=28000 GPUBusySeconds=360 GPUsUsed=1
    holds '.found == ["starved_gpus/seldom_busy"] and (.findings[0].text | contains("CPUs were all busy"))'
    job NGPUS=4 -- CPUSeconds=3600
    holds '.verdict == "unknown" and .found == [] and unknown("gpu_busy_share")'
}

# bats test_tags=slow
@test "more threads than CPUs, threads that queue beside idle CPUs, and nearly full memory" {
    job -- NTasks=2 CPUSeconds=28000 RunnableSeconds=115200
    holds '.found == ["too_many_threads/step"] and .findings[0].change == "export OMP_NUM_THREADS=4"'
    job -- CPUSeconds=3600 RunnableSeconds=28800
    holds '.findings[0].text | contains("--cpu-bind")'
    job ReqMem=8192 -- CPUSeconds=28000 PeakMemoryBytes=8.4e9 NodeMemoryBytes=8.4e9
    holds '.found == ["memory_request/nearly_full"] and .findings[0].change == "#SBATCH --mem=10G"'
    job ReqMem=8192 -- CPUSeconds=28000 TRESUsageInTot=mem=8G
    holds '.found == []'
}

# bats test_tags=slow
@test "ranks with a role of their own may wait; a job that is wasteful by two small causes is told the larger" {
    local ranks=(Ranks=8 LostShare=0.1 WaitingShare=0.3 WorkingShare=0.6 CPUSeconds=28800)
    job -- "${ranks[@]}" RoleShare=0.25
    holds '.verdict == "good" and .found == [] and (.ledger.waiting | is(8640)) and (.wasted_core_seconds | is(4320))'
    job -- "${ranks[@]}"
    holds '.verdict == "wasteful" and .found == ["mpi_waits/messages"]'
    job -- Ranks=8 LostShare=0.3 WorkingShare=0.6 CPUSeconds=25920
    holds '.verdict == "wasteful" and .found == ["mpi_waits/late_ranks"]'
}

@test "the catalog's advice comes with a finding, and advice for no kind of finding is refused" {
    job -- JobName=lmp Ranks=8 LostShare=0.5 WorkingShare=0.5 CPUSeconds=28000
    holds '.findings[0].text | contains("For LAMMPS: ") and contains("balance")'
    printf 'Mine:\n  match: lmp\n  advice: { mpi_wait: x }\n' >catalog.yaml
    fails_with 1 "catalog.yaml:3: 'mpi_wait' is no kind of finding" workviz report --input jobs.csv --catalog catalog.yaml
}

# bats test_tags=slow
@test "a step's programs share its usage and count as one step; worst keeps it whole" {
    job -- JobName=nemo CPUSeconds=14400 StepJoules=3.6e6 NodeWatts=1000 Programs=0.5/nemo//0.25/python3/gpaw.py/0.25/mine/
    report --by application <jobs.csv
    holds '.rows | map_values([.node_hours, .kwh, .steps]) == { NEMO: [0.5, 0.5, 1], GPAW: [0.25, 0.25, 0], Unknown: [0.25, 0.25, 0] }'
    json=$(workviz worst --input jobs.csv --format json 2>/dev/null)
    holds '.steps | length == 1 and .[0].application == "NEMO" and .[0].node_hours == 1'
}

@test "time with no program comes last in the tables that people read, and keeps its name in CSV" {
    job -- JobName=lmp End=1800000600
    workviz report --input jobs.csv --by application >report.md
    [[ $(sed '1,/^## Job size/d' report.md | grep -m3 -o '^| [A-Z(][^|]*[^ |]' | xargs) == "| Application | Overall | LAMMPS" ]]
    grep -q '^| (no step running) ' report.md
    run ! grep 'Outside steps' report.md
    workviz report --input jobs.csv --by application --format csv | grep -q ',Outside steps,'
}
