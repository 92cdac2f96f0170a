# SPDX-License-Identifier: GPL-2.0-or-later
# A job's ledger, verdict and findings from sacct's output.
load helpers

# job ROW...: sets $json to the report of job 1. A row is
# JobID|JobName|State|NNodes|NCPUS|ReqCPUS|NTasks|start|end|TotalCPU|TRESUsageInTot|AllocTRES|Timelimit,
# with its start and end in minutes; fields at the end may be left out.
job() {
    echo 'JobID|JobName|State|NNodes|NCPUS|ReqCPUS|NTasks|Start|End|TotalCPU|TRESUsageInTot|AllocTRES|Timelimit' >jobs.txt
    printf '%s\n' "$@" | awk -F'|' -v OFS='|' '{ $8 = 1800000000 + 60 * $8; $9 = 1800000000 + 60 * $9; $13 = $13; print }' >>jobs.txt
    json=$(workviz job 1 --input jobs.txt --format json | jq '.job + { found: [.job.findings[] | .kind + "/" + .cause] }')
    # shellcheck disable=SC2016 # for jq
    holds '.core_seconds as $all | [.ledger[]] | add | is($all)'
}

is_left_alone() {
    holds ".verdict == \"$1\" and .found == []"
}

@test "the sample of seff's pitfalls gives the right use of CPUs and memory" {
    needs_shared_data
    json=$(for id in {70..76}; do workviz job "$id" --input "$data/cases/efficiency.sacct" --format json; done |
        jq -s 'map(.job | . + { busy: (.ledger.busy / .core_seconds), memory: ((.peak_memory_bytes // 0) / .memory_bytes) })')
    holds 'map(.verdict) == ["good", "good", "wasteful", "unknown", "good", "good", "unknown"]'
    holds 'map(.busy) == [0.95, 0.95, 0.1, 0, 0.5, 0.475, 0] and map(.memory) == [0.75, 0.75, 0.05, 0, 0.75, 0.5, 0]'
    holds '.[3], .[6] | .ledger.unknown == .core_seconds and unknown("cpu_seconds") and unknown("peak_memory_bytes")'
    holds '.[2].findings[0] | .kind == "unused_nodes" and .core_seconds == 72 * 3600'
    holds '.[4] | .state == "TIMEOUT" and .findings[0].kind == "timed_out"'
    holds '.[5].useful_share | is(0.95)'

    report <"$data/cases/efficiency.sacct"
    holds '.all | (.busy_core_hours | is(20.4)) and (.idle_core_hours | is(4.6)) and .unused_core_hours == 73 and .unknown_core_hours == 16'
    json=$(workviz worst --input "$data/cases/efficiency.sacct" --format json 2>/dev/null)
    holds '.steps[0] | .step == "72.batch" and .mostly == "unused" and (.wasted_node_hours | is(9)) and unknown("lost_percent")'
}

@test "jobs lists the newest, each with the verdict and findings that job gives, and takes sacct's times" {
    local now=$EPOCHSECONDS
    cat >jobs.txt <<DUMP
JobID|JobName|User|State|NNodes|NCPUS|Start|End|TotalCPU
1|a|ann|COMPLETED|1|16|$((now - 900000))|$((now - 896400))|
1.batch|batch||COMPLETED|1|16|$((now - 900000))|$((now - 896400))|01:00:00
2|b|bob|COMPLETED|1|2|$((now - 7200))|$((now - 3600))|
2.0|lmp||COMPLETED|1|2|$((now - 7200))|$((now - 3600))|02:00:00
DUMP
    json=$(workviz jobs -i jobs.txt --format json)
    holds '.jobs | map([.id, .verdict, .application]) == [["2", "good", "LAMMPS"], ["1", "wasteful", null]]'
    diff <(jq '.jobs[1] | del(.application)' <<<"$json") <(workviz job 1 -i jobs.txt --format json | jq .job)
    for case in '--finding serial_script=1' '--application lammps=2' '-u ann=1' '-S now-7days=2' '-E now-2days=1' '-n 1=2'; do
        # shellcheck disable=SC2086 # an option and its value
        same "${case#*=}" "$(workviz jobs -i jobs.txt ${case%=*} --format csv 2>/dev/null | sed 1d | cut -d, -f1)"
    done
    fails_with 2 "'someday' is not a time" workviz jobs -i jobs.txt -S someday
    fails_with 2 "'2026-02-30' is not a time" workviz jobs -i jobs.txt -S 2026-02-30
    fails_with 2 "no kind of finding" workviz jobs -i jobs.txt --finding slow
}

