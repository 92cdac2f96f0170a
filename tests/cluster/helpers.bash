# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What the cluster tests share. tests/run starts the sandbox and names it in $SANDBOX.

load ../helpers
programs=$top/build/sandbox
workloads=$top/tests/workloads
# shellcheck source=/dev/null
source "$SANDBOX/env"
# Commands go without the server, unless a test sets this again.
server_url=$WORKVIZ_URL
unset WORKVIZ_URL

# Retries a command for up to 30 seconds.
eventually() {
    local deadline=$((SECONDS + 30))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || {
            echo "never succeeded: $*"
            "$@"
            return
        }
        sleep 0.1
    done
}

sql() {
    mariadb --defaults-file="$SANDBOX/etc/my.cnf" --batch --skip-column-names workviz -e "$1"
}

# The id of the newest job.
last_job() {
    squeue -h -t all -o %A | sort -n | tail -n 1
}

job_ended() {
    [[ -z $(squeue -h -j "$1") ]]
}

is_in_state() {
    [[ $(squeue -h -t all -j "$1" -o %T) == "$2" ]]
}

# has_restarted JOB COMMAND...: whether the command succeeds; if not, it cuts a requeued job's delay
# short. A node refuses the job in the very second in which it ended there.
has_restarted() {
    "${@:2}" && return
    ! is_in_state "$1" PENDING || { sleep 1 && scontrol update JobId="$1" StartTime=now; }
    false
}

# batch OPTION... <SCRIPT: runs a batch job to its end, and sets $job. Its own output is in batch.out,
# and the report that --workviz adds to that is in batch.report.
batch() {
    job=$({ echo '#!/bin/bash' && cat; } | sbatch --parsable -o batch.out "$@")
    eventually job_ended "$job"
    split_report batch.out
}

# An empty line comes before the report.
split_report() {
    local line
    line=$(grep -sn -m1 -x -- '--- workviz ---' "$1") || return 0
    tail -n "+${line%%:*}" "$1" >batch.report
    sed -i "$((${line%%:*} - 1)),\$d" "$1"
}

# Slurm's rows lag behind its jobs by a few seconds.
accounting_is_complete() {
    [[ $(sql "SELECT MAX(id_job) = $(last_job) AND MIN(time_end) > 0 AND MIN(time_eligible) > 0
              FROM slurm_acct_db.sandbox_job_table WHERE id_job + 8 > $(last_job)") == 1 ]]
}

has_summaries() {
    workviz merge && (($(sql "SELECT COUNT(*) FROM summary WHERE job_id = $1 AND detail NOT LIKE '%\"unprofiled\":true%'") >= $2))
}

# summarise [COUNT]: waits for the summaries of so many profiled steps of $job, by default the newest
# job. Sets $json.
summarise() {
    job=${job:-$(last_job)}
    eventually has_summaries "$job" "${1:-1}"
    json=$(workviz job "$job" --format json)
}

# profile SRUN-ARGUMENT...: runs a step with --workviz. Sets $output, $job and $json.
profile() {
    run -0 --separate-stderr srun --workviz "$@"
    job=
    summarise
}

# show PATH...: sets $json from a user's own copy, which needs no wait for Slurm's accounting.
show() {
    json=$(workviz show "$@" --format json)
}

# measure [-STATUS|!] SRUN-ARGUMENT...: runs a step with its copy in copy/. Sets $output and $json.
measure() {
    local expected=-0
    [[ ! $1 =~ ^(-[0-9]+|!)$ ]] || { expected=$1 && shift; }
    rm -rf copy
    run "$expected" --separate-stderr srun --workviz --workviz-output=copy --workviz-wait=30 "$@"
    show copy
}

# measure_here COMMAND...: the same without Slurm.
measure_here() {
    rm -rf copy
    run -0 --separate-stderr workviz run --output copy "$@"
    show copy
}

step_holds() {
    holds ".steps[0] | $1"
}

# conf_with SED-SCRIPT [LINE...]: prints the path of a changed copy of workviz.yaml.
conf_with() {
    local copy=$SANDBOX/etc/changed.yaml
    { sed "$1" "$SANDBOX/etc/workviz.yaml" && printf '%s\n' "${@:2}"; } >"$copy"
    echo "$copy"
}

plugin_arguments() {
    cp -n "$SANDBOX/etc/plugstack.conf" "$SANDBOX/etc/plugstack.saved"
    echo "$(cat "$SANDBOX/etc/plugstack.saved") $*" >"$SANDBOX/etc/plugstack.conf"
}

no_node_drained() {
    [[ $(sinfo -h -N -o %E | sort -u) == none ]]
}

teardown() {
    local service
    [[ ! -f $SANDBOX/etc/plugstack.saved ]] || plugin_arguments
    for service in mysql slurmdbd workviz-node sensors; do
        "$top/etc/sandbox" start "$SANDBOX" "$service"
    done
    squeue -h -o %A | xargs -r scancel
}
