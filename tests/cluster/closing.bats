# SPDX-License-Identifier: GPL-2.0-or-later
# The report at the end of a batch job's output. usage.bats has a job that times out.
load site

# ends_with_report ENDING: sets $output to the report.
ends_with_report() {
    split_report batch.out
    output=$(<batch.report)
    rm batch.report
    [[ $output == *$'\n'"Job $job"*": $1"*"  More, in a few minutes: workviz job $job" ]] || {
        echo "$output"
        return 1
    }
}

@test "with #SBATCH --workviz it has the steps' waits, and the job's own output and status stay" {
    batch -N2 -n4 <<<$'#SBATCH --workviz\nsrun imbalanced once 1 2; echo last; exit 3'
    ends_with_report failed
    [[ $(<batch.out) == $'4 ranks, checksum 6\nlast' && $output == *"! lost "* ]]
    [[ $(scontrol show job "$job") == *"ExitCode=3:0"* ]]
}

@test "it comes after a cancellation, from a process of the job's user" {
    needs_users
    enrol "$alice" u01
    job=$(as "$alice" sbatch --parsable --workviz -A u01 -o batch.out --wrap 'touch begun; sleep 60')
    eventually test -e begun
    # The report waits for the job's row, which may take longer than the sandbox's KillWait.
    eventually sql_gives "SELECT COUNT(*) FROM slurm_acct_db.sandbox_job_table WHERE id_job = $job AND time_start > 0 AND account IS NOT NULL" 1
    scancel "$job"
    eventually job_ended "$job"
    ends_with_report cancelled
}

@test "a site can give it to everyone or to nobody, and a user can refuse it" {
    batch <<<'echo plain'
    [[ $(<batch.out) == plain && ! -e batch.report ]]
    plugin_arguments report=all
    batch --gpus 1 <<<'sleep 3'
    ends_with_report completed
    [[ $output == *"It did not use its 1 simulated GPU."* ]]
    batch --workviz=off <<<'echo refused'
    [[ $(<batch.out) == refused && ! -e batch.report ]]
    plugin_arguments report=none
    batch --workviz <<<'echo none'
    [[ $(<batch.out) == none && ! -e batch.report ]]
}

@test "a command that hangs is the user's, has none of Slurm's files, and is killed at the bound" {
    needs_users
    enrol "$alice" u01
    # shellcheck disable=SC2016 # for that shell
    printf '#!/bin/sh\necho $(id -un) $$ $(ls /proc/self/fd) $WORKVIZ_CONF\nexec sleep 100\n' >hang
    chmod a+rx hang
    plugin_arguments "command=$PWD/hang"
    job=$(WORKVIZ_CONF=/chosen as "$alice" sbatch --parsable --workviz -A u01 -o batch.out --wrap true)
    eventually job_ended "$job"
    read -r user pid rest <batch.out
    [[ $user == "$alice" && $rest == "0 1 2 3 4 $SANDBOX/etc/workviz.yaml" ]]
    eventually sh -c "! grep -qs sleeping /proc/$pid/status"
    is_in_state "$job" COMPLETED
    no_node_drained
}