@test "srun forgotten: the text gives the verdict, the bar, the cost and the line to paste" {
    job '1|a|COMPLETED|1|16|16||0|60' '1.batch|batch|COMPLETED|1|16|16|1|0|60|01:00:00'
    holds '.found == ["serial_script/script"] and .ledger.busy == 3600 and .ledger.unused == 15 * 3600'
    run -0 workviz job 1 --input jobs.txt
    same "Job 1 (a): completed, 60 min, 1 node, 16 CPUs" "${lines[0]}"
    same "  Wasteful: 6% of its 16.0 core-hours did work." "${lines[1]}"
    same "   = busy 6%  . unused 94%" "${lines[3]}"
    [[ $(tr -s ' \n' ' ' <<<"$output") == *"That cost 15.0 core-hours."*" #SBATCH --ntasks=1 --cpus-per-task=1 " ]]
}

# bats test_tags=slow
@test "idle CPUs are told by their cause" {
    local script='1.batch|batch|COMPLETED|1|8|8|1|0|60|00:00.020'
    job '1|a|COMPLETED|1|8|8||0|60' "$script" '1.0|app|COMPLETED|1|8|8|2|0|60|02:00:00'
    holds '.found == ["idle_cpus/one_thread"] and .findings[0].change == "export OMP_NUM_THREADS=4"'
    job '1|a|COMPLETED|1|8|8||0|60' "$script" '1.0|app|COMPLETED|1|2|2|2|0|60|02:00:00'
    holds '.found == ["idle_cpus/small_step"] and (.ledger.unused | near(6 * 3600))'
    job '1|a|COMPLETED|1|8|8||0|60' "$script" '1.0|app|COMPLETED|1|8|8|8|0|60|01:00:00'
    holds '.found == ["idle_cpus/asleep"] and (.ledger.idle | near(7 * 3600))'
    job '1|a|COMPLETED|1|8|8||0|60' "$script" '1.0|app|COMPLETED|1|8|8|8|0|10|01:20:00' '1.1|app|COMPLETED|1|8|8|8|50|60|01:19:00'
    holds '.found == ["idle_cpus/between_steps"]'
    job '1|a|COMPLETED|1|8|8||0|60' "$script" '1.'{0,1,2}'|task|COMPLETED|1|2|2|1|0|10|00:20:00' '1.3|task|COMPLETED|1|2|2|1|0|60|02:00:00'
    holds '.found == ["idle_tail/farm"] and (.findings[0].core_seconds | near(5 * 3600))'
    job '1|a|COMPLETED|4|32|32||0|60' "$script" '1.0|app|COMPLETED|2|16|16|16|0|60|16:00:00'
    holds '.found == ["unused_nodes/small_steps"] and .findings[0].change == "#SBATCH --nodes=2"'
}

# bats test_tags=slow
@test "requests far over the need, and bad ends" {
    local step='1.0|app|COMPLETED|1|2|2|2|0|60|02:00:00|mem=4G'
    job '1|a|COMPLETED|1|2|2||0|60|||mem=100G|1-00:00:00' "$step"
    holds '.verdict == "good" and [.findings[].change] == ["#SBATCH --mem=5G", "#SBATCH --time=2:00:00"]'
    job '1|a|COMPLETED|1|2|2||0|60|||mem=8G|01:02:00' "$step"
    holds '.found == ["time_limit/nearly_reached"]'
    job '1|a|FAILED|1|2|2||0|60|||mem=4G' "${step/COMPLETED/OUT_OF_MEMORY}"
    holds '.found == ["out_of_memory/killed"] and .findings[0].change == "#SBATCH --mem=8G"'
    job '1|a|FAILED|1|2|2||0|0.1' '1.batch|batch|FAILED|1|2|2|1|0|0.1|00:00.020'
    holds '.found == ["failed_at_once/exit"]'
}

