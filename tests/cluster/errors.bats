# SPDX-License-Identifier: GPL-2.0-or-later
# Each fault gives one line that names its cause.
load helpers

@test "a missing or malformed configuration" {
    printf 'cluster: sandbox\ndatabase:\n  port: many\n' >bad.yaml
    for command in "workviz merge" "workviz report" "workviz job 1" "workviz db migrate" workviz-node; do
        # shellcheck disable=SC2086 # several words
        WORKVIZ_CONF=absent.yaml fails_with 1 "absent.yaml: No such file" $command
        # shellcheck disable=SC2086
        WORKVIZ_CONF=bad.yaml fails_with 1 "bad.yaml:3: database.port must be" $command
    done
}

@test "a missing or malformed catalog or project list" {
    printf 'Mine:\n  match:\n    - fine\n    - "(open"\n' >bad.yaml
    printf 'Project,Area\ne01,Fluids\ne02,Stars,planets\n' >bad.csv
    fails_with 1 "absent.yaml: No such file" workviz report --catalog absent.yaml
    fails_with 1 "bad.yaml:4: bad pattern" workviz report --catalog bad.yaml
    fails_with 1 "absent.csv: No such file" workviz report --projects absent.csv
    fails_with 1 "bad.csv:3: too many fields" workviz report --projects bad.csv
}

@test "a password that is missing or wrong" {
    fails_with 1 "absent: No such file" workviz merge --config "$(conf_with 's/merge.password/absent/')"
    fails_with 1 "Access denied" workviz merge --config "$(conf_with 's/merge.password/read.password/')"
    [[ $stderr != *"$(cat "$SANDBOX/etc/read.password")"* ]]
}

@test "a Slurm that is unconfigured or unreachable" {
    echo 'Nonsense=1' >slurm.conf
    SLURM_CONF=absent.conf fails_with 1 "SLURM_CONF: absent.conf" workviz job 1
    SLURM_CONF=$PWD/slurm.conf fails_with 1 "Slurm: *Nonsense" workviz job 1
    sed 's/^AccountingStoragePort=.*/AccountingStoragePort=1/' "$SANDBOX/etc/slurm.conf" >slurm.conf
    SLURM_CONF=$PWD/slurm.conf fails_with 1 "cannot reach slurmdbd" workviz job 1
}

@test "a job or step that does not exist" {
    profile true
    fails_with 1 "no job 999999" workviz job 999999
    fails_with 1 "no step $job.7" workviz job "$job.7"
}

@test "a second workviz-node on one spool" {
    fails_with 1 "another workviz-node" workviz-node --node n1
}

@test "a full standard output" {
    fails_with 1 "standard output" sh -c 'workviz report >/dev/full'
}

@test "a wrong call exits with 2" {
    fails_with 2 "no command" workviz
    fails_with 2 "unknown command 'jbo'" workviz jbo
    fails_with 2 "give one job" workviz job "1; DROP TABLE summary"
    fails_with 2 "--format takes one of text, json" workviz job 1 --format xml
    fails_with 2 "--by takes one of application" workviz report --by colour
    fails_with 2 "2026-02-30" workviz report -S 2026-02-30
    fails_with 2 "--frobnicate" workviz merge --frobnicate
    fails_with 2 "--frobnicate" workviz-node --frobnicate
}