# bats test_tags=slow
@test "no false alarms: GPUs, memory, hardware threads, a whole node, interactive use, a short job" {
    local step='1.0|app|COMPLETED|1|8|8|1|0|60|01:00:00'
    job '1|a|COMPLETED|1|8|8||0|60|||gres/gpu=1' "$step"
    is_left_alone unknown
    job '1|a|COMPLETED|1|8|8||0|60|||mem=16G' "$step|mem=14G"
    is_left_alone good
    job '1|a|COMPLETED|1|8|8||0|60|||mem=1G' "$step|mem=900M"
    holds '.verdict == "wasteful"'
    job '1|a|COMPLETED|2|512|256||0|60' '1.0|app|COMPLETED|2|512|512|256|0|60|10-10:00:00'
    is_left_alone good
    job '1|a|COMPLETED|1|8|1||0|60' "$step"
    is_left_alone good
    job '1|a|COMPLETED|2|256|2||0|60' '1.batch|batch|COMPLETED|1|128|128|1|0|60|00:01.000' '1.0|app|COMPLETED|2|256|256|2|2|60|01:55:00'
    is_left_alone good
    job '1|a|COMPLETED|2|256|2||0|60' '1.batch|batch|COMPLETED|1|128|128|1|0|60|00:59:00'
    holds '.verdict == "wasteful" and .found == ["unused_nodes/no_step"]'
    job '1|interactive|TIMEOUT|2|16|16||0|60' '1.interactive|interactive|CANCELLED|1|8|8|1|0|60|00:01.000|cpu=00:00:01'
    is_left_alone unknown
    job '1|a|COMPLETED|1|8|8||0|4' '1.0|app|COMPLETED|1|8|8|1|0|4|00:01.000'
    is_left_alone unknown
}

# bats test_tags=slow
@test "no false alarms: mpirun's first node, ranks started by ssh, and children that were killed" {
    job '1|a|COMPLETED|2|16|16||0|60' '1.batch|batch|COMPLETED|1|8|8|1|0|60|07:50:00' '1.0|orted|COMPLETED|1|1|1|1|0|60|07:50:00'
    is_left_alone good
    holds '.cpu_seconds == 940 * 60'
    job '1|a|COMPLETED|2|16|16||0|60' '1.batch|batch|COMPLETED|1|8|8|1|0|60|08:00:00' '1.extern|extern|COMPLETED|2|16|16|2|0|60|07:00:00'
    is_left_alone good
    job '1|a|CANCELLED|1|8|8||0|60' '1.batch|batch|CANCELLED|1|8|8|1|0|60|00:00.020'
    is_left_alone unknown
    job '1|a|CANCELLED|1|8|8||0|60' '1.batch|batch|CANCELLED|1|8|8|1|0|60|00:00.020|cpu=07:50:00'
    is_left_alone good
}

@test "the site sets the thresholds" {
    job '1|a|COMPLETED|1|2|2||0|60' '1.0|app|COMPLETED|1|2|2|2|0|60|01:30:00'
    is_left_alone good
    printf 'cluster: a\nfindings: { least_useful_percent: 80 }\n' >site.yaml
    workviz job 1 --input jobs.txt --config site.yaml | grep -F 'Wasteful: 75%'
}

@test "a time that a spreadsheet has made a number is left out, with a warning; a missing job is named" {
    job '1|a|COMPLETED|1|2|2||0|60' '1.0|app|COMPLETED|1|2|2|2|0|60|0.0625' 2>stderr
    holds '.ledger.unknown == .core_seconds'
    grep -F 'jobs.txt:3: TotalCPU or Timelimit is not a time' stderr
    sed -i s/0.0625// jobs.txt
    fails_with 1 "jobs.txt has no job 11" workviz job 11 --input jobs.txt
}
